"""Context variables. A context never changes its dict, but replaces it, so copying a context takes constant time.

`_decimal` finds the running context under `CURRENT`, and reads and replaces its `_values`.
"""

from _sidewinder import thread_extensions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
    from typing import Any

GenericAlias: Any = type(list[int])
CURRENT = "context"


class Missing:
    __slots__ = ()

    def __repr__(self) -> str:
        return "<Token.MISSING>"


MISSING = Missing()


def refuse_subclass(cls: type) -> None:
    raise TypeError(f"type '_contextvars.{cls.__mro__[1].__name__}' is not an acceptable base type")


def current() -> Context:
    extensions = thread_extensions()
    context: Context | None = extensions.get(CURRENT)
    if context is None:
        context = extensions[CURRENT] = Context()
    return context


def checked(key: object) -> ContextVar:
    if type(key) is not ContextVar:
        raise TypeError(f"a ContextVar key was expected, got {key!r}")
    return key


class Context:
    __slots__ = ("__weakref__", "_is_entered", "_values")
    __init_subclass__: Any = classmethod(refuse_subclass)

    def __init__(self, *args: object, **keywords: object) -> None:
        if args or keywords:
            raise TypeError("Context() does not accept any arguments")
        self._values: dict[ContextVar, Any] = {}
        self._is_entered = False

    def run(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        if self._is_entered:
            raise RuntimeError(f"cannot enter context: {self!r} is already entered")
        extensions = thread_extensions()
        outer, extensions[CURRENT], self._is_entered = extensions.get(CURRENT), self, True
        try:
            return function(*args, **keywords)
        finally:
            extensions[CURRENT], self._is_entered = outer, False

    def copy(self) -> Context:
        copy = Context()
        copy._values = self._values
        return copy

    def get(self, key: object, default: Any = None, /) -> Any:
        return self._values.get(checked(key), default)

    def keys(self) -> KeysView[ContextVar]:
        return self._values.keys()

    def values(self) -> ValuesView[Any]:
        return self._values.values()

    def items(self) -> ItemsView[ContextVar, Any]:
        return self._values.items()

    def __getitem__(self, key: object) -> Any:
        return self._values[checked(key)]

    def __contains__(self, key: object) -> bool:
        return checked(key) in self._values

    def __iter__(self) -> Iterator[ContextVar]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return self._values == other._values if type(other) is Context else NotImplemented

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle '_contextvars.Context' object")


class ContextVar:
    __slots__ = ("_default", "_name")
    __class_getitem__: Any = classmethod(GenericAlias)
    __init_subclass__: Any = classmethod(refuse_subclass)

    def __init__(self, name: str, /, *, default: Any = MISSING) -> None:
        if not isinstance(name, str):
            raise TypeError("context variable name must be a str")
        self._name, self._default = name, default

    @property
    def name(self) -> str:
        return self._name

    def get(self, default: Any = MISSING, /) -> Any:
        values = current()._values
        if self in values:
            return values[self]
        if default is MISSING and self._default is MISSING:
            raise LookupError(self)
        return self._default if default is MISSING else default

    def set(self, value: Any, /) -> Token:
        context, token = current(), object.__new__(Token)
        token._context, token._variable, token._is_used = context, self, False
        token._old_value = context._values.get(self, MISSING)
        context._values = {**context._values, self: value}
        return token

    def reset(self, token: Token, /) -> None:
        if type(token) is not Token:
            raise TypeError(f"expected an instance of Token, got {token!r}")
        if token._is_used:
            raise RuntimeError(f"{token!r} has already been used once")
        if token._variable is not self:
            raise ValueError(f"{token!r} was created by a different ContextVar")
        if token._context is not current():
            raise ValueError(f"{token!r} was created in a different Context")
        values = token._context._values = {**token._context._values, self: token._old_value}
        token._is_used = True
        if token._old_value is MISSING:
            del values[self]

    def __repr__(self) -> str:
        default = "" if self._default is MISSING else f" default={self._default!r}"
        return f"<ContextVar name={self._name!r}{default} at {id(self):#x}>"


class Token:
    __slots__ = ("_context", "_is_used", "_old_value", "_variable")
    __class_getitem__: Any = classmethod(GenericAlias)
    __init_subclass__: Any = classmethod(refuse_subclass)
    __hash__ = None  # type: ignore[assignment]
    MISSING = MISSING
    _context: Context
    _is_used: bool
    _old_value: Any
    _variable: ContextVar

    def __init__(self, *args: object, **keywords: object) -> None:
        raise RuntimeError("Tokens can only be created by ContextVars")

    @property
    def var(self) -> ContextVar:
        return self._variable

    @property
    def old_value(self) -> Any:
        return self._old_value

    def __enter__(self) -> Token:
        return self

    def __exit__(self, *details: object) -> None:
        self._variable.reset(self)

    def __repr__(self) -> str:
        return f"<Token{' used' * self._is_used} var={self._variable!r} at {id(self):#x}>"


def copy_context() -> Context:
    return current().copy()
