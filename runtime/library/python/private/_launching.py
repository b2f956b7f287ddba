"""The steps that only some ways of starting a program take."""

import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CACHE_HEADER_SIZE = 16


def customize() -> None:
    """As in CPython, the program runs even if this fails."""
    try:
        __import__("sitecustomize")
    except Exception as error:
        print(f"Error in sitecustomize:\n{type(error).__name__}: {error}", file=sys.stderr)


def run_compiled(namespace: dict[str, Any], path: str) -> None:
    from importlib._bootstrap_external import MAGIC_NUMBER, SourcelessFileLoader

    loader = SourcelessFileLoader("__main__", path)
    data = loader.get_data(path)
    if not data.startswith(MAGIC_NUMBER):
        raise RuntimeError("Bad magic number in .pyc file")
    namespace.update(__file__=path, __cached__=None, __loader__=loader)
    exec(marshal.loads(data[CACHE_HEADER_SIZE:]), namespace)
