"""Many short-lived objects that have finalizers or weak references."""

import gc
import sys
import weakref


class Handle:
    closed = 0

    def __del__(self):
        Handle.closed += 1


class Node:
    def __init__(self, parent):
        self.parent = weakref.ref(parent) if parent else None


def main(scale):
    root, registry, check = Node(None), weakref.WeakValueDictionary(), 0
    for n in range(550000 * scale):
        Handle()
        node = registry[n] = Node(root)
        check += Node(node).parent() is node
    gc.collect()
    print(check, Handle.closed, len(registry))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
