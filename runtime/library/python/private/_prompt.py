"""The interactive prompt."""

import builtins
import sys

from _sidewinder import library_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The program's files must not replace what the prompt imports, and the program may well have a `code.py` of its own.
search_path, sys.path = sys.path, [library_root + "lib"]
programs_code = sys.modules.pop("code", None)
try:
    import __future__

    import _sitebuiltins
    import ast
    import code
    import linecache
    import os
finally:
    sys.path = search_path
    sys.modules.pop("code", None)
    if programs_code is not None:
        sys.modules["code"] = programs_code

# At a terminal, they need no parentheses.
COMMANDS = ("exit", "quit", "help")


def read_plain_line(prompt: str) -> str:
    """For input that is no terminal. The prompt goes to standard error, as CPython's does."""
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        raise EOFError
    return line.removesuffix("\n")


class Console(code.InteractiveConsole):
    def __init__(self, namespace: dict[str, Any], edit_line: Callable[[str], str] | None) -> None:
        super().__init__(namespace, "<stdin>")
        self.edit_line = edit_line
        self.statement_count = 0
        self.has_paste = False

    def raw_input(self, prompt: str = "") -> str:
        sys.stdout.flush()
        try:
            line = (self.edit_line or read_plain_line)(str(prompt))
        except EOFError:
            line = None
        # Outside the handler, so that what the statement raises has no context.
        if line is None:
            if self.buffer:
                self.write("\n")
                self.runsource("\n".join(self.buffer) + "\n", is_all=True)
            raise EOFError
        self.has_paste = "\n" in line or self.has_paste and bool(self.buffer)
        is_command = self.edit_line and not self.buffer and line in COMMANDS and line not in self.locals
        return line + "()" if is_command else line

    def runsource(self, source: str, filename: str = "<stdin>", symbol: str = "single", is_all: bool = False) -> bool:
        """Says whether the statement needs more lines."""
        # The number keeps the sources apart, and `traceback` leaves it out.
        numbered = f"<stdin-{self.statement_count}>"
        try:
            compiled = self.compile_input(source, numbered, is_all)
        except OverflowError, SyntaxError, ValueError:
            self.showsyntaxerror(filename, source=source)
            return False
        if compiled is None:
            return True
        self.statement_count += 1
        linecache._register_code(compiled, source, filename)  # type: ignore[attr-defined]
        self.runcode(compiled)
        return False

    def compile_input(self, source: str, filename: str, is_all: bool) -> Any:
        """A paste may have several statements, and a blank line in it ends no block."""
        if not self.has_paste and not is_all:
            return self.compile(source, filename, "single")
        if not is_all and self.compile(source, filename, "exec") is None:
            return None
        futures = self.compile.compiler.flags & __future__.annotations.compiler_flag
        return compile(ast.Interactive(ast.parse(source, filename).body), filename, "single", futures)

    def run_startup_file(self) -> None:
        path = None if sys.flags.ignore_environment else os.environ.get("PYTHONSTARTUP")
        if not path:
            return
        try:
            with open(path, "rb") as file:
                compiled = compile(file.read(), path, "exec")
        except OSError as error:
            self.write(f"Could not open PYTHONSTARTUP\n{type(error).__name__}: {error}\n")
        except SyntaxError, ValueError:
            self.showsyntaxerror()
        else:
            self.runcode(compiled)


def interact(namespace: dict[str, Any], edit_line: Callable[[str], str] | None, is_whole_program: bool) -> None:
    described = {name: _sitebuiltins.Quitter(name, "Ctrl-D (i.e. EOF)") for name in ("exit", "quit")}
    vars(builtins).update(described, help=_sitebuiltins._Helper())
    console = Console(namespace, edit_line)
    if is_whole_program:
        if not sys.flags.quiet:
            console.write(f'Python {sys.version} on {sys.platform}\nType "help()" for more information.\n')
        console.run_startup_file()
    console.interact("", "")
