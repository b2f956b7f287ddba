import sys


def group():
    return ExceptionGroup("all", [ValueError(1), ExceptionGroup("inner", [TypeError(2), ValueError(3)]), OSError(4)])


def attempt(action):
    try:
        print(repr(action()))
    except BaseException as error:
        print("raised", repr(error))


print(group(), group().message, group().exceptions, ExceptionGroup.__mro__)
print(group().split(ValueError), group().subgroup(lambda e: e.args == (4,)), group().subgroup(KeyError))
attempt(lambda: BaseExceptionGroup("m", (ValueError(),)))
attempt(lambda: BaseExceptionGroup("m", [KeyboardInterrupt()]))
attempt(lambda: ExceptionGroup("m", [KeyboardInterrupt()]))
attempt(lambda: ExceptionGroup("m", []))
attempt(lambda: ExceptionGroup("m", [1]))
attempt(lambda: ExceptionGroup("m", {ValueError()}))
attempt(lambda: group().split(1))


def handle(raised, reaction):
    try:
        raise raised
    except* ValueError as caught:
        print("values", repr(caught), sys.exception() is caught)
        if reaction == "again":
            raise
        if reaction == "new":
            raise KeyError("new")
    except* TypeError, KeyError:
        print("types", repr(sys.exception()))
    else:
        print("never")
    finally:
        print("finally")
    return "handled", sys.exception()


for reaction in "none", "again", "new":
    for raised in group(), ValueError("lone"), OSError("lone"), ExceptionGroup("one", [ValueError()]):
        attempt(lambda: handle(raised, reaction))


def catch_group():
    try:
        raise group()
    except* ExceptionGroup: ...


attempt(catch_group)
count = 0
for i in range(200):
    try:
        raise group()
    except* ValueError as caught:
        count += len(caught.exceptions)
    except* Exception:
        count += 1
print(count)
try:
    compile("for x in y:\n try: a\n except* E: break", "groups", "exec")
except SyntaxError as error:
    print(error.msg, error.lineno, error.offset)


def fail():
    try:
        1 / 0
    except ZeroDivisionError as error:
        wide = ExceptionGroup("wide", [KeyError(n) for n in range(17)])
        raise ExceptionGroup("outer", [error, wide, ValueError("two\nlines"), group().exceptions[1]])


fail()
