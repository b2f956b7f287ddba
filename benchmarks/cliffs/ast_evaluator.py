"""A recursive tree-walking evaluator run over many differently shaped formulas."""

import sys

seed = 11


def draw(n):
    global seed
    seed = seed * 48271 % 2147483647
    return seed % n


def formula(depth):
    if depth == 0 or draw(9) == 0:
        return ("var", "xyz"[draw(3)]) if draw(2) else ("num", draw(50))
    op = ("add", "sub", "mul", "max", "if")[draw(5)]
    return (op,) + tuple(formula(depth - 1) for _ in range(3 if op == "if" else 2))


def evaluate(node, env):
    op = node[0]
    if op == "num":
        return node[1]
    if op == "var":
        return env[node[1]]
    left = evaluate(node[1], env)
    if op == "if":
        return evaluate(node[2] if left % 2 else node[3], env)
    right = evaluate(node[2], env)
    if op == "add":
        return left + right
    if op == "sub":
        return left - right
    if op == "mul":
        return left * right % 10007
    return max(left, right)


def main(scale):
    check = 0
    for _ in range(800 * scale):
        tree = formula(7)
        for x in range(60):
            check += evaluate(tree, {"x": x, "y": x * x, "z": 5 - x})
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
