"""Records whose attributes come from data: set by name, copied through `__dict__`, probed and deleted."""

import sys

FIELDS = [f"field{n}" for n in range(90)]


class Record:
    def __init__(self, **fields):
        self.__dict__.update(fields)


def main(scale):
    seed, check = 3, 0
    for _ in range(110000 * scale):
        record = Record(kind=1, size=seed % 9)
        for _ in range(7):
            seed = seed * 48271 % 2147483647
            setattr(record, FIELDS[seed % 90], seed % 100)
        for name in FIELDS[seed % 80 :][:8]:
            check += getattr(record, name, 0)
        if hasattr(record, "field3"):
            del record.field3
        check += record.size + len(vars(record))
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
