# Ints cross 2**62 and 2**63 inside hot loops, in both directions, and come back.
def walk(start, step):
    value = start
    for i in range(1500):
        value += step
        if 998 <= i <= 1000:
            print(value, -value, abs(value), value - step == start + i * step)
    return value


def products(base):
    checksum = 0
    for i in range(1500):
        square = (base + i) * (base + i)
        checksum = (checksum * 31 + square) % 1000000007
    return checksum, square


def shifts():
    checksum = 0
    for i in range(1500):
        shifted = (i - 700) << (i // 20)
        checksum ^= shifted + (shifted >> 3) + (i >> (i // 20))
    return checksum


for limit in (2**62, 2**63):
    print(walk(limit - 1000, 1), walk(1000 - limit, -1), walk(limit + 999, -1))
print(products(2**31 - 1000), products(3037000499 - 1000))
print(shifts())
print([n for n in range(2**62 - 1500, 2**62 + 2) if n % 2**62 < 2])
