"""What `importlib` needs before it can import `warnings`. That module finds the rest missing, and uses its own."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def warn(message: Any, category: Any = None, stacklevel: int = 1, source: Any = None) -> None:
    import warnings

    warnings.warn(message, category, stacklevel + 1, source)
