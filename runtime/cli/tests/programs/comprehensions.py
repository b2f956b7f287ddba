from _support import attempt

x = "outer"
print([x * 2 for x in range(5) if x % 2 if x > 1], x)
print([(x, y) for x in range(3) for y in range(x)], [[y for y in range(x)] for x in range(3)])
print({k: v for k, v in zip("aba", range(3))}, sorted({n % 3 for n in range(9)}))
print([f() for f in [lambda: n for n in range(3)]], [x for x in x])


def inside():
    n = "kept"
    totals = [last := n * n for n in range(4)]
    try:
        [1 // n for n in (1, 0)]
    except ZeroDivisionError:
        pass
    return n, totals, last


class Table:
    size = 3
    x = "class"
    cells = [x for _ in range(size)]


source, factor = [1, 2], 1
lazy = (n * factor for n in source)
source, factor = [5], 10
print(inside(), Table.cells, list(lazy), list(lazy))
print({print("key") or 1: print("value") for _ in "a"})
attempt(lambda: (n for n in 5), lambda: [n for n in None], lambda: [a for a, b in [(1, 2), (3,)]])
