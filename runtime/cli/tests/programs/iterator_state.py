"""Iterators say how much is left, and are rebuilt from what they reduce to."""

sources = [[1, 2, 3], (1, 2, 3), "abc", b"abc", bytearray(b"abc"), range(3), range(2**70, 2**70 + 3), {1: 2, 3: 4}]
iterators = [iter(source) for source in [*sources, {1, 2}]] + [reversed(source) for source in sources]
print([iterator.__length_hint__() for iterator in iterators])
for iterator in [*iterators, zip("ab", "cd", strict=True), map(abs, [1, -2]), enumerate("ab"), filter(None, [1, 0, 2])]:
    next(iterator)
    make, arguments, *state = iterator.__reduce__()
    copy = make(*arguments)
    if state and state[0] is not None:
        copy.__setstate__(*state)
    print(list(copy))

print(hash(slice(1, 2, 3)), range(2**70)[-3::2], slice(-1, None, -1).indices(2**70), "b".__rmod__("a%s"))
