"""A backtracking parser made of functions that call each other."""

import sys


def expression(text, at):
    value, at = term(text, at)
    if text[at] in "+-":
        other, after = expression(text, at + 1)
        return (value + other if text[at] == "+" else value - other), after
    return value, at


def term(text, at):
    value, at = factor(text, at)
    if text[at] == "*":
        other, at = term(text, at + 1)
        return value * other % 1009, at
    return value, at


def factor(text, at):
    if text[at] == "(":
        value, at = expression(text, at + 1)
        return value, at + 1
    return int(text[at]), at + 1


def invent(seed, depth):
    seed = seed * 48271 % 2147483647
    if depth == 0 or seed % 11 == 0:
        return str(seed % 10)
    inner = invent(seed, depth - 1) + "+-*"[seed % 3] + invent(seed + 1, depth - 1)
    return f"({inner})" if seed % 4 else inner


def main(scale):
    texts = [invent(n, 8) + "." for n in range(1, 200)]
    print(sum(expression(text, 0)[0] for _ in range(60 * scale) for text in texts))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
