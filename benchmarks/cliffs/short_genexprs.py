"""Many different short generator expressions fed to sum, any, all, min and max."""

import sys


def grade(marks, weights):
    if all(m >= 40 for m in marks):
        bonus = sum(1 for m in marks if m > 80)
    elif any(m < 5 for m in marks):
        bonus = -sum(40 - m for m in marks if m < 40)
    else:
        bonus = 0
    weighted = sum(m * w for m, w in zip(marks, weights))
    spread = max(m % 50 for m in marks) - min(m % 50 for m in marks)
    rising = sum(b > a for a, b in zip(marks, marks[1:]))
    return weighted + bonus + spread + rising


def main(scale):
    weights = [3, 1, 4, 1, 5, 2, 6]
    seed, check = 5, 0
    for student in range(200000 * scale):
        marks = []
        for _ in range(3 + student % 5):
            seed = seed * 48271 % 2147483647
            marks.append(seed % 101)
        check += grade(marks, weights)
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
