"""The expected output is that of the greenlet package on CPython."""

import contextvars
import gc
import sys

from greenlet import GreenletExit, getcurrent, greenlet

main = getcurrent()


def counter(other):
    total = 0
    for n in range(150):
        total += other().switch(n)
    return total


def doubler(n):
    while True:
        n = first.switch(n * 2)


first, second = greenlet(counter), greenlet(doubler)
print(bool(first), first.switch(lambda: second), first.dead, bool(second), second.parent is main)
print(type(second.throw()).__name__, second.dead, second.switch(1, 2), second.switch(a=1), second.switch())


def handling():
    try:
        raise KeyError("inner")
    except KeyError:
        try:
            main.switch(repr(sys.exception()))
        except ValueError as error:
            print(repr(error.__context__))
            raise


try:
    raise IndexError("outer")
except IndexError:
    child = greenlet(handling)
    print(child.switch(), repr(sys.exception()))
try:
    child.throw(ValueError, "thrown")
except ValueError as error:
    print(error, child.dead)


class Deep(greenlet):
    def run(self, depth):
        return self.parent.switch("bottom") if depth == 0 else self.down(depth)

    def down(self, depth):
        return 1 + Deep.run(self, depth - 1)


deep = Deep()
print(deep.switch(40), deep.switch(0))
unstarted = greenlet(print)
print(isinstance(unstarted.throw(), GreenletExit), unstarted.dead)
try:
    deep.parent = deep
except ValueError as error:
    print(error)

variable = contextvars.ContextVar("variable", default="unset")
variable.set("main")
print(greenlet(lambda: (variable.get(), variable.set("child"))[0]).switch(), variable.get())


class Shy:
    def __repr__(self):
        main.switch()
        return "shy"


showing = [greenlet(lambda: repr([Shy()])) for _ in range(2)]
print([each.switch() for each in showing * 2])


class Finalized(greenlet):
    def __del__(self):
        pass


def suspend():
    try:
        main.switch()
    finally:
        print("unwound")


Finalized(suspend).switch()
gc.collect()
for context in type("Context", (), {})(), contextvars.Context():
    try:
        greenlet().gr_context = context
    except TypeError as error:
        print(error)
