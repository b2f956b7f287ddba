from _support import attempt

print(min(3, 1, 2), max([1, 3, 2]), min([], default="none"), max("a", "bb", "cc", key=len), min(1, 1.0), max(1.0, 1))
print(sum(range(5)), sum([0.1] * 10), sum([[1], [2]], []), sum([2**62, 2**62, 0.5]), abs(-2.5), len({1: 2}))
print(any([]), all([]), any(n > 1 for n in range(3)), all("a"), [bool(x) for x in (0, 0.0, "", [], {}, None, "0", [0])])
print(list(enumerate("ab", 5)), list(zip("abc", range(2))), list(zip()), list(reversed("abc")))
print(sorted("bca", reverse=True))
print(list(map(pow, [2, 3], [3, 2])), list(filter(None, [0, 1, "", "a"])), list(filter(lambda n: n % 2, range(5))))
stack = [0, 1, 2, 3]
stream = iter(stack.pop, 1)
print(next(stream), list(stream), next(stream, "end"), stack)
print(callable(len), callable(int), callable(1), isinstance(True, int), issubclass(bool, (str, int)))
print(id(stack) == id(stack))
print(type(1), type(None), type(len), type(attempt), type(iter([])), len, NotImplemented, ...)
print(int(), float(), repr(str()), list(), tuple(), dict(), bool(), getattr(1, "real"), hasattr(1, "missing"))
attempt(lambda: min([]), lambda: max(1), lambda: len(1), lambda: len(), lambda: abs("a"), lambda: sum(["a"], ""))
attempt(lambda: next([]), lambda: iter(1), lambda: isinstance(1, 1), lambda: list(zip("a", "bc", strict=True)))
attempt(lambda: hash([]), lambda: reversed({1}), lambda: getattr(1, 2))
