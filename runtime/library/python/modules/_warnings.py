"""What `importlib` needs before it can import `warnings`. That module finds the rest missing, and uses its own."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def warn(message: Any, category: Any = None, stacklevel: int = 1, source: Any = None) -> None:
    import warnings

    warnings.warn(message, category, stacklevel, source)


def _never_awaited(coroutine: Any) -> None:
    """It is found out long after the mistake, so the place given is the coroutine's own."""
    import warnings

    message, code = f"coroutine '{coroutine.__qualname__}' was never awaited", coroutine.cr_code
    warnings.warn_explicit(message, RuntimeWarning, code.co_filename, code.co_firstlineno)


def _syntax_warning(message: str, filename: str, line: int) -> str | None:
    """Gives the message of a SyntaxError if a filter makes it one."""
    import warnings

    try:
        warnings.warn_explicit(message, SyntaxWarning, filename, line)
    except SyntaxWarning:
        return message.replace(" Such sequences will not work in the future.", "")
    return None
