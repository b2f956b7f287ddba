import sys


def attempt(action, *args):
    try:
        print(action(*args))
    except Exception as error:
        print(type(error).__name__, error)


x = 10
print(eval("x + 1"), eval(" x", {"x": 2}), eval("x + y", None, {"y": 5}), eval(b"[x for _ in 'a']"))
shared, own = {}, {}
exec("a = 1\nglobal b\nb = 2\ndef f(): return b\ndel a\nc = f()\nfrom math import *", shared, own)
print(sorted(shared), list(own)[:2], "sqrt" in own)
code = compile("total = sum(n * k for n in range(200))", "<sum>", "exec")
for k in range(3):
    space = {"k": k}
    exec(code, space)
    print(space["total"], code.co_filename)


class Recording(dict):
    def __missing__(self, key):
        return key.upper()


print(eval("hello + world", {}, Recording()))
for arguments in [("1 +",), (1,), ("x", []), ("x", {}, 1), ("x", {})]:
    attempt(eval, *arguments)
attempt(exec, "x", 1)
attempt(compile, "x", "f", "wrong")


def function(a, b=2):
    c = lambda: a
    exec("b = 99")
    print(sorted(locals()), dir(), eval("a + b"), locals() is locals(), vars()["b"])
    frame = sys._getframe()
    frame.f_locals["a"], frame.f_locals["b"], frame.f_locals["extra"] = 5, 6, 7
    print(a, b, c(), locals()["extra"], frame.f_back.f_code.co_name, frame.f_lineno - frame.f_code.co_firstlineno)
    attempt(frame.f_locals.pop, "a")
    return frame


ended = function(1)
print(ended.f_locals["b"], ended.f_globals is globals(), locals() is globals())


class Body:
    first = 1
    locals()["second"] = first + 1
    print(second, eval("first"))


def poke(i):
    if i == 250:
        sys._getframe(1).f_locals["total"] = -1000


def hot():
    total = 0
    for i in range(300):
        poke(i)
        total += 1
    return total


print(hot())
attempt(sys._getframe, 50)
