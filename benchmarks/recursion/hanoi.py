"""The towers of Hanoi, with lists for pegs."""


def move(count, source, target, spare):
    if count == 0:
        return 0
    moves = move(count - 1, source, spare, target)
    target.append(source.pop())
    return moves + 1 + move(count - 1, spare, target, source)


DISCS = 24
pegs = list(range(DISCS, 0, -1)), [], []
print(move(DISCS, *pegs), pegs[1][:3])
