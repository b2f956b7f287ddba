from _support import attempt


def plain(a, b, c=3):
    return a, b, c


def every(a, b=2, /, c=3, *rest, d, e=5, **named):
    return a, b, c, rest, d, e, named


def only(a, /, *, key):
    return a, key


def nothing():
    "Documented."


def remembers(item, seen=[]):
    seen.append(item)
    return seen


def noted(value):
    print("evaluated", value)
    return value


class Thing:
    def method(self, x):
        return x


print(plain(1, 2), plain(1, c=5, b=4), plain(*[1], *(2,)), plain(**{"b": 1}, **{"a": 2}))
print(every(1, d=4), every(1, 2, 3, 4, 5, d=6, z=7, a=8), only(1, key=2))
print(remembers(1), remembers(2), plain(noted(1), c=noted(2), b=noted(3)))
print(plain.__name__, plain.__defaults__, every.__kwdefaults__, nothing.__doc__, Thing.method.__qualname__)
attempt(
    lambda: plain(),
    lambda: plain(1),
    lambda: plain(1, 2, 3, 4),
    lambda: plain(1, 2, a=1),
    lambda: plain(1, 2, unknown=1),
    lambda: plain(*5),
    lambda: plain(**5),
    lambda: plain(**{1: 2}),
    lambda: plain(a=1, **{"a": 2}),
    lambda: every(1),
    lambda: only(a=1, key=2),
    lambda: only(1, 2, key=3),
    lambda: nothing(1),
    lambda: (lambda a, b, c: 0)(),
    lambda: Thing().method(1, 2),
    lambda: Thing(1),
    lambda: Thing()(),
)
