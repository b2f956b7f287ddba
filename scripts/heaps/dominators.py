"""Dominators, by Lengauer and Tarjan's algorithm with path compression. Invariant: nothing recurses.

A node dominates another if every path from the top to that one passes it. So it retains just what it dominates.
"""

from array import array
from dataclasses import dataclass
from itertools import accumulate

from heaps.dump import TOP, Heap, numbers

NONE = -1


@dataclass
class Dominators:
    # The nodes that the top reaches, each after its dominators.
    order: "array[int]"
    # For each node, the nearest one. NONE for the top, and for what it does not reach.
    immediate: "array[int]"


def filled(length: int, value: int) -> "array[int]":
    return numbers([value]) * length


def search_depth_first(heap: Heap) -> tuple["array[int]", "array[int]", "array[int]"]:
    """The nodes in preorder, each node's rank in that, and for each rank, the rank of the parent."""
    order, ranks, parents = numbers(), filled(len(heap), NONE), numbers()
    pending, finders = numbers([TOP]), filled(len(heap), NONE)
    while pending:
        node = pending.pop()
        if ranks[node] == NONE:
            ranks[node] = rank = len(order)
            order.append(node)
            parents.append(finders[node])
            for referent in heap.referents(node):
                if ranks[referent] == NONE:
                    finders[referent] = rank
                    pending.append(referent)
    return order, ranks, parents


def reverse_edges(heap: Heap, order: "array[int]", ranks: "array[int]") -> tuple["array[int]", "array[int]"]:
    """The referrers of each rank, laid out as the heap's edges are."""
    counts = filled(len(order) + 1, 0)
    for node in order:
        for referent in heap.referents(node):
            counts[ranks[referent]] += 1
    starts = numbers(accumulate(counts))
    referrers = filled(starts[-1], NONE)
    for rank, node in enumerate(order):
        for referent in heap.referents(node):
            starts[ranks[referent]] -= 1
            referrers[starts[ranks[referent]]] = rank
    return starts, referrers


def find_dominators(heap: Heap) -> Dominators:
    order, ranks, parents = search_depth_first(heap)
    starts, referrers = reverse_edges(heap, order, ranks)
    count = len(order)
    semi, best, ancestors = numbers(range(count)), numbers(range(count)), filled(count, NONE)
    # For each rank, a linked list of those whose semidominator it is.
    first_waiting, next_waiting = filled(count, NONE), filled(count, NONE)
    dominators = filled(count, 0)

    def least_on_path(rank: int) -> int:
        """Of the ranks from this up to the root of its tree, but not that, the one with the least semidominator."""
        path, step = [], rank
        while ancestors[step] != NONE and ancestors[ancestors[step]] != NONE:
            path.append(step)
            step = ancestors[step]
        for step in reversed(path):
            above = ancestors[step]
            if semi[best[above]] < semi[best[step]]:
                best[step] = best[above]
            ancestors[step] = ancestors[above]
        return best[rank]

    for rank in range(count - 1, 0, -1):
        for referrer in referrers[starts[rank] : starts[rank + 1]]:
            semi[rank] = min(semi[rank], referrer if referrer < rank else semi[least_on_path(referrer)])
        next_waiting[rank], first_waiting[semi[rank]] = first_waiting[semi[rank]], rank
        ancestors[rank] = parent = parents[rank]
        waiting, first_waiting[parent] = first_waiting[parent], NONE
        while waiting != NONE:
            least = least_on_path(waiting)
            dominators[waiting] = least if semi[least] < semi[waiting] else parent
            waiting = next_waiting[waiting]

    immediate = filled(len(heap), NONE)
    for rank in range(1, count):
        if dominators[rank] != semi[rank]:
            dominators[rank] = dominators[dominators[rank]]
        immediate[order[rank]] = order[dominators[rank]]
    return Dominators(order, immediate)
