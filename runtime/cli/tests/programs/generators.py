from _support import attempt


def echo():
    try:
        received = yield "ready"
        while received != "stop":
            try:
                received = yield [received]
            except KeyError as error:
                received = yield "caught " + str(error)
        return "result"
    finally:
        print("cleanup")


def outer():
    result = yield from echo()
    yield from [result, "tail"]


def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


def leaks_stop():
    yield next(iter([]))


def reenters():
    yield next(running)


def handling():
    try:
        raise KeyError("inside")
    except KeyError:
        yield 1
        raise


for make in (echo, outer):
    g = make()
    attempt(lambda: g.send(1), lambda: next(g), lambda: g.send(1), lambda: g.throw(KeyError("k")))
    attempt(lambda: g.send("stop"), lambda: list(g), lambda: next(g, "done"), lambda: iter(g) is g)
    g = make()
    attempt(g.__next__, g.close, g.close, g.__next__)
    g = make()
    attempt(g.__next__, lambda: g.throw(ValueError("thrown")), lambda: make().throw(ValueError("unstarted")))
g = stubborn()
attempt(g.__next__, g.close, g.__next__, lambda: list(leaks_stop()))
running = reenters()
g = handling()
attempt(running.__next__, g.__next__, lambda: 1 // 0, g.__next__)
