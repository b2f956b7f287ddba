import sys

from _support import attempt


class Custom(LookupError):
    def __init__(self, code):
        super().__init__("custom", code)
        self.code = code


def implicit():
    try:
        1 / 0
    except ZeroDivisionError:
        raise Custom(1)


def explicit(cause):
    try:
        {}["key"]
    except KeyError:
        raise ValueError("outer") from cause


def during_finally():
    try:
        raise Custom(2)
    finally:
        [][0]


def reraise():
    raise


def restored():
    try:
        raise KeyError("first")
    except KeyError:
        try:
            raise ValueError("second")
        except ValueError:
            print(repr(sys.exc_info()[1]))
        reraise()


def bad_handler():
    try:
        raise ValueError
    except 5:
        pass


def asserts():
    assert 1 > 2, "message"


causes = [lambda: explicit(Custom(3)), lambda: explicit(None), lambda: explicit(TypeError), lambda: explicit(5)]
for function in [implicit, during_finally, restored, reraise, bad_handler, asserts] + causes:
    try:
        function()
    except Exception as error:
        print(repr(error), repr(error.__cause__), repr(error.__context__), error.__suppress_context__)
print(sys.exc_info(), Custom(4).code, Custom(4).args, Custom(4), KeyError("k"), repr(str(ValueError())))
print(ZeroDivisionError.__mro__, issubclass(SystemExit, Exception), StopIteration(5).value)
attempt(lambda: ValueError(key=1))
