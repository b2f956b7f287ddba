"""A function that defines a fresh helper class on every call and then uses it heavily."""

import sys


def count_islands(size, seed):
    class Forest:
        def __init__(self):
            self.parent = list(range(size))
            self.groups = size

        def find(self, item):
            while self.parent[item] != item:
                self.parent[item] = self.parent[self.parent[item]]
                item = self.parent[item]
            return item

        def join(self, a, b):
            a, b = self.find(a), self.find(b)
            if a != b:
                self.parent[a] = b
                self.groups -= 1

    forest = Forest()
    for _ in range(size):
        seed = seed * 48271 % 2147483647
        forest.join(seed % size, seed // size % size)
    return forest.groups


def main(scale):
    print(sum(count_islands(1500, case) for case in range(1, 500 * scale + 1)))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
