"""A three-dimensional cellular automaton kept in sets and dicts keyed by tuples."""

import sys
from collections import Counter
from itertools import product

OFFSETS = [d for d in product((-1, 0, 1), repeat=3) if any(d)]
SIZE = 22


def step(alive):
    counts = Counter()
    for x, y, z in alive:
        for dx, dy, dz in OFFSETS:
            counts[(x + dx) % SIZE, (y + dy) % SIZE, (z + dz) % SIZE] += 1
    return {cell for cell, n in counts.items() if n == 5 or (cell in alive and 4 <= n <= 7)}


def main(scale):
    alive = {
        (x, y, z) for x, y, z in product(range(SIZE), repeat=3) if (x * x * 7 + y * 13 + z * x * 5 + y * z * z) % 11 < 2
    }
    for _ in range(40 * scale):
        alive = step(alive)
    print(len(alive), sum(x + 23 * y + 529 * z for x, y, z in alive))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
