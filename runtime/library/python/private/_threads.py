"""The parts of `_thread` that `importlib` does not need."""

import sys
from _weakref import ref

from _sidewinder import thread_extensions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Attributes:
    """What one `_local` has in one thread. Only that thread keeps it alive."""

    __slots__ = ("dict", "watcher")
    dict: dict[str, Any]
    watcher: Any


def enter(local: Any) -> None:
    """Gives `local` its attributes in this thread, running `__init__` unless it is being made."""
    extensions, key = thread_extensions(), id(local)
    mine = extensions.get(key)
    if mine is None or mine.watcher() is not local:
        mine = extensions[key] = Attributes()
        mine.dict, mine.watcher = {}, ref(local, lambda dead: forget(extensions, key, dead))
        args, keywords = object.__getattribute__(local, "_arguments")
        if object.__getattribute__(local, "_is_made"):
            try:
                type(local).__init__(local, *args, **keywords)
            except BaseException:
                del extensions[key]
                raise


def forget(extensions: dict[Any, Any], key: int, dead: Any) -> None:
    if key in extensions and extensions[key].watcher is dead:
        del extensions[key]


def attributes_of(local: Any) -> dict[str, Any]:
    mine = thread_extensions().get(id(local))
    if mine is None or mine.watcher() is not local:
        enter(local)
        mine = thread_extensions()[id(local)]
    return mine.dict  # type: ignore[no-any-return]


def data_descriptor_type(cls: type, name: str) -> type | None:
    for base in cls.__mro__:
        if name in base.__dict__:
            kind = type(base.__dict__[name])
            return kind if hasattr(kind, "__set__") or hasattr(kind, "__delete__") else None
    return None


class _local:
    __module__ = "_thread"
    __slots__ = ("__weakref__", "_arguments", "_is_made")

    def __new__(cls, /, *args: Any, **keywords: Any) -> Any:
        if (args or keywords) and cls.__init__ is object.__init__:
            raise TypeError("Initialization arguments are not supported")
        self = object.__new__(cls)
        object.__setattr__(self, "_arguments", (args, keywords))
        object.__setattr__(self, "_is_made", False)
        enter(self)
        object.__setattr__(self, "_is_made", True)
        return self

    def __getattribute__(self, name: str) -> Any:
        mine = attributes_of(self)
        if name == "__dict__":
            return mine
        if name in mine and (type(self) is _local or not hasattr(data_descriptor_type(type(self), name), "__get__")):
            return mine[name]
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        mine = attributes_of(self)
        if name == "__dict__":
            raise AttributeError(f"'{type(self).__name__}' object attribute '__dict__' is read-only")
        if (type(self) is not _local or name not in mine) and data_descriptor_type(type(self), name):
            object.__setattr__(self, name, value)
        else:
            mine[name] = value

    def __delattr__(self, name: str) -> None:
        if name == "__dict__":
            raise AttributeError(f"'{type(self).__name__}' object attribute '__dict__' is read-only")
        mine = attributes_of(self)
        if name in mine and not data_descriptor_type(type(self), name):
            del mine[name]
        else:
            object.__delattr__(self, name)

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle '_thread._local' object")


def written_in_python(name: str) -> Any:
    if name != "_local":
        raise AttributeError(f"module '_thread' has no attribute {name!r}")
    setattr(sys.modules["_thread"], name, _local)
    return _local
