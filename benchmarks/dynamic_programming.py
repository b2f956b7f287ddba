"""Edit distance, a knapsack, and a count of partitions by memoized recursion."""

import random
from functools import lru_cache


def edit_distance(first, second):
    previous = list(range(len(second) + 1))
    for row, letter in enumerate(first, 1):
        current = [row]
        for column, other in enumerate(second, 1):
            current.append(min(previous[column] + 1, current[-1] + 1, previous[column - 1] + (letter != other)))
        previous = current
    return previous[-1]


def knapsack(items, capacity):
    best = [[0] * (capacity + 1) for _ in range(len(items) + 1)]
    for index, (weight, worth) in enumerate(items, 1):
        for room in range(capacity + 1):
            best[index][room] = best[index - 1][room]
            if weight <= room:
                best[index][room] = max(best[index][room], best[index - 1][room - weight] + worth)
    return best[-1][-1]


@lru_cache(maxsize=None)  # noqa: UP033
def partitions(total, largest):
    if total == 0:
        return 1
    return sum(partitions(total - part, part) for part in range(1, min(total, largest) + 1)) % 1_000_003


def main():
    dice = random.Random(5)
    first, second = ("".join("ACGT"[int(dice.random() * 4)] for _ in range(2000)) for _ in range(2))
    print(edit_distance(first, second))
    items = [(1 + int(dice.random() * 60), int(dice.random() * 100)) for _ in range(200)]
    print([knapsack(items, 4000 + extra) for extra in range(5)])
    print([partitions(total, total) for total in range(10, 240, 10)][-1])


main()
