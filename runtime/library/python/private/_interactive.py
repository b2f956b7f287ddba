"""`exit`, `help` and their kin."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def leave(code: object = None) -> None:
    raise SystemExit(code)


quit = leave


def show_help(*args: Any, **keywords: Any) -> None:
    import pydoc

    pydoc.help(*args, **keywords)


def show_copyright() -> None:
    print(sys.copyright)


def show_credits() -> None:
    print("The standard library is the work of the Python Software Foundation and of CPython's contributors.")


show_license = show_copyright


def find_debugger() -> Any:
    """What `PYTHONBREAKPOINT` names, or `None`."""
    import importlib
    import os

    choice = "" if sys.flags.ignore_environment else os.environ.get("PYTHONBREAKPOINT", "")
    if choice == "0":
        return None
    module, dot, name = (choice or "pdb.set_trace").rpartition(".")
    try:
        return getattr(importlib.import_module(module if dot else "builtins"), name)
    except ImportError, AttributeError, ValueError:
        import warnings

        warnings.warn(f'Ignoring unimportable $PYTHONBREAKPOINT: "{choice}"', RuntimeWarning, stacklevel=1)
        return None
