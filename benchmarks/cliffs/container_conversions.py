"""Data that goes from list to set to tuple to dict and back."""

import sys
from collections import Counter


def main(scale):
    check, words = 0, [f"w{n * n % 311}" for n in range(400)]
    for turn in range(5000 * scale):
        numbers = list(range(turn, turn + 400))
        table = dict(zip(words, numbers))
        inverse = {number: word for word, number in table.items()}
        common = set(numbers) & frozenset(inverse) | set(numbers[::7])
        keys, values = zip(*table.items())
        check += len(sorted(common)) + len(tuple(reversed(values))) + len(list(dict.fromkeys(keys)))
        check += len({**table, **inverse}) + Counter(words).most_common(1)[0][1] + len(list(map(str, values)))
        check += len(list(enumerate(keys))) + len("".join(keys)) + len(bytes(bytearray(len(keys))))
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
