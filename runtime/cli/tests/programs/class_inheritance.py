from _support import attempt


class Root:
    def __init_subclass__(cls, tag=None):
        print("subclass", cls.__name__, tag)

    def path(self):
        return ["Root"]

    @classmethod
    def make(cls):
        return cls.__name__

    @staticmethod
    def helper(value):
        return value + 1


class Left(Root, tag="left"):
    def path(self):
        return ["Left"] + super().path()


class Right(Root):
    def path(self):
        return ["Right"] + super().path()

    @classmethod
    def make(cls):
        return "right " + super().make()


class Both(Left, Right):
    def path(self):
        return [__class__.__name__] + super().path()


class Meta(type):
    def __new__(meta, name, bases, namespace, **options):
        print("creating", name, [key for key in namespace if not key.startswith("_")], options)
        return super().__new__(meta, name, bases, namespace)

    def __call__(cls, *arguments):
        print("calling", cls.__name__, arguments)
        return super().__call__(*arguments)

    def __instancecheck__(cls, instance):
        return instance == 42

    def describe(cls):
        return "class " + cls.__name__


class Managed(metaclass=Meta, option=1):
    second = 2
    first = 1

    def __new__(cls, value):
        return super().__new__(cls) if value else "no instance"

    def __init__(self, value):
        print("initializing", value)


class Child(Managed):
    pass


both = Both()
print(Both.__mro__, Both.__bases__, type(Both), type(Child), type(type))
print(both.path(), super(Left, both).path(), both.make(), Left.make(), both.helper(1), Both.helper(2))
print(isinstance(both, Right), isinstance(both, (int, str)), issubclass(Left, Right), isinstance(42, Child))
print(both.path.__self__ is both, both.path.__func__ is Both.path, both.path == both.path)
print(Child.describe(), type(Child(1)), Child(0), type("Made", (Left,), {"x": 1})().path())
attempt(lambda: type("Bad", (Root, Left), {}), lambda: type("Bad", (Left, Left), {}), lambda: Child(1).describe)
attempt(lambda: Both.missing, lambda: super(Both, both).missing, lambda: type("Bad", (bool,), {}))
