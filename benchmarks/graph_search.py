"""Breadth-first search in a maze, and Dijkstra's algorithm on a random graph."""

import heapq
import random
from collections import defaultdict, deque


def flood(walls, size):
    distances, queue = {(0, 0): 0}, deque([(0, 0)])
    while queue:
        x, y = cell = queue.popleft()
        for neighbor in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if 0 <= neighbor[0] < size and 0 <= neighbor[1] < size:
                if neighbor not in walls and neighbor not in distances:
                    distances[neighbor] = distances[cell] + 1
                    queue.append(neighbor)
    return distances


def shortest_paths(edges, source):
    best, heap = {source: 0}, [(0, source)]
    while heap:
        distance, node = heapq.heappop(heap)
        if distance > best[node]:
            continue
        for neighbor, weight in edges[node]:
            candidate = distance + weight
            if neighbor not in best or candidate < best[neighbor]:
                best[neighbor] = candidate
                heapq.heappush(heap, (candidate, neighbor))
    return best


def main():
    dice, size, nodes = random.Random(2), 150, 10_000
    for _ in range(25):
        walls = {(x, y) for x in range(2, size) for y in range(size) if dice.random() < 0.25}
        distances = flood(walls, size)
    print(len(distances), max(distances.values()))
    edges = defaultdict(list)
    for _ in range(nodes * 6):
        edges[int(dice.random() * nodes)].append((int(dice.random() * nodes), int(dice.random() * 100)))
    print(sum(sum(shortest_paths(edges, source).values()) for source in range(40)))


main()
