"""Sites that meet more classes, generators and builtins than a trace has bridges for, and replaced methods."""

import math
import pickle
import sys
import weakref

BUILTINS = [abs, int, float, str, repr, bool, hash, round, math.floor, math.ceil, math.sqrt, math.trunc, hex, bin]


class Base:
    def value(self):
        return 0


total = 0
for n in range(24):
    space = {"Base": Base}
    exec(f"class Kind(Base):\n def __new__(cls): return object.__new__(cls)\ndef items():\n yield {n}\n yield 1", space)
    Base.value = lambda self, n=n: n
    for turn in range(4):
        generator = space["items"]()
        total += space["Kind"]().value() + next(generator) + len(str(BUILTINS[(n + turn) % len(BUILTINS)](n)))
        generator.close()
print(total)

text, ends = "é" * 1100, 0
for n in range(60):
    text += "ab\n" if n % 3 else "€"
    ends += text.endswith("\n") + text.endswith(("€", "xyz")) + (text[-1] == "€")
    ends += len(text[-5::2]) + text.endswith("b", 0, -1)
    ends += text.startswith("éé") + text.startswith(("x", "")) + (text == "") + (text != "é")
print(ends, ascii(text[-4:]), ascii(text[0]))

target = Base()
watching = weakref.ref(target, id)
plain = weakref.ref(target)
print(plain is weakref.ref(target), [it is plain for it in weakref.getweakrefs(target)])
merged = {1: 1, "a": 2}
merged.update({1.0: 3, (1, 2): 4})
print(merged, {**merged, **{True: 5}}, list(range(9, -4, -5)), eval("x + 1", {"x": 1}))
grown = "a" * 2000
grown += "b"
print(len(pickle.dumps([grown] * 100)) < 3000, sys.getsizeof(grown) > 2000)
