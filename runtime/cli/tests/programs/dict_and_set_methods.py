from _support import attempt

table = {"b": 1, "a": 2, 1: "int"}
table[1.0] = "float"
table[True] = "bool"
keys = table.keys()
del table["b"]
table["b"] = 3
print(table, keys, table.values(), table.items(), len(keys), "a" in keys, list(reversed(table)))
print(table.get("z"), table.get("z", 0), table.setdefault("c", []), table.pop("a"), table.pop("a", None))
print(table.popitem())
table.update({"x": 1}, y=2)
table.update([((1, 2), 3)])
print(table, table.copy() == table, {1: 2, 3: 4} == {3: 4, 1: 2}, {1: 2} | {1: 3}, dict.fromkeys("ab", 0), dict(a=1))
table.clear()
for n in range(200):
    table[n * 1024] = n
    if n % 10:
        del table[n * 1024]
print(list(table.values()))
table.clear()
table["self"] = table
print(table)
odd, low = {1, 3, 5, 7}, set(range(4))
print([sorted(s) for s in (odd | low, odd & low, odd - low, odd ^ low, odd.union([9]), odd.intersection([1, 2]))])
print({1} < odd, odd <= odd, odd.issubset(low), odd.isdisjoint([2]), odd == frozenset(odd), set(), frozenset([1]))
low.add(1.0)
low.discard(9)
low.remove(0)
low.update([8])
low -= {2}
print(sorted(low), len(low), 8 in low, {5}.pop(), {frozenset([1, 2]): "found"}[frozenset([2, 1])])
attempt(lambda: table[(1, 2)], lambda: table[[]], lambda: {[]}, lambda: {}.popitem(), lambda: low.remove(99))
attempt(lambda: set().pop(), lambda: dict([(1, 2, 3)]), lambda: low | [1], lambda: [low.add(-n) for n in low])
