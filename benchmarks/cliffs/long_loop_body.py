"""A loop whose body is thousands of lines long, as generated code has."""

import sys

STEP = """
        a = (a * {0} + b) % 65521
        if (a ^ c) & {1}:
            b = (b + table[a % 64]) % 8191
        else:
            c = (c + a - {0}) % 4093
"""


def main(scale):
    body = "".join(STEP.format(n + 2, 1 << n % 5) for n in range(700))
    namespace = {}
    exec(f"def run(turns, table):\n    a = b = c = 1\n    for _ in range(turns):{body}    return a, b, c", namespace)
    print(namespace["run"](9000 * scale, list(range(64))))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
