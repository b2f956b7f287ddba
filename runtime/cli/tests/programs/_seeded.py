"""Random cases that are the same on every Python. A program prints one checksum for each kind of case.

To compare many more with CPython's, give the program a number of rounds and a seed. It then prints every case.
"""

import sys
from binascii import crc32

state = int(sys.argv[2]) if sys.argv[2:] else 1
checksums = {}


def below(limit):
    global state
    drawn = 0
    for _ in range(limit.bit_length() // 24 + 1):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        drawn = drawn << 32 | state >> 32
    return drawn % limit


def between(least, most):
    return least + below(most - least + 1)


def pick(*choices):
    return choices[below(len(choices))]


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def record(kind, *facts):
    line = ascii(facts)
    if sys.argv[1:]:
        print(kind, line)
    checksums[kind] = crc32(line.encode(), checksums.get(kind, 0))


def run(one_round, rounds):
    for _ in range(int(sys.argv[1]) if sys.argv[1:] else rounds):
        one_round()
    for kind, checksum in checksums.items():
        print(kind, checksum)
