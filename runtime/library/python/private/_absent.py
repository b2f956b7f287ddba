"""The modules of CPython that are left out, and why an import of one fails."""

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ABSENT = {
    **dict.fromkeys(["_ssl", "_hashlib"], "OpenSSL"),
    **dict.fromkeys(["tkinter", "_tkinter", "turtle", "idlelib"], "Tk"),
    **dict.fromkeys(["curses", "_curses", "readline"], "curses and readline"),
    **dict.fromkeys(["venv", "ensurepip"], "virtual environments"),
    **dict.fromkeys(["cProfile", "_lsprof", "_tracemalloc"], "CPython's profilers"),
    **dict.fromkeys(["_dbm", "_gdbm"], "dbm libraries"),
    "_sqlite3": "SQLite",
    "syslog": "the system log",
    "_remote_debugging": "looking into other processes",
    "_zstd": "Zstandard",
    "_interpreters": "subinterpreters",
    "_symtable": "CPython's symbol tables",
}


def why(name: str, folders: Any) -> str:
    """What to add to "No module named"."""
    if name in ABSENT:
        return f": Sidewinder does not support {ABSENT[name]}"
    start = name.rpartition(".")[2] + "."
    for folder in sys.path if folders is None else folders:
        try:
            files = posix.listdir(folder or ".")
        except OSError, TypeError, ValueError:
            continue
        for file in files:
            if isinstance(file, str) and file.startswith(start) and file.endswith(".so"):
                return f": Sidewinder does not support C extensions, such as {folder}/{file}"
    return ""
