"""What `importlib` needs from the interpreter. Only `importlib` is frozen, and there are no extension modules."""

import _thread
import marshal

import _sidewinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FROZEN = {"_frozen_importlib": "importlib._bootstrap", "_frozen_importlib_external": "importlib._bootstrap_external"}
# Its last two bytes are a line end, as in CPython's.
pyc_magic_number_token = 0x0A0D0000 | _sidewinder.bytecode_version & 0xFFFF
check_hash_based_pycs = "default"
BUILTIN_NAMES = frozenset(_sidewinder.builtin_names())
import_lock: Any = _thread.RLock()
acquire_lock, release_lock, lock_held = import_lock.acquire, import_lock.release, import_lock.locked


def is_builtin(name: str, /) -> int:
    return -(name in BUILTIN_NAMES)


def create_builtin(spec: Any, /) -> Any:
    return _sidewinder.make_builtin(spec.name)


def exec_builtin(module: Any, /) -> int:
    """`create_builtin` has filled it in already."""
    return 0


def is_frozen(name: str, /) -> bool:
    return name in FROZEN


def _frozen_module_names() -> list[str]:
    return list(FROZEN)


def find_frozen(name: str, /, *, withdata: bool = False) -> tuple[None, bool, str] | None:
    return (None, False, FROZEN[name]) if name in FROZEN else None


def require_frozen(name: str) -> None:
    if name not in FROZEN:
        raise ImportError(f"No such frozen object named {name!r}", name=name)


def is_frozen_package(name: str, /) -> bool:
    require_frozen(name)
    return False


def get_frozen_object(name: str, data: None = None, /) -> Any:
    require_frozen(name)
    return _sidewinder.library_code(f"lib/{FROZEN[name].replace('.', '/')}.py", f"<frozen {FROZEN[name]}>", {})


def extension_suffixes() -> list[str]:
    """None, so that a package which has a module both ways gets the one in Python."""
    return []


def create_dynamic(spec: Any, file: Any = None, /) -> Any:
    raise ImportError(f"Sidewinder does not support C extensions, such as {spec.origin}", name=spec.name)


def check_cached_code(data: memoryview, /) -> None:
    if not marshal._is_code(data):  # type: ignore[attr-defined]
        raise ImportError("the cached code is damaged, or is another version's")


def _fix_co_filename(code: Any, path: str, /) -> Any:
    """Code never changes, so `importlib` is patched to take the result."""
    return code if code.co_filename == path else _sidewinder.in_file(code, path)


def source_hash(key: int, source: bytes) -> bytes:
    return _sidewinder.hash_bytes(key, source)


def _override_frozen_modules_for_tests(choice: int, /) -> None:
    """It never applies to `importlib`, and nothing else is frozen."""
