"""A stack machine whose dispatch is a chain of `elif`, running programs that differ."""

import sys


def execute(program, x):
    stack, at = [x], 0
    while at < len(program):
        operation, operand = program[at]
        at += 1
        if operation == "push":
            stack.append(operand)
        elif operation == "dup":
            stack.append(stack[-1])
        elif operation == "add" and len(stack) > 1:
            stack.append(stack.pop() + stack.pop())
        elif operation == "mul" and len(stack) > 1:
            stack.append(stack.pop() * stack.pop() % 9973)
        elif operation == "swap" and len(stack) > 1:
            stack[-1], stack[-2] = stack[-2], stack[-1]
        elif operation == "skip" and stack[-1] % 2:
            at += operand % 3
        elif operation == "neg":
            stack[-1] = -stack[-1]
    return stack[-1]


def main(scale):
    names, seed, check = "push dup add mul swap skip neg add".split(), 1, 0
    for _ in range(500 * scale):
        program = []
        for _ in range(200):
            seed = seed * 48271 % 2147483647
            program.append((names[seed % 8], seed % 97))
        check += sum(execute(program, x) for x in range(60))
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
