from _collections_abc import Mapping, Sequence


def kind(subject):
    match subject:
        case []:
            return "sequence"
        case {}:
            return "mapping"


class Empty:
    def __len__(self):
        return 0


class Heir(Empty):
    pass


class Both(list, Mapping):
    pass


print(kind(Heir()), Sequence.register(Empty).__name__, kind(Heir()), kind(Both()), kind(""))


class Pretender:
    def __init__(self, *bases):
        self.__bases__ = bases


root = Pretender()
print(issubclass(Pretender(Pretender(), root), root), issubclass(root, int), isinstance(1, root))


class Forgetful(type):
    def __new__(cls, name, bases, namespace):
        return super().__new__(cls, name, bases, {})


try:

    class Lost(metaclass=Forgetful):
        def method(self):
            return __class__
except RuntimeError as error:
    print(error)


class Defaults(dict):
    def __missing__(self, name):
        return name.upper()


print(eval("lambda: (known, unknown, len)", Defaults(known=1))())
outer = {}
exec("x = 1\ndef f():\n    global x", outer, {})
print(outer["x"], list({17, 1, 9, 33, 2.5, 1.0, 64, 8}), [n for n in {17, 1, 9, 33, 64, 8}])


class Keys:
    one = also_one = 1


try:
    match {1: 2, 3: 4}:
        case {Keys.one: _, Keys.also_one: _}:
            pass
except ValueError as error:
    print(error)
