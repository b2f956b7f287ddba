# A hot loop calls functions whose own loops run zero, few or many times.
def gcd(a, b):
    while b:
        a, b = b, a % b
    return a


def find(items, wanted):
    for index, item in enumerate(items):
        if item == wanted:
            return index
    return -1


def count_down(n):
    steps = 0
    while n > 0:
        n -= 1
        steps += 2
        if steps == 2500:
            raise ValueError(n)
    return steps


def run():
    total = 0
    for i in range(1500):
        held = [i]
        try:
            total += gcd(i, 36) + find((3, 1, 4), i % 6) + count_down(i if i % 450 == 0 else i % 2)
        except ValueError as error:
            print("raised", error, held)
        if i % 250 == 0:
            print(held, total)
    return total


print(run())
