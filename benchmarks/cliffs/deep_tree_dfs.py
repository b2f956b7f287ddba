"""Recursive depth-first passes over a tree that is thousands of levels deep."""

import sys

sys.setrecursionlimit(500000)


def build(n):
    children = [[] for _ in range(n)]
    seed = 7
    for node in range(1, n):
        seed = seed * 48271 % 2147483647
        children[max(0, node - 1 - seed % 12)].append(node)
    return children


def survey(children, weights, node):
    total, height = weights[node], 0
    for child in children[node]:
        below, depth = survey(children, weights, child)
        total += below
        height = max(height, depth + 1)
    return total, height


def main(scale):
    children = build(26000 * scale)
    check = 0
    for day in range(100):
        weights = [(node + day) % 11 for node in range(len(children))]
        total, height = survey(children, weights, 0)
        check = (check * 31 + total) % 1000003
    print(height, check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
