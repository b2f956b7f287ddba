import sys


def attempt(action, *args):
    try:
        print(action(*args))
    except Exception as error:
        print(type(error).__name__, error)


def outer(a, /, b, *rest, c, **more):
    "Text."
    local, captured = len(rest), 1

    async def inner():
        yield a + captured

    return inner


Function, inner = type(outer), outer(1, 2, c=3)
for code in outer.__code__, inner.__code__:
    print(code.co_varnames, code.co_cellvars, code.co_freevars, code.co_nlocals, code.co_names, hex(code.co_flags))


def scaled(x=1):
    return len("ab") * x * FACTOR


FACTOR = 2
elsewhere = Function(scaled.__code__, {"FACTOR": 5, "__builtins__": {"len": lambda _: 100}}, "other", (3,))
print(sum(f() for f in [scaled] * 200 + [elsewhere, scaled] * 50), elsewhere.__name__)
attempt(Function(scaled.__code__, {}, argdefs=(1,)))
attempt(eval, "len", {"__builtins__": {}})
Cell = type(inner.__closure__[0])
for closure in None, (Cell(1),), (1, 2):
    attempt(Function, inner.__code__, {}, None, None, closure)

try:
    [0][1 + 1]
except IndexError as error:
    entry = error.__traceback__
    print(list(entry.tb_frame.f_code.co_positions())[entry.tb_lasti // 2])


class A:
    def who(self):
        return 1


class B:
    def who(self):
        return 100


class C(A): ...


class D(C): ...


total, d = 0, D()
for i in range(400):
    if i == 300:
        C.__bases__ = (B,)
    total += d.who() + isinstance(d, B)
print(total, D.__mro__, A.__subclasses__(), B.__subclasses__(), C.__base__)
for bases in (D,), (), [A], (1,), (A, A):
    attempt(setattr, C, "__bases__", bases)
print(C.__bases__, D.__mro__)


def one():
    return 1


def many():
    return FACTOR * 500


total = 0
for i in range(400):
    if i == 300:
        one.__code__ = many.__code__
    total += one()
print(total, one.__name__, one.__code__.co_name)
attempt(setattr, one, "__code__", inner.__code__)
attempt(setattr, one, "__code__", None)
moved = many.__code__.replace(co_name="moved", co_filename="elsewhere", co_firstlineno=100)
print(moved.co_name, moved.co_filename, max(line for _, _, line in moved.co_lines()), Function(moved, globals())())


def legacy(inner):
    return (yield from inner)


async def waits(inner):
    return await legacy(inner) if inner else "done"


legacy.__code__ = legacy.__code__.replace(co_flags=legacy.__code__.co_flags | 0x100)
attempt(waits(waits(None)).send, None)
print(sys.getsizeof([0] * 1000) > 8000 > sys.getsizeof([]) > 0, sys.getsizeof("a" * 500) > 500, sys.getsizeof(1) > 0)
