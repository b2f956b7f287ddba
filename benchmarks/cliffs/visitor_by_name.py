"""A visitor that finds its method by the name of each node's class, over a real syntax tree."""

import ast
import sys

SOURCE = """
def merge(left, right, *, key=lambda item: item):
    out, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        try:
            if key(left[i]) <= key(right[j]) or not right:
                out.append(left[i]); i += 1
            else:
                out += [right[j]]; j = -~j
        except (TypeError, KeyError) as error:
            raise ValueError({"at": i, "why": error.args[0:1]})
    return out + [x for x in left[i:] if x is not None] + list(right[j:])
"""


class Census(ast.NodeVisitor):
    def __init__(self):
        self.names, self.calls = {}, 0

    def visit_Name(self, node):
        self.names[node.id] = self.names.get(node.id, 0) + 1

    def visit_Call(self, node):
        self.calls += len(node.args)
        self.generic_visit(node)

    def visit_Constant(self, node):
        self.calls += node.value is None


def main(scale):
    tree, census = ast.parse(SOURCE * 20), Census()
    for _ in range(350 * scale):
        census.visit(tree)
    print(census.calls, sorted(census.names.items()))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
