# Lists that grow while a trace has not allocated them, and then escape or are needed at an exit.
kept = []


def digits(n):
    found = []
    found.append(n % 10)
    found.append(n // 10 % 10)
    for shift in (100, 1000, 10000):
        found.append(n // shift % 10)
    found.append(found)
    if n % 701 == 0:
        kept.append(found)
    return found[0] + found[4] + len(found[5])


def run():
    total, window = 0, [0]
    for n in range(3000):
        total += digits(n * 7)
        window = [window[-1], n]
        window.append(n * 0.5)
        if n == 2500:
            print(window)
    return total, window


print(run(), kept)
