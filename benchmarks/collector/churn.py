"""Keeps about SIZE megabytes alive, in equal parts trees, one list and one dict, and replaces it all three times.

usage: churn.py SIZE
"""

import sys

ROUNDS = 3
TREE_DEPTH = 10
# What Sidewinder takes for a tree, a list item and a dict entry, in bytes.
TREE_BYTES = 32 << TREE_DEPTH
ITEM_BYTES = 48
ENTRY_BYTES = 80


class Node:
    __slots__ = ("left", "right", "mark")

    def __init__(self, left, right, mark):
        self.left = left
        self.right = right
        self.mark = mark


def tree(depth, mark):
    if depth == 1:
        return Node(None, None, mark)
    return Node(tree(depth - 1, mark), tree(depth - 1, mark), mark)


def main(megabytes):
    global trees, items, table
    share = (megabytes << 20) // 3
    trees = [tree(TREE_DEPTH, 0) for _ in range(share // TREE_BYTES)]
    items = [(index, 0, 0.5) for index in range(share // ITEM_BYTES)]
    table = {index: (index, 0, 0.5) for index in range(share // ENTRY_BYTES)}

    items_per_tree, entries_per_tree = len(items) // len(trees), len(table) // len(trees)
    seed = 1
    for step in range(ROUNDS * len(trees)):
        seed = (seed * 48271) % 2147483647
        trees[seed % len(trees)] = tree(TREE_DEPTH, step)
        for _ in range(items_per_tree):
            seed = (seed * 48271) % 2147483647
            items[seed % len(items)] = (seed, step, 0.5)
        for _ in range(entries_per_tree):
            seed = (seed * 48271) % 2147483647
            table[seed % len(table)] = (seed, step, 0.5)
    print(sum(node.mark for node in trees), sum(item[1] for item in items), sum(entry[1] for entry in table.values()))


main(int(sys.argv[1]))
