"""The quick paths of searching, translating and converting text, at their edges."""

from collections import Counter, deque


def attempt(action, *args):
    try:
        return action(*args)
    except Exception as error:
        return type(error).__name__


for kind in str, "€".__add__, str.encode, lambda text: bytearray(text.encode()):
    results = []
    for distance in 0, 7, 509, 512, 514, 4110, 4120:
        text = kind("." * distance + "abc" + "." * distance + "ab")
        abc, b, dots = (kind(part)[-len(part) :] for part in ("abc", "b", ".."))
        results += text.find(abc), text.rfind(abc), text.count(b), text.count(dots), len(text.split(b))
        results += len(text.replace(dots, b)), len(text.replace(b[:0], b, 3)), text.count(b, 9, 2), text.count(b[:0])
    print(results)

for table in {97: 98}, {97: None, 98: "c"}, {97: "xy"}, {97: 8364}, {97: "é", 98: ""}, {97: -1}, {97: 1.0}:
    print(attempt("abéa".translate, table))

for text in " 12 ", "+7", "-0", "1_0", "+-1", "\x0b3", "9" * 19, "1e3", "inf", "-Infinity", "nan", ".5", "5.", ".", "":
    print(attempt(int, text), attempt(float, text), end="; ")
print()
for x in 0.5, 1.5, 2.675, 0.125, 0.375, 1e-4, 9.999e-5, 1e15 + 0.5, 1e16, 5e-324, 123456.789, -0.004, 0.0, 2.0**52:
    print(x, f"{x:.2f} {x:09.1f} {x:.19f} {x:,.3f}", "%+.1f" % x, round(x, 2), round(x, 0), round(x, 17))
for n in 0, -1, 255, 2**63, -(2**64) + 5, 7**40:
    print(bin(n), oct(n), hex(n), f"{n:_X} {n:#012o}", "%#.5x %08d" % (n, n))

table = dict.fromkeys(range(20), "v")
del table[3]
for source in table, table.values(), table.items(), {5}, frozenset([6]), deque("abc", 2), "é€", range(9, 2, -3):
    items = [0]
    items += source
    print(items[:4], len(items))
print(table.keys() & {1, 3}, {1, *range(19, 99)} & table.keys() == {1, 19}, table.items() & [(1, "v"), (2, [])])
print(table.keys().isdisjoint(range(3, 4)), table.keys().isdisjoint({*range(19, 99)}))
counts = Counter({"a": 2**62 - 1, "b": 0.5})
counts.update("abc")
print(counts)
table = {n: 0 for n in range(10)}
del table[0], table[1], table[2]
print([key for key in table if not table.update(dict.fromkeys(range(3, 10), 1))])
