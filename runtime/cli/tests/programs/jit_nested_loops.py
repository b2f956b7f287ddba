# Inner loops of varying length, with break, continue, else and return.
def triangle(n):
    total = 0
    for i in range(n):
        for j in range(i):
            if (i + j) % 5 == 0:
                continue
            if j > 50:
                break
            total += i ^ j
        else:
            total -= j if i else 0
    return total, i, j


def short_inner():
    total = 0
    for i in range(1500):
        k = i % 3
        while k:
            total += k * i
            k -= 1
    return total


def search(target):
    for a in range(1, 14):
        for b in range(14, 0, -1):
            for c in range(0, 28, 2):
                if a * 10000 + b * 100 + c == target:
                    return a, b, c


def multiply(a, b):
    return [[sum([row[k] * b[k][j] for k in range(12)]) for j in range(12)] for row in a]


print(triangle(75), short_inner(), search(120306), search(0))
matrix = [[i * j - 7 for j in range(12)] for i in range(12)]
print(multiply(matrix, matrix)[::5])
