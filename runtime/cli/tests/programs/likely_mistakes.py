import gc
import sys
import warnings

SOURCES = [r"'\d'", r"b'\777'", "x is 1", "assert (x, 1)", "[(1, 2) (3, 4)]", "[1]['a']"]
SOURCES += ["1if x else 2", r"r'\d'; x is None"]
SOURCES += ["for x in y:\n try: pass\n finally:\n  while y: break\n  continue"]


async def forgotten():
    pass


async def numbers():
    yield 1
    yield 2


def abandon():
    try:
        anext(numbers()).send(None)
    except StopIteration as stop:
        return stop.value


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for source in SOURCES:
        compile(source, "<text>", "exec")
    forgotten()
    gc.collect()
print(*(f"{warning.category.__name__}: {warning.message}" for warning in caught), sep="\n")

sys.set_asyncgen_hooks(lambda generator: print("first", generator.__name__), lambda generator: print("last"))
first = abandon()
gc.collect()
print(first)
