from _support import attempt

items = [3, 1, 2]
items.append(5)
items.insert(-1, 4)
items.insert(99, 6)
items.extend(items)
print(items)
print(items.pop(), items.pop(0), items.index(2), items.count(1), items.remove(4), items.copy() == items, items)
items[1:3] = "abc"
items[::4] = [None] * 3
del items[-2:]
print(items, items[::-2], items[-99:2])
del items[::2]
alias = items
items += (7,)
items *= 2
items.reverse()
print(alias)
words = ["bb", "a", "cc", "d"]
words.sort(key=len, reverse=True)
print(words, sorted(words), sorted([(1, "b"), (1, "a"), (0.5, "z")]), [1, 2] < [1, 2, 0], [1] + [2], [[]] * 2)
words[:] = [words]
nan = float("nan")
print(words, [nan] == [nan], nan in [nan])
row = (1, 2, 2)
print((), (1,), row + (3,), row * 2, row[::-1], row.count(2), row.index(2), row < (1, 3), hash(row), tuple("ab"))
span = range(10, -5, -3)
print(span, list(span), len(span), span[-1], span[1:3], 4 in span, 5 in span, span.index(1), list(reversed(span)))
print(range(0) == range(3, 1), span.start, span.stop, span.step, bool(range(0)), slice(1, None).indices(5))
attempt(lambda: [].pop(), lambda: [1].pop(3), lambda: [1][1], lambda: items[""], lambda: [].remove(1), lambda: row[3])
attempt(lambda: row.index(9), lambda: span[9], lambda: range(1, 2, 0), lambda: range(1.5), lambda: sorted([1, "a"]))
attempt(lambda: items[::0], lambda: items.__setitem__(slice(None, None, 2), []), lambda: [].__setitem__(0, 1))
