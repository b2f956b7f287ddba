"""`_ast`, and `compile` to and from its trees."""

import _ast as ast


def dump(node):
    if isinstance(node, list):
        return f"[{', '.join(map(dump, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    place = ":".join(str(getattr(node, name)) for name in node._attributes)
    return f"{type(node).__name__}<{place}>({', '.join(dump(getattr(node, name)) for name in node._fields)})"


def parse(source, mode="exec"):
    return compile(source, "<tree>", mode, ast.PyCF_ONLY_AST)


def placed(node, line=1):
    if isinstance(node, list):
        return [placed(item, line) for item in node]
    if isinstance(node, ast.AST):
        for name, number in zip(node._attributes, (line, 0, line, 1), strict=False):
            setattr(node, name, number)
        for name in node._fields:
            placed(getattr(node, name, None), line)
    return node


def evaluate(node):
    return eval(compile(placed(ast.Expression(node)), "<tree>", "eval"))


def attempt(tree, mode="exec"):
    try:
        compile(tree, "<tree>", mode)
    except RecursionError:
        print("RecursionError")
    except (TypeError, ValueError, SyntaxError) as error:
        print(type(error).__name__, error)


def name(text="x", context=ast.Load):
    return ast.Name(text, context())


def classes():
    print(ast.Name, ast.Name.__mro__, ast.Name._fields, ast.Name.__match_args__, ast.arg._attributes)
    print(ast.Name("x"), ast.Return(), ast.Module(), ast.Set([name("a"), name("b"), name("c")]), parse("a + -b"))
    print(ast.Return.__doc__, list(ast.Call._field_types), ast.Name._field_types["id"])
    print(name().__replace__(id="y"), ast.Return(name()).__reduce__())
    for make in (lambda: ast.Pass(1), lambda: ast.Name("x", id="y"), lambda: name().__replace__(other=1)):
        try:
            make()
        except TypeError as error:
            print(error)
    match parse("f(1)", "eval"):
        case ast.Expression(ast.Call(ast.Name(callee), [ast.Constant(argument)])):
            print(callee, argument)


PROGRAM = """
@(lambda f: f)
def f[T](a, /, b=2, *c: int, d, **e):
    "doc"
    if a: return f"é{a!r:>{b}}" 'x' f'{d = }', sum(i for i in c), u'\\ud800'
    elif b: pass;
match f(1, 3, 4, d=-5):
    case [str(text), 4 | None as n, *_] if n: print(text, n, f.__doc__, t"{n:3}".interpolations)
"""


def round_trip():
    tree = parse(PROGRAM)
    print(dump(tree))
    exec(compile(tree, "<tree>", "exec"), {})
    print(dump(parse("a; b", "single")), dump(parse("(int, *str, **b) -> c[d]", "func_type")))
    print(dump(parse("return await x")))


def constants():
    for value in (-1, -(2**63), 10**30, -0.0, 1 - 2j, "\udc80", b"\xff", (1, (None, ...)), frozenset({1, (2, 3.5)})):
        print(ascii(evaluate(ast.Constant(value))), evaluate(ast.Constant(value)) == value)
    print(evaluate(ast.BinOp(ast.Constant(-2), ast.Pow(), ast.Constant(2))))
    print(evaluate(ast.UnaryOp(ast.USub(), ast.Constant(-(2**63)))))
    print(evaluate(ast.FormattedValue(ast.Constant("a"), ord("r"), ast.Constant(">5"))))


def positions():
    # Scopes must stay apart although every node is at the same place.
    tree = placed(parse("a = [lambda: 1, lambda: 1 / 0]\nprint(a[0]())\na[1]()"), 70_000)
    try:
        exec(compile(tree, "<tree>", "exec"), {})
    except ZeroDivisionError as error:
        innermost = error.__traceback__.tb_next.tb_next
        print(innermost.tb_lineno, innermost.tb_frame.f_code.co_firstlineno)


def invalid_trees():
    nameless = name()
    del nameless.id
    for statement in (
        ast.Expr(nameless),
        ast.Expr(name("None")),
        ast.Expr(name(1)),
        ast.AugAssign(name(context=ast.Store), 1, name()),
        ast.Expr(None),
        ast.Expr(ast.Constant([])),
        ast.Expr(name(context=ast.Store)),
        ast.Expr(ast.BoolOp(ast.And(), [name()])),
        ast.Expr(ast.Compare(name(), [], [])),
        ast.Expr(ast.Dict([name()], [])),
        ast.Expr(ast.List([None])),
        ast.Expr(ast.List((name(),))),
        ast.Expr(ast.ListComp(name(), [])),
        ast.Expr(ast.NamedExpr(ast.Constant(1), name())),
        ast.Expr(ast.Lambda(ast.arguments(defaults=[name()]), name())),
        ast.Assign([ast.Constant(1)], name()),
        ast.Assign([], name()),
        ast.If(name(), []),
        ast.Try([ast.Pass()]),
        ast.Raise(None, name()),
        ast.ImportFrom("a", [ast.alias("b")], -1),
        ast.Match(name(), [ast.match_case(ast.MatchStar(), None, [ast.Pass()])]),
        ast.Match(name(), [ast.match_case(ast.MatchValue(name()), None, [ast.Pass()])]),
        ast.Return(),
        None,
    ):
        attempt(placed(ast.Module([statement])))
    attempt(ast.Module([ast.Pass()]))
    attempt(ast.Module([ast.Pass(lineno=3, col_offset=0, end_lineno=2)]))
    attempt(ast.Module([ast.Pass(lineno=None, col_offset=0)]))
    attempt(parse("x"), "eval")
    cyclic = parse("a + b", "eval")
    cyclic.body.left = cyclic.body.right = cyclic.body
    attempt(cyclic, "eval")


classes()
round_trip()
constants()
positions()
invalid_trees()
