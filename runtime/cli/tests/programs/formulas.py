"""One compiled expression, evaluated with new globals each time."""

import sys
import types


def attempt(text, *spaces):
    code = compile(text, "<formula>", "eval")
    for _ in range(2):
        try:
            print(eval(code, *(dict(space) if type(space) is dict else space for space in spaces)))
        except Exception as error:
            print(type(error).__name__, error)


class Upper(dict):
    def __missing__(self, key):
        if key == "len":
            raise KeyError(key)
        return key.upper()


def callers_view():
    frame = sys._getframe(1)
    return frame.f_globals["x"], frame.f_locals["x"], "len" in frame.f_builtins, frame.f_code.co_filename


formula = compile("x * 2 + len(y)", "<formula>", "eval")
print(sum(eval(formula, {"x": n, "y": "ab"}) for n in range(400)))
print(sum(eval(formula, {"x": 1, "y": "a"}, {"x": n}) for n in range(400)))
attempt("len(x)", {"x": "a", "__builtins__": {}})
attempt("len(x)", {"x": "a", "__builtins__": {"len": str.upper}})
attempt("len(x)", {"x": "a", "__builtins__": types.MappingProxyType({"len": ord})})
attempt("len(x)", {"x": "a", "__builtins__": sys.modules["builtins"]})
attempt("len(word)", {}, Upper())
attempt("missing", {})
attempt("(globals()['x'], locals()['x'], eval('x'), dir())", {"x": 1}, {"x": 2})
attempt("view()", {"x": 1, "view": callers_view}, {"x": 2})
attempt("view()", {"x": 1, "view": callers_view, "__builtins__": {}})
attempt("type('Made', (), {}).__module__", {"__name__": "elsewhere"})
attempt("(globals().update(x=5), x)", {"x": 1})
attempt("((y := x), y, globals()['y'])", {"x": 3})
attempt("(lambda: x)()", {"x": 4})

recursive = compile("n and eval(code, {'n': n - 1, 'code': code}) + n", "<formula>", "eval")
print(eval(recursive, {"n": 5, "code": recursive}))
try:
    eval(formula, {"x": None, "y": ""})
except TypeError as error:
    frame = error.__traceback__.tb_next.tb_frame
    print(frame.f_globals["x"], frame.f_locals["y"] == "", frame.f_code is formula)
