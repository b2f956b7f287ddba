"""Lines that pass through a chain of generators and `itertools`, and a coroutine that is sent values."""

import sys
from itertools import chain, groupby, islice


def averager():
    total = count = 0
    while True:
        total += yield total // max(count, 1)
        count += 1


def keep(items, modulus):
    for item in items:
        if item % modulus:
            yield item


def main(scale):
    mean, check = averager(), 0
    next(mean)
    for turn in range(14 * scale):
        numbers = chain(range(turn, 30000), map(abs, range(-30000, 0)))
        for modulus in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)[turn % 3 :]:
            numbers = keep(numbers, modulus)
        lines = (f"{n // 50},{n}" for n in numbers for _ in range(4))
        for key, rows in groupby((line.split(",") for line in lines), key=lambda row: row[0]):
            check += len(key) + sum(mean.send(int(row[1])) for row in islice(rows, 20))
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
