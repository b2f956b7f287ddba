# More references than there are registers stay live across allocations and calls.
class Box:
    def __init__(self, value):
        self.value = value


def churn(i):
    return len([i] * 200) + len(str(i))


def run():
    a, b, c, d, e, f, g, h = [Box(n) for n in range(8)]
    j, k, m, n, o, p, q, r = [[n] for n in range(8)]
    number, fraction, text = 0, 0.5, ""
    for i in range(2000):
        a, b, c, d, e, f, g, h = b, c, d, e, f, g, h, Box(a.value + r[0] % 7)
        j, k, m, n, o, p, q, r = k, m, n, o, p, q, r, [j[0] + i]
        text = text[-5:] + str(i % 10)
        number += churn(i) + a.value - d.value + m[0]
        fraction += 0.25
        if i % 397 == 0:
            print(a.value, b.value, c.value, d.value, e.value, f.value, g.value, h.value)
            print(j, k, m, n, o, p, q, r, number, fraction, text)
    return number


print(run())
