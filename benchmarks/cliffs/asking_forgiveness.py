"""Missing keys, attributes and items, bad numbers and spent iterators, all handled by catching."""

import sys


class Found(Exception):
    def __init__(self, where):
        super().__init__(where)
        self.where = where


def search(depth, n):
    if depth == 0:
        raise Found(n)
    try:
        search(depth - 1, n)
    finally:
        n += 1


def main(scale):
    table, row, check = {1: 2}, [1], 0
    for n in range(280000 * scale):
        try:
            check += table[n % 3]
        except KeyError:
            check += 1
        try:
            check += row[n % 2] + row.size
        except (IndexError, AttributeError):
            check += 2
        try:
            check += float("x" if n % 2 else "1") > 0
            next(iter(()))
        except (ValueError, StopIteration):
            check += 3
        try:
            search(n % 4, n)
        except Found as found:
            check += found.where
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
