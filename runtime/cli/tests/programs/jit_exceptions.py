# Exceptions leave compiled code, inlined calls and builtins, and the loop carries on.
class Rejected(Exception):
    pass


def check(i):
    if i % 450 == 449:
        raise Rejected(i, "rejected")
    return 1000 // (i - 1300)


def guarded(i, counts):
    try:
        return check(i)
    finally:
        counts[0] += 1


def caught_inside():
    total, counts = 0, [0]
    for i in range(2000):
        try:
            total += guarded(i, counts)
        except Rejected as error:
            print(error.args, total, counts)
        except ZeroDivisionError as error:
            print(i, error)
    return total, counts


def runs_off_the_end(items):
    i = total = 0
    try:
        while True:
            total += items[i]
            i += 1
    except IndexError as error:
        return i, total, str(error)


def mostly_raising(table):
    misses = 0
    for i in range(1500):
        try:
            misses -= table[i]
        except KeyError as error:
            misses += error.args[0]
    return misses


def escapes(progress):
    for i in range(3000):
        progress[0] = i
        progress[1] += 7 % (1700 - i)


print(caught_inside())
print(runs_off_the_end(list(range(1600))))
print(mostly_raising({900: 5, 1400: 7}))
progress = [0, 0]
try:
    escapes(progress)
except ArithmeticError as error:
    print(type(error).__name__, progress)
