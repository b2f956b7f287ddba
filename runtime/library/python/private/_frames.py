"""The live view of a function's locals that `frame.f_locals` gives."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MAPPING_FLAG = 1 << 6


class FrameLocalsProxy:
    """Every read takes a new snapshot. A key that names no variable goes among the frame's extra locals."""

    __module__ = "builtins"
    __slots__ = ("_assign", "_extra", "_snapshot")
    __abc_tpflags__ = MAPPING_FLAG

    def __init__(
        self, snapshot: Callable[[], dict[Any, Any]], assign: Callable[..., bool], extra: dict[Any, Any]
    ) -> None:
        self._snapshot, self._assign, self._extra = snapshot, assign, extra

    def __getitem__(self, key: object) -> Any:
        bound = self._snapshot()
        if key not in bound:
            raise KeyError(f"local variable '{key!r}' is not defined")
        return bound[key]

    def __setitem__(self, key: object, value: object) -> None:
        if not self._assign(key, value):
            self._extra[key] = value

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def pop(self, key: object, /, *default: object) -> Any:
        if self._assign(key):
            raise ValueError("cannot remove local variables from FrameLocalsProxy")
        return self._extra.pop(key, *default)

    def setdefault(self, key: object, default: object = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, other: Any, /) -> None:
        for key in other.keys():
            self[key] = other[key]

    def get(self, key: object, default: object = None, /) -> Any:
        return self._snapshot().get(key, default)

    def copy(self) -> dict[Any, Any]:
        return self._snapshot()

    def keys(self) -> list[Any]:
        return list(self._snapshot())

    def values(self) -> list[Any]:
        return list(self._snapshot().values())

    def items(self) -> list[tuple[Any, Any]]:
        return list(self._snapshot().items())

    def __contains__(self, key: object) -> bool:
        return key in self._snapshot()

    def __len__(self) -> int:
        return len(self._snapshot())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())

    def __reversed__(self) -> Iterator[Any]:
        return iter(self.keys()[::-1])

    def __eq__(self, other: object) -> bool:
        return self._snapshot() == other

    def __or__(self, other: Any) -> dict[Any, Any]:
        return {**self._snapshot(), **other}

    def __ior__(self, other: Any) -> FrameLocalsProxy:
        self.update(other)
        return self

    def __ror__(self, other: Any) -> dict[Any, Any]:
        return {**other, **self._snapshot()}

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{k!r}: {'{...}' if v is self else repr(v)}" for k, v in self.items()) + "}"
