# Objects that usually die in their iteration escape on a rare path, with identity and cycles intact.
class Pair:
    def __init__(self, value):
        self.value = value
        self.other = None


def run():
    kept = []
    for i in range(2500):
        first, second = Pair(i), Pair(i * 0.5)
        first.other, second.other = second, first
        shared = [first, i]
        bundle = (shared, shared, second)
        first.value += 1
        if i % 613 == 612:
            kept.append(bundle)
        second.value -= 1
        shared[1] = -i
    return kept


def carried():
    current = Pair(0)
    for i in range(2000):
        previous, current = current, Pair(current.value + i)
        current.other = current
        if i == 1777:
            saved = previous
    return saved.value, saved.other is saved, current.value, current.other is current, previous.value


for left, right, second in run():
    first = left[0]
    print(left is right, first.other is second, second.other is first, first.value, second.value, left[1])
print(carried())
