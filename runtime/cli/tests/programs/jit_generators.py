# Generators are resumed, chained, abandoned and thrown into from hot loops.
def numbers(limit):
    n = 0
    while n < limit:
        yield n if n != 1234 else 0.5
        n += 1
    return limit


def delegating(limit):
    result = yield from numbers(limit)
    yield -result


def accumulator():
    total = 0
    while True:
        try:
            total += yield total
        except ValueError:
            total = 0


def short_lived():
    total = 0
    for i in range(1500):
        generator = numbers(i % 3)
        for value in generator:
            total += value + i
            if i == 1100:
                kept = generator
                break
    return total, list(kept)


def driven():
    generator = accumulator()
    next(generator)
    for i in range(1500):
        value = generator.throw(ValueError()) if i % 550 == 549 else generator.send(i)
        if i % 275 == 274:
            print(i, value)


print(sum(x * x for x in delegating(1500) if x % 3))
print(short_lived())
driven()
source, total = numbers(3001), 0
for a, b in zip(source, source):
    total += b - a
print(total, next(source, "exhausted"))
