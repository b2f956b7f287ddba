"""Builds and walks many short-lived binary trees while a large one stays alive."""

import sys

MAX_DEPTH = int(sys.argv[1]) if sys.argv[1:] else 15


class Node:
    def __init__(self, left: "Node | None", right: "Node | None") -> None:
        self.left = left
        self.right = right

    def size(self) -> int:
        if self.left is None or self.right is None:
            return 1
        return 1 + self.left.size() + self.right.size()


def build(depth: int) -> Node:
    if depth == 0:
        return Node(None, None)
    return Node(build(depth - 1), build(depth - 1))


def main() -> None:
    survivor = build(MAX_DEPTH)
    for depth in range(4, MAX_DEPTH + 1, 2):
        trees = 2 ** (MAX_DEPTH - depth + 4)
        nodes = 0
        for _ in range(trees):
            nodes += build(depth).size()
        print(f"{trees} trees of depth {depth}: {nodes} nodes")
    print(f"the survivor of depth {MAX_DEPTH}: {survivor.size()} nodes")


if __name__ == "__main__":
    main()
