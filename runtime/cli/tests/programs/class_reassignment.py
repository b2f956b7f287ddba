from _support import attempt


class Small:
    pass


class Large:
    def __init__(self):
        self.a = self.b = self.c = self.d = self.e = self.f = 1


class Pair:
    __slots__ = ("x", "y")


class SamePair:
    __slots__ = ("x", "y")


class OtherPair:
    __slots__ = ("x", "z")


def become(instance, target):
    instance.x = 1
    instance.__class__ = target
    instance.y = 2
    return type(instance), instance.x, instance.y, getattr(instance, "__dict__", None)


attempt(
    lambda: become(Small(), Large),
    lambda: become(Large(), Small),
    lambda: become(Large(), Large),
    lambda: become(Pair(), SamePair),
    lambda: become(Pair(), OtherPair),
    lambda: become(Small(), Pair),
    lambda: become(Small(), list),
    lambda: become(Small(), 1),
    lambda: delattr(Small(), "__class__"),
)
