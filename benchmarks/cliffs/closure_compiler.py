"""Formulas compiled to trees of closures, each run only a few hundred times."""

import operator
import sys

OPERATORS = [operator.add, operator.sub, operator.xor, max, min]


def build(seed, depth):
    seed = seed * 48271 % 2147483647
    if depth == 0:
        name = "xyz"[seed % 3]
        return (lambda env: env[name]) if seed % 5 < 3 else (lambda env: seed % 50)
    left, right, combine = build(seed, depth - 1), build(seed + 1, depth - 1), OPERATORS[seed % 5]
    if seed % 7 == 0:
        return lambda env: left(env) if env["x"] % 2 else right(env)
    return lambda env: combine(left(env), right(env))


def main(scale):
    check = 0
    for n in range(1, 900 * scale):
        formula = build(n, 5)
        for x in range(200):
            check += formula({"x": x, "y": n, "z": x - n})
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
