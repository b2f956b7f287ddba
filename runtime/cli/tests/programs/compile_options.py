"""The modes, flags and file names of `compile`."""

import builtins
import sys

DONT_IMPLY_DEDENT, ALLOW_INCOMPLETE_INPUT, FUTURE_ANNOTATIONS = 0x200, 0x4000, 0x1000000


def verdict(*arguments):
    try:
        compile(*arguments)
    except (SyntaxError, TypeError, ValueError) as error:
        return error
    return None


def interactive():
    for source in ("1 + 1", "None", "'a'; 'b'", "for i in range(2):\n    i\n", "class A:\n    5\n", "_ + 1"):
        exec(compile(source, "<input>", "single"), {})
    sys.displayhook = lambda value: print("shown", value)
    exec(compile("None", "<input>", "single"))
    sys.displayhook = sys.__displayhook__
    print(builtins._, verdict("a\nb\n", "<input>", "single"))


def prompt_state(source, mode):
    """As `codeop` decides it."""
    flags = DONT_IMPLY_DEDENT | ALLOW_INCOMPLETE_INPUT
    if verdict(source, "<input>", mode, flags) is None:
        return "complete"
    error = verdict(source + "\n", "<input>", mode, flags)
    return "more" if error is None or type(error) is builtins._IncompleteInputError else "wrong"


def incomplete_input():
    sources = (
        "a|a =|a +|(a +|[1,\n2|f(a b|a)|'a|'''a|f'''{a|'a\\|a = \\|a \\ b|if a|if a:|if a: b|if a: b\n"
        "|if a:\n b|if a:\n b\n|if a:\n b\nelse:|if a:\n b\nc|if a:\nb|try:\n a|try:\n a\n|try: a\nb|@a|@a\n"
        "|def f():\n return (|class A:\n\n|match a:|match a:\n case 1:|if a:\n b\n # c|if a:\n b\n "
        "| a|{1:|lambda|def f(a,|if a:\n  b\n c|a\n\n"
    )
    for source in sources.split("|"):
        print(repr(source), *[prompt_state(source, mode) for mode in ("single", "exec", "eval")])


def optimization():
    source = "'m'\ndef f():\n 'd'\n assert 0\nprint(__debug__, globals().get('__doc__'), f.__doc__)\nf()"
    for level in (-1, 0, 1, 2):
        try:
            exec(compile(source, "<input>", "exec", optimize=level), {})
        except AssertionError:
            print("asserted")


def future_flags():
    source = "def f(a: x[1:, lambda p, /, q=1, *, r: ...], b: f'{y!r:>{z}}{{' | 1e999 | 2j): pass\n"
    source += "print(f.__annotations__)"
    code = compile(source, "<input>", "exec", FUTURE_ANNOTATIONS)
    exec(code, {})
    print(hex(code.co_flags))
    heir = "print([compile('', '', 'exec', dont_inherit=it).co_flags for it in (0, 1)])\n"
    heir += "exec('a: b'); print(__annotations__)"
    exec("from __future__ import annotations\n" + heir, {})


class Path:
    def __fspath__(self):
        return "path.py"


def arguments():
    print([compile("", name, "exec").co_filename for name in (b"bytes.py", Path())])
    for given in ((1, "exec"), ("", "other"), ("", "func_type"), ("", "exec", 1), ("", "exec", 0, False, 3)):
        print(repr(verdict("", *given)))


interactive()
incomplete_input()
optimization()
future_flags()
arguments()
