# A descriptor's own class changes under a hot loop, and new objects stay distinct in a trace.
from _support import attempt


class Descriptor:
    def __get__(self, instance, owner):
        return "descriptor"


class Owner:
    value = Descriptor()


def read(instance):
    seen = []
    for n in range(1500):
        if n == 900:
            Descriptor.__set__ = lambda self, instance, value: None
        elif n == 1200:
            del Descriptor.__set__
        if not seen or seen[-1][1] != instance.value:
            seen.append((n, instance.value))
    return seen


def same(big, code):
    count = 0
    for n in range(1, 1500):
        first, second = big + n, big + n
        count += (first is second) + (chr(code) is chr(code))
    return count


class Endless:
    pass


Endless.__get__ = Endless()
Owner.endless = Endless()
shadowing = Owner()
shadowing.value = "own"
print(read(shadowing), same(2**62 - 1, 1000))
attempt(lambda: shadowing.endless)
