# Cells are shared, rebound and created afresh in hot loops.
def counter(step):
    count = 0

    def advance():
        nonlocal count
        count += step
        return count

    def set_step(value):
        nonlocal step
        step = value

    return advance, set_step


def shared():
    advance, set_step = counter(1)
    other, _ = counter(3)
    total = 0
    for i in range(2000):
        if i == 1300:
            set_step(0.5)
        total += advance() - other()
    return total, advance(), other()


def fresh():
    kept, total = [], 0
    for i in range(2000):
        late = lambda: i
        early = lambda i=i: i
        advance, _ = counter(i)
        total += late() + early() + advance()
        if i % 650 == 0:
            kept.append((late, early, advance))
    return total, [[function() for function in group] for group in kept]


def written_by_callee():
    value = total = 0

    def bump():
        nonlocal value
        value += 2

    for i in range(1500):
        total -= value
        bump()
        total += value
    return value, total


print(shared(), fresh(), written_by_callee())
