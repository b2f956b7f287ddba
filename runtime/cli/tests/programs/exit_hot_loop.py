def ratio(a, b):
    return a // b


def step(i):
    return ratio(i, 1800 - i) + 1


def run():
    total = 0
    for i in range(3000):
        total += step(i)
        if i % 600 == 0:
            print(i, total)


run()
