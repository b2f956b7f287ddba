"""Functions to call when the program ends, the newest first."""

import _sidewinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_calls: list[tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]] = []


def register(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Callable[..., Any]:
    if not callable(function):
        raise TypeError("the first argument must be callable")
    _calls.append((function, args, keywords))
    return function


def unregister(function: Callable[..., Any], /) -> None:
    _calls[:] = [call for call in _calls if call[0] is not function and call[0] != function]


def _run_exitfuncs() -> None:
    for function, args, keywords in _calls[::-1]:
        try:
            function(*args, **keywords)
        except BaseException as error:
            _sidewinder.report_unraisable(error, "in atexit callback", function)
    _clear()


def _clear() -> None:
    _calls.clear()


def _ncallbacks() -> int:
    return len(_calls)
