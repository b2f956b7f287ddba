from _support import attempt


def two(source):
    a, b = source
    return a, b


def starred(source):
    a, *middle, b = source
    return a, middle, b


(a, [b, *c]), d = (1, "xyz"), 4
print(a, b, c, d)
a, b = b, a
items = [0, 0, 0]
i = 0
i, items[i] = 2, "set"
first = second = items[:2] = [7, 8]
print(a, b, i, items, first is second)
for n, (key, *values) in enumerate([("a",), ("b", 1, 2)]):
    print(n, key, values)
print([*range(2), *"ab", 3], (*[1], 2), {**{1: 2, 3: 4}, 1: 5}, sorted({*[3, 1], 2}))
for source in ([1, 2], (1,), [1, 2, 3], "abc", {1: 2, 3: 4}, range(5), None):
    attempt(lambda: two(source), lambda: starred(source))
stream = iter(range(10))
attempt(lambda: two(stream), lambda: next(stream), lambda: [*1], lambda: {**[]})
