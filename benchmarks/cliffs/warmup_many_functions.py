"""Hundreds of distinct functions that each run only briefly, as in a test suite."""

import sys

SOURCE = """
def check(rows):
    seen = {{}}
    for name, value in rows:
        key = name[:{cut}].upper()
        if value % {mod} == 0:
            seen[key] = seen.get(key, 0) + value
        elif key in seen:
            seen[key] -= {n}
    return sum(seen.values()) + len(seen)
"""


def main(scale):
    rows = [("%x-item" % (n * 2654435761 % 65521), n * 7 % 1009) for n in range(2500)]
    total = 0
    for n in range(600 * scale):
        namespace = {}
        exec(SOURCE.format(cut=1 + n % 3, mod=2 + n % 5, n=n), namespace)
        total += namespace["check"](rows)
    print(total)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
