"""Every name that `builtins` and the builtin types have, apart from the differences that the manual lists."""

import builtins
import sys

DIFFERENCES = {"_co_code_adaptive"}
# More than CPython has, in the types that are written in Python.
EXTRAS = {"__abc_tpflags__", "__annotate_func__", "__firstlineno__", "__module__", "__slots__", "__static_attributes__"}
EXTRAS_OF = {
    "FrameLocalsProxy": "_assign _extra _snapshot",
    "GenericAlias": "__weakref__ _alias_parts",
    "Interpolation": "_fill",
    "Template": "_fill",
    "Union": "__instancecheck__ __iter__ __subclasscheck__ __weakref__ _choices _hashable _unhashable",
    "memory_iterator": "__length_hint__",
    "method": "__getattr__",
}


def function(argument):
    yield lambda: argument


async def coroutine():
    pass


async def async_generator():
    yield


class Slotted:
    __slots__ = ("member",)

    def method(self):
        return sys._getframe().f_locals


try:
    raise ValueError
except ValueError as error:
    traceback = error.__traceback__
unstarted = coroutine()
closure = next(function(0))
containers = [[], (), {}, set(), "é", b"", bytearray(), range(0), range(2**70), {}.values(), {}.items()]
containers += [memoryview(b"")]
samples = [None, ..., NotImplemented, function, function.__code__, function(0), closure.__closure__[0], unstarted]
samples += [unstarted.__await__(), async_generator(), traceback, traceback.tb_frame]
samples += [Slotted().method, Slotted().method()]
samples += [Slotted.member, type(function).__code__, len, str.join, str.__add__, "".__add__]
samples += [vars(dict)["fromkeys"], sys]
samples += [vars(type), {}.keys(), list[int], int | None, t"", *t"{0}", iter(int, 0), reversed([]), reversed({})]
samples += [*containers, *map(iter, containers)]
unstarted.close()

print(*(name for name in dir(builtins) if name not in DIFFERENCES))
classes = [value for value in vars(builtins).values() if isinstance(value, type) and value is not builtins.__loader__]
for cls in sorted({*classes, *map(type, samples)}, key=lambda cls: cls.__name__):
    hidden = {name for base in cls.__mro__[1:] if base in classes for name in dir(base)}
    if cls.__name__ in EXTRAS_OF:
        hidden |= EXTRAS | set(EXTRAS_OF[cls.__name__].split())
    print(f"{cls.__name__}:", *sorted(set(dir(cls)) - hidden - DIFFERENCES))
