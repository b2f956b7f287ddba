# A new global hides a builtin that compiled code has folded, until it is deleted.
def shadow():
    global len, abs
    len = lambda items: 100
    abs = float


def reveal():
    global len, abs
    del len, abs


def run(items):
    total = 0
    for i in range(2400):
        if i == 800:
            shadow()
        if i == 1600:
            reveal()
        total += len(items) + abs(-i)
        if i % 400 in (0, 399):
            print(i, total)


def count(n):
    total = 0
    for i in range(n):
        total += i
    return total


run([1, 2, 3])
print(count(1500))
range = lambda n: [n, n]
print(count(1500))
del range
print(count(1500))
