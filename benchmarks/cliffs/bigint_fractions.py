"""Exact rational sums and digit peeling on integers with thousands of digits."""

import sys
from fractions import Fraction


def expected_draws(kinds):
    return sum(Fraction(kinds, missing) for missing in range(1, kinds + 1))


def digit_counts(number):
    counts = [0] * 10
    while number:
        number, digit = divmod(number, 10)
        counts[digit] += 1
    return counts


def main(scale):
    check = 0
    for kinds in range(3000, 6000, max(1, 60 // scale)):
        draws = expected_draws(kinds)
        squared = draws * draws - Fraction(1, draws.denominator + 1)
        counts = digit_counts(draws.numerator)
        check = (check * 31 + counts[7] + squared.numerator) % 1000000007
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
