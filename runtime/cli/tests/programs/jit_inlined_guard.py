# A guard fails two inlined calls deep, and every frame resumes with its own locals.
def inner(value, i):
    doubled = value * 2
    if i % 701 == 700:
        print("rare", i, doubled)
        return -doubled
    return doubled + 1


def middle(value, i, offset=3):
    before = i + offset
    result = inner(value, i)
    return before * 2 + result - offset


def run(values):
    total = 0
    for i in range(len(values)):
        pending = i * 7
        total = total + (pending - middle(values[i], i))
        if i % 500 == 0:
            print(i, total)
    return total


print(run(list(range(2200))))
print(run([1] * 1200 + [0.25, True, 2**70] + [2] * 400))
