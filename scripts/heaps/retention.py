"""What each object and each type retains. Invariant: no total counts a byte twice."""

import heapq
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass

from heaps.dominators import NONE, filled, find_dominators
from heaps.dump import TOP, Heap, numbers

# An object that retains this share of what its dominator does is the same finding.
SAME_FINDING = 0.9


@dataclass
class TypeTotal:
    count: int = 0
    own: int = 0
    retained: int = 0


@dataclass
class Chain:
    """Objects of which each dominates the next, and which all retain much the same."""

    # The innermost that retains nearly all that the first does, and is the first of its type.
    subject: int
    length: int


class Retention:
    def __init__(self, heap: Heap) -> None:
        dominators = find_dominators(heap)
        self.heap, self.order, self.dominator = heap, dominators.order, dominators.immediate
        self.retained = numbers(heap.sizes)
        # Of each node, the one that it dominates immediately and that retains the most.
        self.heir = filled(len(heap), NONE)
        for node in reversed(self.order[1:]):
            above = self.dominator[node]
            self.retained[above] += self.retained[node]
            if self.heir[above] == NONE or self.retained[node] > self.retained[self.heir[above]]:
                self.heir[above] = node

    def largest(self, count: int) -> list[Chain]:
        firsts = (node for node in self.order if node not in self.heap.roots and not self.continues_chain(node))
        chains = map(self.chain_from, heapq.nlargest(count, firsts, key=self.retained.__getitem__))
        return sorted(chains, key=lambda chain: -self.retained[chain.subject])

    def continues_chain(self, node: int) -> bool:
        """Links of one type continue it whatever they retain, or a linked list would end in many short findings."""
        above = self.dominator[node]
        if above in self.heap.roots or self.heir[above] != node:
            return False
        is_link = self.heap.types[node] == self.heap.types[above] and 2 * self.retained[node] >= self.retained[above]
        return is_link or self.retained[node] >= SAME_FINDING * self.retained[above]

    def chain_from(self, first: int) -> Chain:
        chain, node, types = Chain(first, 1), first, {self.heap.types[first]}
        while (node := self.heir[node]) != NONE and self.continues_chain(node):
            chain.length += 1
            if self.retained[node] >= SAME_FINDING * self.retained[first] and self.heap.types[node] not in types:
                chain.subject = node
                types.add(self.heap.types[node])
        return chain

    def by_type(self) -> dict[str, TypeTotal]:
        """A type retains what its instances do, leaving out those that another of them dominates."""
        first_child, next_sibling = filled(len(self.heap), NONE), filled(len(self.heap), NONE)
        for node in self.order[1:]:
            next_sibling[node], first_child[self.dominator[node]] = first_child[self.dominator[node]], node
        totals, enclosing, node = defaultdict[str, TypeTotal](TypeTotal), Counter[str](), TOP
        while node != NONE:
            child = first_child[node]
            is_entering = child != NONE
            if is_entering:
                first_child[node], node = next_sibling[child], child
            name = self.heap.types[node]
            if node not in self.heap.roots:
                enclosing[name] += 1 if is_entering else -1
                if is_entering:
                    total = totals[name]
                    total.count += 1
                    total.own += self.heap.sizes[node]
                    total.retained += self.retained[node] if enclosing[name] == 1 else 0
            if not is_entering:
                node = self.dominator[node]
        return totals


def shortest_paths(heap: Heap) -> "array[int]":
    """For each node, the one before it on a shortest path from the top."""
    before, queue = filled(len(heap), NONE), numbers([TOP])
    for node in queue:
        for referent in heap.referents(node):
            if before[referent] == NONE:
                before[referent] = node
                queue.append(referent)
    return before
