"""The events of sys.settrace and sys.setprofile, and the frames of generators."""

import sys


def show(function, *args, install=sys.settrace):
    events = []

    def hook(frame, event, arg):
        if frame.f_code.co_name != "show":
            detail = arg[0].__name__ if event == "exception" else arg.__name__ if event.startswith("c_") else arg
            line = frame.f_lineno - frame.f_code.co_firstlineno
            events.append(f"{event}:{line}" + ("" if detail is None else f"={detail}"))
        return hook

    install(hook)
    try:
        function(*args)
    except ValueError:
        pass
    install(None)
    print(function.__name__, *events)


def branches(n):
    if n:
        n = 2
    elif n is None:
        pass
    if n > 5:
        n = 3


def loops():
    for i in range(3):
        if i == 0:
            continue
        if i == 2:
            break
    while True:
        i -= 1
        if not i:
            break
    while i < 2:
        i += 1
    return i


def fail():
    raise ValueError


def handlers():
    try:
        fail()
    except KeyError:
        pass
    except ValueError as error:
        n = len(error.args)
    finally:
        n = 2
    try:
        fail()
    finally:
        n += 1


class Manager:
    def __enter__(self):
        return 1

    def __exit__(self, *details):
        return False


def managed():
    with Manager() as one:
        two = one + 1
    return two


def count(n):
    for i in range(n):
        sent = yield i
    return sent


def delegate():
    yield from count(1)
    yield 5


def consume(make, *args):
    total = sum(make(*args))
    return total


def closure(a):
    def inner():
        return a

    b = [a for _ in range(2)]
    return inner() + len(b)


def builtins_called():
    items = []
    items.append(len(items))
    try:
        abs("x")
    except TypeError:
        fail()


for case in [(branches, 0), (branches, 1), (loops,), (handlers,), (managed,), (consume, count, 2), (closure, 1)]:
    show(*case)
show(builtins_called, install=sys.setprofile)
show(consume, delegate, install=sys.setprofile)


def set_in_the_middle():
    lines = []

    def local(frame, event, arg):
        lines.append((event, frame.f_lineno - frame.f_code.co_firstlineno))
        frame.f_locals["total"] += 1000

    total = 0
    for i in range(1000):
        if i == 998:
            sys._getframe().f_trace = local
            sys.settrace(lambda *_: None)
        total += 1
    sys.settrace(None)
    return total, lines


print(set_in_the_middle())


def raising_hook(frame, event, arg):
    if event == "line":
        raise KeyError(frame.f_code.co_name)
    return raising_hook


sys.settrace(raising_hook)
try:
    loops()
except KeyError as error:
    print(repr(error), sys.gettrace())


def hot_under_hook():
    calls = 0

    def counter(frame, event, arg):
        nonlocal calls
        calls += event == "call"

    for _ in range(6):
        sys.setprofile(counter)
        for n in range(200):
            closure(n)
        sys.setprofile(None)
        for n in range(200):
            closure(n)
    return calls


print(hot_under_hook())


def own_frames(n):
    while True:
        yield sys._getframe(), n


generator = own_frames(1)
frame = generator.gi_frame
print(frame.f_lineno - frame.f_code.co_firstlineno, dict(frame.f_locals), frame.f_back, frame.f_generator is generator)
agreed = 0
for turn in range(800):
    frame.f_locals["n"] = turn
    seen, n = next(generator)
    agreed += seen is frame and n == turn
print(agreed, frame.f_lineno - frame.f_code.co_firstlineno)
try:
    frame.clear()
except RuntimeError as error:
    print(error)
generator.__name__ = "other"
print(generator.__name__, generator.__qualname__)
generator.close()
print(generator.gi_frame, frame.f_generator)

try:
    handlers()
except ValueError as error:
    inner = error.__traceback__.tb_next.tb_next.tb_frame
    print(inner.f_code.co_name, inner.f_back.f_code.co_name, dict(inner.f_back.f_locals))
    inner.f_back.clear()
    print(dict(inner.f_back.f_locals))


def skipping(steps):
    steps.append(1)
    for item in 2, 3:
        try:
            raise KeyError(item)
        except KeyError:
            steps.append(item)
    steps.append(sys.exception())


def jump(source, target):
    def hook(frame, event, argument):
        first = frame.f_code.co_firstlineno
        if event == "line" and frame.f_lineno - first == source and not jumps:
            jumps.append(target)
            frame.f_lineno = first + target
        return hook

    jumps, steps = [], []
    sys.settrace(hook)
    try:
        skipping(steps)
    except ValueError as error:
        steps.append(error)
    sys.settrace(None)
    return steps


import warnings

warnings.simplefilter("ignore")
print(jump(1, 2), jump(6, 7), jump(7, 1), jump(1, 4), jump(4, 6), sep="\n")
