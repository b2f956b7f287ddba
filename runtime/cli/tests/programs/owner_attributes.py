"""One place that loads from several modules and classes, while they change."""

import types


class Base:
    value = 1


class Heir(Base):
    pass


class Twisted(staticmethod):
    def __get__(self, instance, owner):
        return "twisted"


def load(owner):
    found = getattr(owner, "value", None) and owner.value
    return found() if callable(found) else found


first, second = types.ModuleType("first"), types.ModuleType("second")
first.value, second.value = "first", "second"
changes = [
    lambda: setattr(Base, "value", 2),
    lambda: setattr(Heir, "value", 3),
    lambda: delattr(Heir, "value"),
    lambda: setattr(Base, "value", classmethod(lambda cls: cls.__name__)),
    lambda: setattr(Base, "value", staticmethod(lambda: "static")),
    lambda: vars(Base)["value"].__init__(lambda: "again"),
    lambda: setattr(Base, "value", Twisted(len)),
    lambda: setattr(Base, "value", types.MethodType(lambda self: self, "bound")),
    lambda: delattr(first, "value"),
    lambda: setattr(first, "__getattr__", lambda name: "fallback"),
    lambda: vars(second).update(value="updated"),
    lambda: setattr(Heir, "__bases__", (type("Other", (), {"value": "other"}),)),
]
for change in changes:
    change()
    print([load(owner) for owner in (Heir, Heir, Base, Heir(), first, first, second) * 8][-7:])
