# Ranges act the same whether or not their bounds fit in a word.
from _support import attempt

for origin in (0, -7, 2**62 - 4, -(2**62), 2**63 - 2, 10**30):
    for length, step in ((7, 1), (7, 3), (-7, -2), (0, 1), (5, -1), (2**64, 2**62)):
        numbers = range(origin, origin + length, step)
        print(numbers, len(numbers), bool(numbers), list(numbers), list(reversed(numbers)), [n for n in numbers])
        print(numbers[1:], numbers[::-2], origin + step in numbers, origin + 1 in numbers, numbers.count(origin))
        print(numbers == numbers[:], hash(numbers) == hash(numbers[:]), numbers.start, numbers.stop, numbers.step)
        attempt(lambda: numbers[-1], lambda: numbers[2], lambda: numbers.index(origin + 2 * step))

print(range(10)[:: 2**62], "ab" * 5, "" * 10**12, "é€" * 0, b"xyz" * 3, [1, 2, 3] * 5, [] * 10**12, [1] * -1)
huge = range(10**40)
print(huge[10**35], huge[-1], 10**39 in huge, 2.0 in range(5), next(iter(huge)), type(iter(huge)), type(huge))
attempt(lambda: len(huge), lambda: range(), lambda: range(1, 2, 3, 4), lambda: range(1, 2, 0), lambda: range(1.0))
attempt(lambda: huge["a"], lambda: huge[10**40], lambda: slice(), lambda: slice(1, None, -2).indices(5))
