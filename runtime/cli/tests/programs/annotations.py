def noisy(name):
    print("evaluating", name)
    return name


def f(a: noisy("a"), /, b: int = 1, *c: Later, d: list[int] | None, **e: dict[str, tuple[int, ...]]) -> "text": ...


class Later: ...


print("defined")
print(f.__annotations__, f.__annotations__ is f.__annotations__, f.__annotate__(1)["b"], noisy.__annotations__)
f.__annotations__ = {"z": 1}
print(f.__annotations__, f.__annotate__, noisy.__annotate__)

top: int = 1
if not top:
    skipped: str
print(__annotate__(1))


def outer(T):
    local: undefined = 1

    class C:
        Inner = float
        a: T
        b: Inner = 2
        __private: int
        if local:
            c: str
        else:
            d: str

        def method(self, x: Inner, y: T): ...

    return C


C = outer(bytes)
C.Inner = bool
print(C.__annotations__, C.method.__annotations__, type("D", (C,), {}).__annotations__, hasattr(C(), "__annotations__"))

print(list[int], dict[str, list[int]].__args__, type[int], tuple[()], list[int]([1]), list[int] == list[int])
print(int | str | None | int, isinstance(1, str | int), issubclass(bool, int | None), (int | str) == (str | int))


def first[T: (int, str), U: Undefined, *Ts, **P](x: T, y=3, *rest: *Ts, z=4) -> T:
    return T, y, z


T, U, Ts, P = first.__type_params__
print(first(1), first.__qualname__, first.__annotations__, T.__constraints__, T.__bound__, type(P).__name__)
try:
    U.__bound__
except NameError as error:
    print(error)


class Box[T, S = int](Later):
    item: T

    def get[V](self, other: V) -> T | V:
        return T, V


print(Box.__type_params__, Box.__mro__, Box.__orig_bases__, Box.__annotations__, Box[int, str]().get(1))
print(Box.get.__annotations__, Box.get.__qualname__, Box.__type_params__[1].__default__, Box[int, str])

type Tree[K] = dict[K, Tree[K]] | None
type Plain = noisy("alias")
print(Tree, Tree[int], Tree.__value__, Tree.__value__[str], Plain.__name__, Plain.__value__, Plain.__value__)

space = {}
exec("""from __future__ import annotations
x: List[ "a",b.c ]|None = 1
class C:
    y: (a+b)*-c**2 if not d else (1,)
def g(a: f(*x,k=0x10)[1:2,::3]) -> {1:[i for i in j if i<2]}: ...
""", space)
print(space["__annotations__"], space["C"].__annotations__, space["g"].__annotations__)

name, width = "world", 7
template = t"Hello {name!r:>{width}}, { width = }" t"{(name) }!"
print(template, template.values, list(template + t"?")[-1], type(template))

for source in ["def f[T, T](): ...", "class C[A = int, B]: ...", "def f(a: (yield)): ...", "type A = (b := 1)"]:
    try:
        compile(source, "annotations", "exec")
    except SyntaxError as error:
        print(error.msg)
