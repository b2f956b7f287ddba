from _support import attempt


class Manager:
    def __init__(self, name, swallow=False):
        self.name, self.swallow = name, swallow

    def __enter__(self):
        print("enter", self.name)
        if self.name == "broken":
            raise KeyError(self.name)
        return self.name

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind, repr(error), traceback is None)
        return self.swallow


def clauses(error):
    try:
        if error:
            raise error
    except (KeyError, IndexError) as caught:
        return "handled", caught
    except ValueError:
        raise
    else:
        return "else"
    finally:
        print("finally")


def leaving_loops():
    for i in range(4):
        try:
            with Manager(i):
                try:
                    if i == 0:
                        continue
                    if i == 2:
                        break
                finally:
                    print("inner", i)
        finally:
            print("outer", i)
    else:
        print("not reached")
    return i


def value_is_fixed_first():
    value = 1
    try:
        with Manager("returning"):
            return value
    finally:
        value = 2


def finally_raises():
    try:
        return 1
    finally:
        raise ValueError("from finally")


def nested(first, second):
    with first as a, second as b:
        raise ValueError(a + b)
    return "swallowed"


for error in (None, KeyError("k"), ValueError("v"), TypeError, 5):
    attempt(lambda: clauses(error))
attempt(leaving_loops, value_is_fixed_first, finally_raises)
attempt(lambda: nested(Manager("a", True), Manager("b")), lambda: nested(Manager("a"), Manager("b", True)))
attempt(lambda: nested(Manager("a"), Manager("broken")), lambda: nested(Manager("a"), 5))
