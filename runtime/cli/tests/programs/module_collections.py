from _bisect import bisect_left, insort_right
from _collections import _count_elements, _tuplegetter, defaultdict, deque
from _heapq import heapify, heappop, heappop_max, heappush_max

queue = deque(maxlen=12)
for n in range(40):
    queue.append(n)
    if n % 3 == 0:
        queue.appendleft(queue.popleft() * 2)
    queue.rotate(n)
print(queue, queue[3], queue.pop(), list(reversed(queue)))
queue = deque("abc")
queue.insert(1, queue)
del queue[2]
print(queue, deque([1, 2], 3) * 2, deque([1]) < deque([1, 0]), deque("ab").__reduce__()[1:3])
try:
    for item in queue:
        queue.pop()
except RuntimeError as error:
    print(error)


class Tally(defaultdict):
    pass


tally = Tally(int, z=1)
tally.note = "kept"
for letter in "mississippi":
    tally[letter] += 1
_count_elements(tally, "sz")
print(tally, tally.note, tally | {1: 2}, tally.default_factory)


class Point(tuple):
    y = _tuplegetter(1, "the second")


print([Point((n, -n)).y for n in range(4)], Point.y.__doc__)

heap = [(n * 7 % 10, str(n)) for n in range(10)]
heapify(heap)
print([heappop(heap)[1] for _ in range(10)])
ordered = []
for n in range(10):
    heappush_max(heap, n * 7 % 10)
    insort_right(ordered, n * 7 % 10, key=lambda n: n // 2)
print(heappop_max(heap), heap, ordered, bisect_left("aabbc", "b"))
