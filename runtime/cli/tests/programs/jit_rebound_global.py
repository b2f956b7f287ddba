# Compiled code sees a global that is rebound, retyped or deleted while it runs.
SCALE = 2
ticks = 0


def step(i):
    return i * SCALE


def negated(i):
    return -i


def rebind(value):
    global SCALE
    SCALE = value


def run():
    global step, ticks
    total = 0
    for i in range(3000):
        if i == 700:
            rebind(5)
        elif i == 1400:
            rebind(0.5)
        elif i == 2000:
            globals()["SCALE"] = 7
        elif i == 2600:
            step = negated
        total += step(i)
        ticks += 1
        if i % 100 == 0:
            print(i, total, ticks)


def until_deleted():
    global SCALE
    total = 0
    try:
        for i in range(1500):
            if i == 1200:
                del SCALE
            total += SCALE
    except NameError as error:
        print(i, total, error)


run()
until_deleted()
total = 0
for n in range(1500):
    total += step(n) + ticks
print(n, total)
