"""Endless recursion through each protocol, and over objects that are nested too deeply, in two threads."""

import ast
import json
import marshal
import pickle
import re
import threading


class Endless:
    def __getattr__(self, name):
        return self.other

    def __eq__(self, other):
        return [self] == [other]

    def __hash__(self):
        return hash((self,))

    def __repr__(self):
        return f"{[self]}"

    def __lt__(self, other):
        return sorted([self, other])

    def __iter__(self):
        yield from self

    def __reduce_ex__(self, protocol):
        return pickle.dumps([self])

    async def wait(self):
        await self.wait()


def nested(wrap, depth=100_000):
    value = ast.Constant(1, lineno=1, col_offset=0) if wrap is negated else ()
    for _ in range(depth):
        value = wrap(value)
    return value


def negated(operand):
    return ast.UnaryOp(ast.USub(), operand, lineno=1, col_offset=0)


def report(*actions):
    for action in actions:
        try:
            action()
            print("finished", end=" ")
        except (RecursionError, ValueError) as error:
            print(type(error).__name__, end=" ")
    print()


def run_all(shown):
    it = Endless()
    report(lambda: it.x, lambda: it == 0, lambda: {it}, lambda: repr(it), lambda: it < it, lambda: list(it))
    report(lambda: pickle.dumps(it), lambda: it.wait().send(None), lambda: eval("eval(s)", {"s": "eval(s)"}))
    report(lambda: json.loads("[" * 500_000), lambda: marshal.loads(b"[\1\0\0\0" * 5000))
    report(lambda: re.compile("(" * 5000), lambda: compile(ast.Expression(tree), "", "eval"))
    for one, other in shown:
        report(lambda: repr(one), lambda: one == other, lambda: pickle.dumps(one))
    report(lambda: json.dumps(pairs[1][0]), lambda: marshal.dumps(pairs[1][0]), lambda: str(error))


tree, error = nested(negated, 30_000), nested(ValueError)
pairs = [(nested(wrap), nested(wrap)) for wrap in (lambda x: (x,), lambda x: [x], lambda x: {0: x})]
run_all(pairs)
thread = threading.Thread(target=run_all, args=[pairs[:1]])
thread.start()
thread.join()
