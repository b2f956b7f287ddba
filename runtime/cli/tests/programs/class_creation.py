from _support import attempt


class Recording(dict):
    def __setitem__(self, key, value):
        if not key.startswith("__"):
            print("defining", key)
        super().__setitem__(key, value)


class Meta(type):
    @classmethod
    def __prepare__(cls, name, bases, **options):
        return Recording()

    def __new__(cls, name, bases, namespace, **options):
        return super().__new__(cls, name, bases, namespace, **options)

    def __call__(cls, *args):
        print("making", cls.__name__)
        return super().__call__(*args)

    def __instancecheck__(cls, instance):
        return instance == "honorary"


class Named:
    def __set_name__(self, owner, name):
        print("named", owner.__name__, name)


class Base(metaclass=Meta):
    def __init_subclass__(cls, flavour=None):
        print("derived", cls.__name__, flavour)


class Derived(Base, flavour="mint"):
    field = Named()

    def own_class(self):
        return __class__


class Alias:
    def __mro_entries__(self, bases):
        return (Named,)


class Aliased(Alias()):
    pass


class Slotted:
    __slots__ = ("__hidden", "shown")

    def __init__(self):
        self.__hidden = 1

    def __eq__(self, other):
        return True


class Other(type):
    pass


class Refusing:
    def __set_name__(self, owner, name):
        raise ValueError(name)


print(Derived().own_class(), type(Derived), Derived.__mro__, Base.__subclasses__())
print(isinstance("honorary", Base), isinstance(1, (str, (float, (int,)))), issubclass(Derived, (int, Base)))
print(Aliased.__bases__, len(Aliased.__orig_bases__), type(type("Late", (Base,), {})))
try:
    type("Broken", (), {"part": Refusing()})
except ValueError as error:
    print(error.__notes__)

attempt(
    lambda: Slotted()._Slotted__hidden,
    lambda: Slotted().shown,
    lambda: Slotted().__dict__,
    lambda: Slotted.shown,
    lambda: Slotted.shown.__get__(1),
    lambda: hash(Slotted()),
    lambda: Slotted() != 1,
    lambda: type("Clash", (Base, Other("O", (), {})), {}),
    lambda: type("Loose", (), {"__slots__": ["a b"]}),
    lambda: type("Keyed", (), {}, key=1),
    lambda: type("Two", ()),
    lambda: type(1, (), {}),
    lambda: object.__new__(list),
    lambda: object(1),
    lambda: Named(1),
    lambda: BaseException.__new__(int),
    lambda: type(attempt.__call__ and (n for n in ()))(),
    lambda: setattr(int, "__name__", "whole"),
    lambda: setattr(Named, "__name__", 1),
    lambda: [name for name in vars(Derived) if not name.startswith("__")],
    lambda: [name for name in dir(Slotted()) if not name.startswith("__")],
    lambda: isinstance(1, 1),
    lambda: issubclass(1, int),
    lambda: getattr(1, 1),
)
