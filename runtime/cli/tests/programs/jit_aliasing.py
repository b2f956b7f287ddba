# A store through one name is seen through another, when they turn out to be the same place.
class Cell:
    def __init__(self):
        self.value = 0


def fields(pairs):
    total = 0
    for a, b in pairs:
        before = a.value
        b.value = before + 1
        total += a.value - before
    return total


def items(a, b, stride):
    total = 0
    for i in range(1500):
        a[0] = i
        b[i * stride % 4] = -1
        total += a[0] + a[-4]
    return total, a, b


def invariant_until_written(cell, alias):
    total = 0
    for i in range(1500):
        total += cell.value
        if i % 600 == 599:
            setattr(alias, "value", i)
        if i == 1400:
            alias.__dict__["value"] = -5
    return total


x, y = Cell(), Cell()
print(fields([(x, y)] * 1400 + [(x, x)] * 100 + [(y, x), (y, y)] * 50), x.value, y.value)
same = [0] * 4
print(items([0] * 4, [0] * 4, 1), items(same, same, 1), items(same, same, 0))
print(invariant_until_written(x, y), invariant_until_written(x, x))
