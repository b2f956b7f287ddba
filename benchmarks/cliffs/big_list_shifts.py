"""A long list of young objects used as a queue with pop(0), insert and whole copies."""

import sys


class Order:
    def __init__(self, number, size):
        self.number = number
        self.size = size


def main(scale):
    book = [Order(n, n % 9) for n in range(40000)]
    check = 0
    for tick in range(80000 * scale):
        head = book.pop(0)
        check = (check * 3 + head.number + head.size) % 1000003
        rest = Order(tick, head.size + 1)
        if tick % 5 == 0:
            book.insert(len(book) // 2, rest)
        else:
            book.append(rest)
        if tick % 100 == 0:
            snapshot = book[:]
            check += snapshot[tick % len(snapshot)].size
    print(check, len(book))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
