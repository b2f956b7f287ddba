"""The core of the greenlet package's API: calls that switch to one another, each on a stack of its own.

A fiber can only be resumed, and suspend itself. So the main greenlet of a thread does all the resuming, and another
switches by telling it where to go next.
"""

import _fibers
from _sidewinder import thread_extensions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The arguments of a switch and its keywords, or the exception to raise there.
    Message = tuple[tuple[Any, ...], dict[str, Any]] | BaseException

__all__ = ["GreenletExit", "error", "getcurrent", "greenlet"]
_CURRENT, _CONTEXT = "greenlet", "context"


class error(Exception):
    pass


class GreenletExit(BaseException):
    pass


class greenlet:
    __slots__ = ("__dict__", "__weakref__", "_context", "_fiber", "_has_started", "_is_dead", "_main", "_parent")
    _context: Any
    _fiber: Any
    _has_started: bool
    _is_dead: bool
    _main: greenlet
    _parent: greenlet | None
    run: Any

    def __new__(cls, *args: Any, **keywords: Any) -> greenlet:
        return _blank(cls, getcurrent())

    def __init__(self, run: Any = None, parent: greenlet | None = None) -> None:
        if run is not None:
            self.run = run
        if parent is not None:
            self.parent = parent

    @property
    def parent(self) -> greenlet | None:
        return self._parent

    @parent.setter
    def parent(self, parent: greenlet) -> None:
        if not isinstance(parent, greenlet):
            raise TypeError(f"a parent must be a greenlet, not {type(parent).__name__}")
        ancestor: greenlet | None = parent
        while ancestor is not None:
            if ancestor is self:
                raise ValueError("cyclic parent chain")
            ancestor = ancestor._parent
        if self._has_started and parent._main is not self._main:
            raise ValueError("parent cannot be on a different thread")
        self._parent, self._main = parent, parent._main

    @property
    def dead(self) -> bool:
        return self._is_dead

    @property
    def gr_context(self) -> Any:
        return thread_extensions().get(_CONTEXT) if self is getcurrent() else self._context

    @gr_context.setter
    def gr_context(self, context: Any) -> None:
        if self is getcurrent():
            thread_extensions()[_CONTEXT] = context
        else:
            self._context = context

    def __bool__(self) -> bool:
        return self._has_started and not self._is_dead

    def switch(self, /, *args: Any, **keywords: Any) -> Any:
        return _switch(self, (args, keywords))

    def throw(self, kind: Any = GreenletExit, value: Any = None, traceback: Any = None, /) -> Any:
        if isinstance(kind, type) and issubclass(kind, BaseException):
            args = () if value is None else value if isinstance(value, tuple) else (value,)
            kind = value if isinstance(value, kind) else kind(*args)
        elif not isinstance(kind, BaseException):
            raise TypeError(f"exceptions must be classes, or instances, not {type(kind).__name__}")
        thrown = kind if traceback is None else kind.with_traceback(traceback)
        return _switch(self, _ending(thrown) if self._is_dead else thrown)

    def __del__(self) -> None:
        current = getcurrent()
        if self._fiber is not None and self._main is current._main and self is not current:
            self._parent = current
            self.throw()

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle 'greenlet.greenlet' object")


def _blank(cls: type[greenlet], parent: greenlet | None) -> greenlet:
    new = object.__new__(cls)
    new._parent, new._main = parent, new if parent is None else parent._main
    new._context, new._fiber, new._has_started, new._is_dead = None, None, parent is None, False
    return new


def getcurrent() -> greenlet:
    current: greenlet | None = thread_extensions().get(_CURRENT)
    if current is None:
        current = thread_extensions()[_CURRENT] = _blank(greenlet, None)
    return current


def _ending(exception: BaseException) -> Message:
    """What a greenlet that ends with it sends its parent."""
    return ((exception,), {}) if isinstance(exception, GreenletExit) else exception


def _switch(target: greenlet, message: Message) -> Any:
    current = getcurrent()
    if target._main is not current._main:
        raise error("cannot switch to a different thread")
    if current is current._main:
        message = _dispatch(target, message)
    else:
        message = _fibers.suspend((target, message))
    if isinstance(message, BaseException):
        context = message.__context__
        try:
            raise message
        finally:
            message.__context__ = context
    args, keywords = message
    if keywords:
        return (args, keywords) if args else keywords
    return args[0] if len(args) == 1 else args


def _dispatch(target: greenlet, message: Message) -> Message:
    """Runs greenlets until one switches to the main one."""
    extensions = thread_extensions()
    while True:
        if not target._has_started and isinstance(message, BaseException):
            target._has_started, target._is_dead, message = True, True, _ending(message)
        if target._is_dead and target._parent is not None:
            target = target._parent
            continue
        extensions[_CURRENT]._context = extensions.get(_CONTEXT)
        extensions[_CURRENT], extensions[_CONTEXT] = target, target._context
        if target is target._main:
            return message
        try:
            outcome = _resume(target, message)
        except BaseException as failure:
            outcome = failure
        if isinstance(outcome, BaseException):
            target._has_started, target._is_dead, target._fiber, message = True, True, None, _ending(outcome)
        elif outcome[0] is None:
            target._is_dead, target._fiber, message = True, None, ((outcome[1],), {})
        else:
            target, message = outcome


def _resume(target: greenlet, message: Any) -> Any:
    """Gives where it switches to and with what, or None and its result, or what it has raised."""
    if target._has_started:
        return _fibers.resume(target._fiber, message)
    run, (args, keywords) = target.run, message
    vars(target).pop("run", None)
    target._fiber, target._has_started = _fibers.create(), True
    return _fibers.resume(target._fiber, lambda: (None, run(*args, **keywords)))
