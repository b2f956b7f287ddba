"""What `object` tells `copy` and `pickle` about an instance whose class says nothing itself."""

import copyreg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HEAP_TYPE = 1 << 9
SLOT_SIZE = 8


def reduce(self: object) -> Any:
    return copyreg._reduce_ex(self, 0)  # type: ignore[attr-defined]


def reduce_ex(self: object, protocol: int) -> Any:
    if type(self).__reduce__ is not object.__reduce__:
        return self.__reduce__()
    if protocol < 2:
        return copyreg._reduce_ex(self, protocol)  # type: ignore[attr-defined]
    cls = type(self)
    args, keywords = constructor_arguments(self)
    maker_args: tuple[Any, ...]
    if keywords:
        maker, maker_args = copyreg.__newobj_ex__, (cls, args, keywords)  # type: ignore[attr-defined]
    else:
        maker, maker_args = copyreg.__newobj__, (cls, *(args or ()))  # type: ignore[attr-defined]
    if cls.__getstate__ is object.__getstate__ and args is None and not isinstance(self, (list, dict)):
        if has_native_state(cls):
            raise TypeError(f"cannot pickle '{native_name(cls)}' object")
    return (
        maker,
        maker_args,
        self.__getstate__(),
        iter(self) if isinstance(self, list) else None,
        iter(self.items()) if isinstance(self, dict) else None,
    )


def has_native_state(cls: type) -> bool:
    while cls.__flags__ & HEAP_TYPE and cls.__base__:
        cls = cls.__base__
    return cls is not object


def native_name(cls: type) -> str:
    is_plain = cls.__flags__ & HEAP_TYPE or cls.__module__ == "builtins"
    return cls.__name__ if is_plain else f"{cls.__module__}.{cls.__name__}"


def constructor_arguments(self: Any) -> tuple[tuple[Any, ...] | None, dict[str, Any] | None]:
    if hasattr(type(self), "__getnewargs_ex__"):
        both = self.__getnewargs_ex__()
        if not isinstance(both, tuple):
            raise TypeError(f"__getnewargs_ex__ should return a tuple, not '{type(both).__name__}'")
        if len(both) != 2:
            raise ValueError(f"__getnewargs_ex__ should return a tuple of len 2, not {len(both)}")
        for part, place, kind in zip(both, ("first", "second"), (tuple, dict), strict=True):
            if not isinstance(part, kind):
                raise TypeError(
                    f"{place} item of the tuple returned by __getnewargs_ex__ must be a {kind.__name__}, "
                    f"not '{type(part).__name__}'"
                )
        return both[0], both[1]
    if hasattr(type(self), "__getnewargs__"):
        args = self.__getnewargs__()
        if not isinstance(args, tuple):
            raise TypeError(f"__getnewargs__ should return a tuple, not '{type(args).__name__}'")
        return args, None
    return None, None


def state_of(self: object) -> Any:
    state = getattr(self, "__dict__", None) or None
    names = copyreg._slotnames(type(self))  # type: ignore[attr-defined]
    slots = {name: getattr(self, name) for name in names if hasattr(self, name)}
    return (state, slots) if slots else state
