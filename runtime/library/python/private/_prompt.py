"""The interactive prompt."""

import code
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def read_plain_line(prompt: str) -> str:
    """For input that is no terminal. The prompt goes to standard error, as CPython's does."""
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        raise EOFError
    return line.removesuffix("\n")


class Console(code.InteractiveConsole):
    def __init__(self, namespace: dict[str, Any], read_line: Callable[[str], str]) -> None:
        super().__init__(namespace, "<stdin>")
        self.read_line = read_line
        self.pasted: list[str] = []

    def raw_input(self, prompt: str = "") -> str:
        sys.stdout.flush()
        if not self.pasted:
            self.pasted = self.read_line(str(prompt)).split("\n")
        return self.pasted.pop(0)


def interact(namespace: dict[str, Any], read_line: Callable[[str], str] | None, shows_banner: bool) -> None:
    banner = f'Python {sys.version} on {sys.platform}\nType "help()" for more information.'
    Console(namespace, read_line or read_plain_line).interact(banner * (shows_banner and not sys.flags.quiet), "")
