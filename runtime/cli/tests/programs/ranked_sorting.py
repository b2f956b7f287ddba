"""Keys that are sorted a column at a time come out as comparing them would have it."""

from functools import cmp_to_key

from _support import attempt

NUMBERS = [0, -0.0, 1, True, 1.0, -1, 2**53, 2**53 + 1, 2.0**53, -(2**61), 1e-300, float("-inf"), False]
TEXTS = ["", "\0", "a", "a\0", "abcdefgh", "abcdefghi", "abcdefgg"]
TEXTS += ["é", "ÿz", "Āa", "\ud800", "\ue000", "🙂", "日本語x", "日本語"]
by_comparing = cmp_to_key(lambda a, b: (a > b) - (a < b))
seed = 1


def pick(items):
    global seed
    seed = seed * 48271 % 2147483647
    return items[seed % len(items)]


for columns in ([NUMBERS[:6]], [NUMBERS], [TEXTS], [TEXTS, NUMBERS[:6]], [[0, 1]] * 10, [[1, 2], [None], TEXTS]):
    rows = [tuple(map(pick, columns)) for _ in range(40)]
    for keys in (rows, [row[0] for row in rows], [row[: pick([0, 1, 9])] for row in rows]):
        orders = [(sorted(keys, reverse=down), sorted(keys, key=by_comparing, reverse=down)) for down in (False, True)]
        print(*(ascii(ours) == ascii(theirs) for ours, theirs in orders), end=" ")
    print()
attempt(lambda: sorted([(1, None), (2, None)]), lambda: sorted([(1, None), (1, 2)]), lambda: sorted([(1, "a"), (1, 2)]))
