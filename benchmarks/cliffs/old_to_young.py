"""A large, long-lived index whose entries keep being replaced by new objects."""

import sys


class Entry:
    def __init__(self, name, previous):
        self.name, self.tags, self.size = name, [name], previous + 1


def main(scale):
    size, seed = 200000 * scale, 1
    index = {f"key{n}": Entry(str(n), 0) for n in range(size)}
    for _ in range(size * 4):
        seed = seed * 48271 % 2147483647
        key = f"key{seed % size}"
        index[key] = Entry(key, index[key].size)
    print(max(entry.size for entry in index.values()))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
