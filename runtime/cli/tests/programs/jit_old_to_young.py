# Each kind of long-lived container is the only holder of fresh objects.
class Node:
    def __init__(self, value):
        self.value = value
        self.next = None


def make_cell():
    held = None

    def swap(value):
        nonlocal held
        previous, held = held, value
        return previous

    return swap


def keeper():
    held = [0]
    while True:
        held = [(yield held[0])]


def run():
    head = tail = Node(0)
    slots, table, swap, generator = [None] * 700, {}, make_cell(), keeper()
    swap((0,))
    next(generator)
    total = 0
    for i in range(1500):
        garbage = [i] * 400
        slots[i * 37 % 700] = (i, i * 1e200)
        table[i % 13] = [str(i)]
        tail.next = Node(2**64 + i)
        tail = tail.next
        Node.latest = [i]
        total += swap((i,))[0] + generator.send(i) + garbage[-1]
    print(total, Node.latest, table, slots[::99], sum([slot[0] for slot in slots]))
    total = 0
    while head is not None:
        total += head.value
        head = head.next
    print(total)


run()
