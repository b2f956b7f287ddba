class Pause:
    def __init__(self, value):
        self.value = value

    def __await__(self):
        return (yield self.value)


def drive(awaitable):
    steps, paused = awaitable.__await__(), []
    try:
        while True:
            paused.append(steps.send(len(paused) or None))
    except StopIteration as stop:
        return stop.value, paused


def attempt(action, *args):
    try:
        print(action(*args))
    except BaseException as error:
        print(type(error).__name__, error)


async def add(a, b):
    return a + await Pause(b)


async def summed(n):
    total = 0
    for i in range(n):
        total += await add(i, i)
    return total


print(drive(summed(300))[0], drive(summed(3)))


async def count(n):
    try:
        for i in range(n):
            await Pause("tick")
            received = yield i
            if received:
                print("received", received)
    finally:
        await Pause("cleanup")


async def loops():
    async for i in count(5):
        if i == 1:
            continue
        print(i, end=" ")
    else:
        print("exhausted")
    print([i async for i in count(4) if i], {i: await add(i, 0) for i in range(2)})
    doubled = (2 * i async for i in count(3))
    print(type(doubled).__name__, [i async for i in doubled], type(await Pause(0) for _ in ()).__name__)
    print(sum([i async for i in count(300)]))
    numbers = aiter(count(2))
    print(await anext(numbers), await numbers.asend("hello"), await anext(numbers, "default"))
    numbers = count(9)
    await anext(numbers)
    print(await numbers.aclose(), await anext(numbers, None))
    numbers = count(9)
    await anext(numbers)
    try:
        await numbers.athrow(KeyError("thrown"))
    except KeyError as error:
        print(repr(error), numbers.ag_running, numbers.ag_frame)


drive(loops())


class Manager:
    def __init__(self, name, swallows=False):
        self.name, self.swallows = name, swallows

    async def __aenter__(self):
        await Pause("enter " + self.name)
        return self.name

    async def __aexit__(self, kind, value, traceback):
        await Pause(f"exit {self.name} {value!r}")
        return self.swallows


async def managed():
    async with Manager("a", True) as a, Manager("b") as b:
        raise ValueError(a + b)
    for i in range(2):
        async with Manager("c"):
            if i:
                return "returned"
            continue


print(drive(managed()))


class Plain:
    def __enter__(self): ...
    def __exit__(self, *args): ...


class BadIterator:
    def __aiter__(self):
        return self

    def __anext__(self):
        return 1


async def misuse(which):
    match which:
        case 0:
            await 1
        case 1:
            async with Plain(): ...
        case 2:
            with Manager("m"): ...
        case 3:
            async for _ in []: ...
        case 4:
            async for _ in BadIterator(): ...
        case 5:
            raise StopIteration
        case 6:
            done = add(1, 2)
            await done
            await done
        case 7:
            await anext(stops())
        case 8:
            numbers = stubborn()
            await anext(numbers)
            await numbers.aclose()
        case 9:
            step = anext(i async for i in count(0))
            await anext((i async for i in count(0)), None)
            try:
                await step
            except StopAsyncIteration: ...
            await step


async def stops():
    raise StopAsyncIteration
    yield


async def stubborn():
    try:
        yield
    except GeneratorExit:
        yield


for which in range(10):
    attempt(drive, misuse(which))

running = add(1, 2)
attempt(running.send, 1)
print(running.send(None), running.cr_suspended, running.cr_running, running.cr_code.co_name, repr(running)[:21])
attempt(iter, running)
attempt(running.throw, OSError("in"))
attempt(running.close)
busy = count(1)
first = busy.asend(None)
print(first.send(None), busy.ag_running)
attempt(busy.asend(None).send, None)
attempt(first.send, None)
drive(busy.aclose())
