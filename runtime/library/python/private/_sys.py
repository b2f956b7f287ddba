"""The functions of `sys` that few programs call."""

import _thread
import sys

from _sidewinder import thread_extensions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

ORIGIN_DEPTH = "coroutine origin depth"


def get_coroutine_origin_tracking_depth() -> int:
    return int(thread_extensions().get(ORIGIN_DEPTH, 0))


def set_coroutine_origin_tracking_depth(depth: int) -> None:
    """`asyncio` sets it in its debug mode. `cr_origin` stays `None`."""
    if depth < 0:
        raise ValueError("depth must be >= 0")
    thread_extensions()[ORIGIN_DEPTH] = depth


def addaudithook(hook: object) -> None:
    raise NotImplementedError("Sidewinder does not support audit hooks")


def _current_frames() -> dict[int, FrameType]:
    if _thread._count():
        raise NotImplementedError("Sidewinder does not support looking at the frames of other threads")
    return {_thread.get_ident(): sys._getframe()}


def _settraceallthreads(function: object, /) -> None:
    _thread._hook_all_threads(function, False)  # type: ignore[attr-defined]


def _setprofileallthreads(function: object, /) -> None:
    _thread._hook_all_threads(function, True)  # type: ignore[attr-defined]


def _clear_internal_caches() -> None:
    """A major collection empties them."""
    import gc

    gc.collect()


_clear_type_cache = _clear_internal_caches
