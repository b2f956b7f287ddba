"""`weakref.proxy`: an object that hands every operation to what a weak reference leads to."""

import operator
from _weakref import getweakrefs, ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

BINARY = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()
OTHERS = "lt le eq ne gt ge neg pos abs invert index getitem setitem delitem contains".split()
BUILTINS: dict[str, Any] = {
    "getattribute": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "str": str,
    "bytes": bytes,
    "bool": bool,
    "int": int,
    "float": float,
    "len": len,
    "iter": iter,
    "next": next,
    "reversed": reversed,
    "divmod": divmod,
}


class Link(ref):  # type: ignore[type-arg]
    """A proxy's own reference, by which an existing proxy is found."""

    __slots__ = ("is_shared", "proxy")
    is_shared: bool
    proxy: Any


def unwrap(value: Any) -> Any:
    if type(value) is not ProxyType and type(value) is not CallableProxyType:
        return value
    target = object.__getattribute__(value, "_link")()
    if target is None:
        raise ReferenceError("weakly-referenced object no longer exists")
    return target


def forwarding(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, /, *args, **keywords: operation(unwrap(self), *args, **keywords)


def combining(operation: Callable[..., Any], is_reflected: bool) -> Callable[..., Any]:
    if is_reflected:
        return lambda self, other: operation(unwrap(other), unwrap(self))
    return lambda self, other: operation(unwrap(self), unwrap(other))


def describe(self: Any) -> str:
    target = object.__getattribute__(self, "_link")()
    state = "dead" if target is None else f"to '{type(target).__name__}' at {id(target):#x}"
    return f"<weakproxy at {id(self):#x}; {state}>"


def members() -> dict[str, Any]:
    table = {f"__{name}__": forwarding(getattr(operator, f"__{name}__")) for name in OTHERS}
    table |= {f"__{name}__": forwarding(function) for name, function in BUILTINS.items()}
    for name in BINARY:
        table[f"__{name}__"] = combining(getattr(operator, f"__{name}__"), False)
        table[f"__r{name}__"] = combining(getattr(operator, f"__{name}__"), True)
        table[f"__i{name}__"] = combining(getattr(operator, f"__i{name}__"), False)
    table |= {f"__{name}__": combining(getattr(operator, name), False) for name in ("eq", "ne")}
    return {**table, "__repr__": describe, "__hash__": None, "__slots__": ("_link",), "__module__": "weakref"}


ProxyType = type("ProxyType", (), members())
CallableProxyType = type("CallableProxyType", (), {**members(), "__call__": forwarding(operator.call)})


def proxy(target: Any, callback: Callable[[Any], Any] | None = None, /) -> Any:
    if callback is None:
        for link in getweakrefs(target):
            if type(link) is Link and link.is_shared:
                return link.proxy
    made: Any = object.__new__(CallableProxyType if callable(target) else ProxyType)
    link = Link(target, None if callback is None else lambda _: callback(made))
    link.proxy, link.is_shared = made, callback is None
    object.__setattr__(made, "_link", link)
    return made


def proxy_class(name: str) -> type:
    """The `__getattr__` of `_weakref`, which `importlib` needs before this module could run."""
    if name not in ("ProxyType", "CallableProxyType"):
        raise AttributeError(f"module '_weakref' has no attribute {name!r}")
    return ProxyType if name == "ProxyType" else CallableProxyType
