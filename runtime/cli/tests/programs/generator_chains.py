"""A chain of `yield from` is resumed at its innermost link, and builtins take a generator's items as they come."""

import sys

from _support import attempt


def callers():
    frame, names = sys._getframe(1), []
    while frame:
        names.append(frame.f_code.co_name)
        frame = frame.f_back
    return names


def inner():
    yield callers()
    yield callers(), [link.gi_running for link in chain]
    try:
        next(chain[0])
    except ValueError as error:
        yield str(error)
    try:
        yield "sent", (yield "waiting")
    except KeyError:
        yield "caught", sys.exception()
    return "result"


def link(delegate):
    try:
        raise OSError("handled above")
    except OSError:
        got = yield from delegate
    yield "got", got
    return got + "!"


chain = [inner()]
for _ in range(3):
    chain.insert(0, link(chain[0]))
print(*[next(chain[0]) for _ in range(4)], chain[0].send(7), chain[0].throw(KeyError(1)), sep="\n")
print([one.gi_yieldfrom is other for one, other in zip(chain, chain[1:])], list(chain[0]))


def count(n):
    yield from range(n)
    yield repr(sys.exception())
    raise IndexError(n)


# The middle of a chain is also resumed from outside.
middle = link(link(count(6)))
top = link(middle)
print(next(top), next(top), next(middle), next(top), next(middle), next(top), next(top))
try:
    next(top)
except IndexError as error:
    entry, names = error.__traceback__, []
    while entry:
        names.append(entry.tb_frame.f_code.co_name)
        entry = entry.tb_next
    print(names, repr(error.__context__))


def walk(depth):
    if depth:
        yield from walk(depth - 1)
        yield depth
        yield from walk(depth - 1)


print(sum(walk(9)), max(walk(7)), len(list(walk(6))), sorted(set(walk(5))))


def noisy(items):
    try:
        for item in items:
            yield item
    finally:
        print("finished")


rest = noisy([0, 0, 3, 4, 0, 5])
print(any(rest), rest.gi_suspended, all(rest), list(rest))


class Loud:
    def __radd__(self, total):
        print(source.gi_running, callers(), next(source))
        return total


source = noisy([1, Loud(), "taken", 2.5, 2**70])
print(sum(source))
source = noisy([1, [], 2])
attempt(lambda: set(source), lambda: list(source), lambda: min(x for x in ()), lambda: max(x for x in (1, "a")))
attempt(lambda: sum(1 // x for x in range(300, -1, -1)), lambda: list(next(iter(())) for _ in "a"))


def consume(n):
    odd = [1, 2.5, 2**70, True][n % 4] if n > 350 else 1
    return (
        sum(i * odd for i in range(n % 5)),
        any(i * odd > 2 for i in range(n % 4)),
        all(i and odd for i in range(n % 2, n % 3)),
        len(set((i, odd) if n > 380 else i for i in range(n % 7))),
        tuple(odd for i in range(n % 3)),
        list(i for i in range(n % 2)),
        "-".join(str(i) for i in range(n % 3)),
    )


print(sorted({repr(consume(n)) for n in range(400)})[::29])


def catching_at(level, depth, chain):
    try:
        if depth:
            chain.append(catching_at(level, depth - 1, chain))
            yield from chain[-1]
        yield depth
    except KeyError:
        if depth != level:
            raise
        yield "caught"
    yield -depth


# What a throw has learned of a chain is no longer true once part of that has ended.
for level in range(6):
    chain = []
    outermost = catching_at(level, 5, chain)
    print(next(outermost), outermost.throw(KeyError), [next(link, "ended") for link in chain[::2]], list(outermost))
