import gc
import sys
from _weakref import ref

log = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


class Phoenix(Noisy):
    def __del__(self):
        global risen
        risen = self
        super().__del__()


def settle():
    gc.collect()
    print(sorted(log))
    log.clear()


def make():
    cycle = Noisy("cycle")
    cycle.other = [cycle, Noisy("inner")]
    Phoenix("phoenix")
    Noisy.__new__(Noisy).name = "uninitialized"


make()
settle()
print(risen.name)
del risen
settle()

watched = Noisy("watched")
plain, calling = ref(watched), ref(watched, lambda dead: log.append(f"callback {dead()}"))
print(plain() is watched, plain is ref(watched), plain == calling, hash(plain) == hash(watched), plain.__callback__)
del watched
settle()
print(plain(), plain == calling, plain == plain, calling.__callback__)
for refused in 1, "a", [], type("Slotted", (), {"__slots__": ()})():
    try:
        ref(refused)
    except TypeError as error:
        print(error)


def guarded(name):
    try:
        yield from range(3)
    finally:
        log.append(name)


def abandon():
    next(guarded("abandoned"))


abandon()
settle()


class Source:
    def items(self):
        try:
            for item in guarded("inner"):
                yield item
        finally:
            log.append("outer")


def leave(how):
    for item in Source().items():
        if how == "return":
            return log.copy()
        if how == "raise":
            raise KeyError(item)
        break
    return log.copy()


for how in "break", "return", "raise":
    try:
        print(leave(how), log)
    except KeyError:
        print("raised", log, sys.exception().__context__)
    log.clear()
for _ in range(200):
    leave("break")
print(len(log))
log.clear()

shared = guarded("shared")
for item in (lambda: shared)():
    break
print(log, list(shared), log)


log.clear()
old = Noisy("old")
gc.collect()
young = Noisy("young")
young.held = old
del old, young
gc.collect()
print("one collection finds both", log)


for is_old in False, True:
    called, target = [], Noisy("watched")
    references = [ref(target, lambda _, number=number: called.append(number)) for number in range(5)]
    references[3] = ref(target)
    if is_old:
        gc.collect()
    del target
    gc.collect()
    print("the newest callback first", called)

    called, targets = [], [Noisy(number) for number in range(4)]
    references = [ref(targets[number % 4], lambda _, number=number: called.append(number)) for number in range(8)]
    if is_old:
        gc.collect()
    while targets:
        del targets[0]
    gc.collect()
    print("target by target", called)


class Last:
    def __del__(self):
        print("at exit", len(log))


last = Last()
