"""What a loop has dropped is gone after a collection, even on the turn that is being traced."""

import gc
import weakref


class Node:
    def size(self):
        return 1


def survivors(turns):
    count = 0
    for _ in range(turns):
        node = Node()
        reference = weakref.ref(node)
        node.links = {node: node.size()}
        del node
        gc.collect()
        count += reference() is not None
    return count


print(survivors(6))


def failing(**keywords):
    try:
        dict(**keywords)["absent"]
    except KeyError as error:
        return error


node = Node()
reference, error = weakref.ref(node), failing(node=node)
del node
error.__traceback__.tb_frame.clear()
gc.collect()
print(reference())
