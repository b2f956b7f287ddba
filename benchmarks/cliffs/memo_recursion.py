"""Branching recursion in a nested function memoised with functools.lru_cache."""

import sys
from functools import cache


def edit_distance(old, new):
    @cache
    def cost(i, j):
        if i == len(old):
            return len(new) - j
        if j == len(new):
            return len(old) - i
        if old[i] == new[j]:
            return cost(i + 1, j + 1)
        return 1 + min(cost(i + 1, j), cost(i, j + 1), cost(i + 1, j + 1))

    return cost(0, 0)


def strand(seed, length):
    letters = []
    for _ in range(length):
        seed = seed * 48271 % 2147483647
        letters.append("ACGT"[seed // 64 % 4])
    return "".join(letters)


def main(scale):
    reference = strand(1, 110)
    distances = [edit_distance(reference, strand(k, 100)) for k in range(2, 190 * scale)]
    print(min(distances), max(distances), sum(distances))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
