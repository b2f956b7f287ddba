"""Reports of fatal signals and of hangs. Only a running thread can read its frames, so those reports have none."""

import _signal
import _thread
import posix
import sys

import _faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

MOST_FRAMES = 100
_fatal_file: Any = None
_former_handlers: dict[int, Any] = {}
_watchdog: Any = None


def _descriptor(file: Any) -> int:
    if file is None and (file := sys.stderr) is None:
        raise RuntimeError("sys.stderr is None")
    if isinstance(file, int):
        if file < 0:
            raise ValueError("file is not a valid file descriptor")
        return file
    descriptor: int = file.fileno()
    file.flush()
    return descriptor


def _dump(descriptor: int, frame: FrameType | None, all_threads: bool) -> None:
    lines = [f"Current thread {_thread.get_ident():#018x}" if all_threads else "Stack"]
    lines[0] += " (most recent call first):"
    while frame is not None and len(lines) <= MOST_FRAMES:
        lines.append(f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}')
        frame = frame.f_back
    lines += ["  ..."] * (frame is not None)
    posix.write(descriptor, "".join(line + "\n" for line in lines).encode("ascii", "backslashreplace"))


def dump_traceback(file: Any = None, all_threads: bool = True) -> None:
    _dump(_descriptor(file), sys._getframe(), all_threads)


def enable(file: Any = None, all_threads: bool = True, c_stack: bool = True) -> None:
    global _fatal_file
    _faults.report_to(_descriptor(file))
    _fatal_file = sys.stderr if file is None else file


def disable() -> bool:
    global _fatal_file
    was_enabled, _fatal_file = is_enabled(), None
    _faults.report_to(-1)
    return was_enabled


def is_enabled() -> bool:
    return _fatal_file is not None


def register(signum: int, file: Any = None, all_threads: bool = True, chain: bool = False) -> None:
    if signum in (_signal.SIGSEGV, _signal.SIGFPE, _signal.SIGABRT, _signal.SIGBUS, _signal.SIGILL):
        raise RuntimeError(f"signal {signum} cannot be registered, use enable() instead")
    _descriptor(file)

    def handle(number: int, frame: FrameType | None) -> None:
        _dump(_descriptor(file), frame, all_threads)
        if chain and callable(_former_handlers[number]):
            _former_handlers[number](number, frame)

    _former_handlers.setdefault(signum, _signal.signal(signum, handle))


def unregister(signum: int, /) -> bool:
    if signum not in _former_handlers:
        return False
    _signal.signal(signum, _former_handlers.pop(signum))
    return True


def dump_traceback_later(timeout: float, repeat: bool = False, file: Any = None, exit: bool = False) -> None:
    """The report says that the time has passed. It has no frames, which are another thread's."""
    global _watchdog
    if timeout <= 0:
        raise ValueError("timeout must be greater than 0")
    descriptor, (seconds, fraction) = _descriptor(file), divmod(round(timeout * 1e6), 10**6)
    span = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}" + f".{fraction:06}" * bool(fraction)
    cancel_dump_traceback_later()
    _watchdog = cancelled = _thread.allocate_lock()
    cancelled.acquire()

    def watch(file: Any) -> None:
        while not cancelled.acquire(timeout=timeout):
            posix.write(
                descriptor, f"Timeout ({span})!\n  <Sidewinder cannot show the frames of other threads>\n".encode()
            )
            if exit:
                posix._exit(1)
            if not repeat:
                break

    _thread.start_new_thread(watch, (file,))


def cancel_dump_traceback_later() -> None:
    global _watchdog
    if _watchdog is not None:
        _watchdog.release()
        _watchdog = None


def _crash(number: int) -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    _signal.raise_signal(number)


def _sigsegv(release_gil: bool = False, /) -> None:
    _crash(_signal.SIGSEGV)


def _sigabrt() -> None:
    _crash(_signal.SIGABRT)


def _sigfpe() -> None:
    _crash(_signal.SIGFPE)
