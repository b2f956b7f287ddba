"""Lists that mix ints, floats, bools and floats too small or too large for a word."""

import sys


def main(scale):
    kinds = [3, 2.5, True, 1e-200, -7, 1e250, 0.0, 2**70]
    values, check = [kinds[n * n % 13 % 8] for n in range(3000)], 0
    for turn in range(650 * scale):
        total, likelihood = 0, 1.0
        for index, value in enumerate(values):
            total += value * 2 - turn if value < 100 else 1
            likelihood = likelihood * 0.3 if likelihood > 1e-290 else 1.0
            if index % 100 == turn % 100:
                values[index] = values[index - 1]
        check += int(total) + (likelihood < 1e-100) + (max(values) > sum(values[:50])) + len(sorted(values[:300]))
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
