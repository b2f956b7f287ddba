from _support import attempt


def fields(error, *names):
    return type(error).__name__, str(error), error.args, vars(error), [getattr(error, name) for name in names]


def caught(function):
    try:
        function()
    except Exception as error:
        return error


def delegating():
    class Done:
        def __iter__(self):
            return self

        def __next__(self):
            stop = StopIteration(1)
            stop.value = 2
            raise stop

    yield (yield from Done())


renamed = StopIteration(1)
renamed.args = [2, 3]
attempt(
    lambda: fields(OSError(2, "gone", "a", None, "b"), "errno", "strerror", "filename", "filename2"),
    lambda: fields(OSError("plain"), "errno", "filename"),
    lambda: fields(OSError(17, "there"), "errno"),
    lambda: fields(type("Own", (OSError,), {"__init__": lambda *args: None})(1, 2), "errno"),
    lambda: fields(SystemExit(1, 2), "code"),
    lambda: fields(SystemExit(), "code"),
    lambda: fields(renamed, "value"),
    lambda: fields(KeyError("k")),
    lambda: fields(SyntaxError("bad", ("a/b.py", 3, 4, "text")), "msg", "lineno", "offset", "end_lineno"),
    lambda: fields(ImportError("no", name="m"), "msg", "name", "path"),
    lambda: fields(caught(lambda: (1).missing), "name", "obj"),
    lambda: caught(lambda: 1 / 0).__traceback__.tb_next.tb_lineno,
    lambda: list(delegating()),
    lambda: (ValueError(), ValueError(1), ValueError(1, 2)),
    lambda: ValueError(key=1),
    lambda: setattr(renamed, "__cause__", 1),
    lambda: renamed.with_traceback(1),
    lambda: renamed.add_note(1),
)
