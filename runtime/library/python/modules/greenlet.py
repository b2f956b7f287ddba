"""The core of the greenlet package's API: calls that switch to one another, each on a stack of its own.

A fiber can only be resumed, and suspend itself. So the main greenlet of a thread does all the resuming, and another
switches by telling it where to go next.
"""

import _fibers
from _sidewinder import report_unraisable, thread_extensions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The arguments of a switch and its keywords, or the exception to raise there.
    Message = tuple[tuple[Any, ...], dict[str, Any]] | BaseException

__all__ = ["GreenletExit", "error", "getcurrent", "greenlet"]
# The last is there while a switch is under way, and has the greenlets that were found abandoned meanwhile.
_CURRENT, _CONTEXT, _SWITCHING = "greenlet", "context", "greenlets to end"


class error(Exception):
    pass


class GreenletExit(BaseException):
    pass


class greenlet:
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_gr_context",
        "_gr_fiber",
        "_gr_has_started",
        "_gr_is_dead",
        "_gr_main",
        "_gr_parent",
        "_gr_watcher",
    )
    _gr_context: Any
    _gr_fiber: Any
    _gr_has_started: bool
    _gr_is_dead: bool
    _gr_main: greenlet
    _gr_parent: greenlet | None
    _gr_watcher: _Watcher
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
        return self._gr_parent

    @parent.setter
    def parent(self, parent: greenlet) -> None:
        if not isinstance(parent, greenlet):
            raise TypeError(f"a parent must be a greenlet, not {type(parent).__name__}")
        ancestor: greenlet | None = parent
        while ancestor is not None:
            if ancestor is self:
                raise ValueError("cyclic parent chain")
            ancestor = ancestor._gr_parent
        if self._gr_has_started and parent._gr_main is not self._gr_main:
            raise ValueError("parent cannot be on a different thread")
        self._gr_parent, self._gr_main = parent, parent._gr_main

    @property
    def dead(self) -> bool:
        return self._gr_is_dead

    @property
    def gr_context(self) -> Any:
        return thread_extensions().get(_CONTEXT) if self is getcurrent() else self._gr_context

    @gr_context.setter
    def gr_context(self, context: Any) -> None:
        from _contextvars import Context

        if context is not None and not isinstance(context, Context):
            raise TypeError("greenlet context must be a contextvars.Context or None")
        if self is getcurrent():
            thread_extensions()[_CONTEXT] = context
        else:
            self._gr_context = context

    def __bool__(self) -> bool:
        return self._gr_has_started and not self._gr_is_dead

    def switch(self, /, *args: Any, **keywords: Any) -> Any:
        return _switch(self, (args, keywords))

    def throw(self, kind: Any = GreenletExit, value: Any = None, traceback: Any = None, /) -> Any:
        if isinstance(kind, type) and issubclass(kind, BaseException):
            args = () if value is None else value if isinstance(value, tuple) else (value,)
            kind = value if isinstance(value, kind) else kind(*args)
        elif not isinstance(kind, BaseException):
            raise TypeError(f"exceptions must be classes, or instances, not {type(kind).__name__}")
        elif value is not None:
            raise TypeError("instance exception may not have a separate value")
        thrown = kind if traceback is None else kind.with_traceback(traceback)
        return _switch(self, _ending(thrown) if self._gr_is_dead else thrown)

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle 'greenlet.greenlet' object")


class _Watcher:
    """Ends its greenlet once that is dropped. A subclass could override a `__del__` of the greenlet's own."""

    __slots__ = ("watched",)

    def __init__(self, watched: greenlet) -> None:
        self.watched = watched

    def __del__(self) -> None:
        _abandon(self.watched)


def _blank(cls: type[greenlet], parent: greenlet | None) -> greenlet:
    new = object.__new__(cls)
    new._gr_parent, new._gr_main = parent, new if parent is None else parent._gr_main
    new._gr_context, new._gr_fiber, new._gr_has_started, new._gr_is_dead = None, None, parent is None, False
    return new


def getcurrent() -> greenlet:
    current: greenlet | None = thread_extensions().get(_CURRENT)
    if current is None:
        current = thread_extensions()[_CURRENT] = _blank(greenlet, None)
    return current


def _abandon(abandoned: greenlet) -> None:
    current, waiting = getcurrent(), thread_extensions().get(_SWITCHING)
    if waiting is not None:
        waiting.append(abandoned)
    elif abandoned._gr_fiber is not None and abandoned._gr_main is current._gr_main and abandoned is not current:
        abandoned._gr_parent = current
        _switch(abandoned, GreenletExit())


def _arrive() -> None:
    for abandoned in thread_extensions().pop(_SWITCHING, ()):
        try:
            _abandon(abandoned)
        except BaseException as failure:
            report_unraisable(failure, "while ending", abandoned)


def _run(run: Any, args: Any, keywords: Any) -> Any:
    _arrive()
    try:
        return None, run(*args, **keywords)
    finally:
        thread_extensions()[_SWITCHING] = []


def _ending(exception: BaseException) -> Message:
    """What a greenlet that ends with it sends its parent."""
    return ((exception,), {}) if isinstance(exception, GreenletExit) else exception


def _switch(target: greenlet, message: Message) -> Any:
    current = getcurrent()
    if target._gr_main is not current._gr_main:
        raise error("cannot switch to a different thread")
    thread_extensions()[_SWITCHING] = []
    try:
        message = _dispatch(target, message) if current is current._gr_main else _fibers.suspend((target, message))
    finally:
        _arrive()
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
        if not target._gr_has_started and isinstance(message, BaseException):
            target._gr_has_started, target._gr_is_dead, message = True, True, _ending(message)
        if target._gr_is_dead and target._gr_parent is not None:
            target = target._gr_parent
            continue
        extensions[_CURRENT]._gr_context = extensions.get(_CONTEXT)
        extensions[_CURRENT], extensions[_CONTEXT] = target, target._gr_context
        if target is target._gr_main:
            return message
        try:
            outcome = _resume(target, message)
        except BaseException as failure:
            outcome = failure
        if isinstance(outcome, BaseException):
            target._gr_has_started, target._gr_is_dead, target._gr_fiber, message = True, True, None, _ending(outcome)
        elif outcome[0] is None:
            target._gr_is_dead, target._gr_fiber, message = True, None, ((outcome[1],), {})
        else:
            target, message = outcome


def _resume(target: greenlet, message: Any) -> Any:
    """Gives where it switches to and with what, or None and its result, or what it has raised."""
    if target._gr_has_started:
        return _fibers.resume(target._gr_fiber, message)
    run, (args, keywords) = target.run, message
    vars(target).pop("run", None)
    target._gr_fiber, target._gr_has_started = _fibers.create(), True
    target._gr_watcher = _Watcher(target)
    return _fibers.resume(target._gr_fiber, lambda: _run(run, args, keywords))
