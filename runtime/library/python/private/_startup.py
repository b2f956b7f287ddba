"""Finishes `sys` and sets up `importlib`, when a program first needs either."""

import _imp
import sys

import _sidewinder
from _sidewinder import constant_structure, library_code, library_has, library_root, library_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

LIBRARY = library_root + "lib"
# Those in `_sys.py`.
FUNCTIONS = """
    get_coroutine_origin_tracking_depth set_coroutine_origin_tracking_depth addaudithook _current_frames
    _clear_type_cache _clear_internal_caches _settraceallthreads _setprofileallthreads
""".split()
# CPython has frozen or loaded these by the time that a program starts, so none of the program's files can replace them.
PROTECTED = frozenset(
    "_collections_abc _sitebuiltins abc codecs encodings genericpath importlib io ntpath os posixpath runpy site stat"
    " zipimport".split()
)
Module = type(sys)
bootstrap: Any = None
external: Any = None


class LibraryLoader:
    """Loads one file of the embedded library. `path` is what its `__file__` will be."""

    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, path

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        code = library_code(self.path.removeprefix(library_root), self.path, module.__dict__)
        bootstrap._call_with_frames_removed(exec, code, module.__dict__)

    def get_code(self, name: str) -> Any:
        return library_code(self.path.removeprefix(library_root), self.path, {})

    def get_source(self, name: str) -> str | None:
        return library_source(self.path.removeprefix(library_root))

    def get_data(self, path: str) -> bytes:
        source = library_source(path.removeprefix(library_root))
        if source is None:
            raise FileNotFoundError(2, "No such file or directory", path)
        return source.encode()

    def get_filename(self, name: str | None = None) -> str:
        return self.path

    def is_package(self, name: str) -> bool:
        return self.path.endswith("/__init__.py")


class LibraryFinder:
    """Stands for one folder of the embedded library, as an entry of `sys.path` or of a package's `__path__`."""

    def __init__(self, path: str) -> None:
        if path != LIBRARY and not path.startswith(LIBRARY + "/"):
            raise ImportError("not in the embedded library", path=path)
        self.path = path

    def find_spec(self, name: str, target: Any = None) -> Any:
        base = f"{self.path}/{name.rpartition('.')[2]}"
        for path, folders in (base + ".py", None), (base + "/__init__.py", [base]):
            if library_has(path.removeprefix(library_root)):
                spec = bootstrap.ModuleSpec(name, LibraryLoader(name, path), origin=path)
                spec.submodule_search_locations = folders
                spec.has_location = True
                return spec
        return None

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        folder = self.path.removeprefix(library_root) + "/"
        for path in _sidewinder.library_paths():
            name, _, rest = path.removeprefix(folder).partition("/")
            if path.startswith(folder) and name != "__init__.py" and rest in ("", "__init__.py"):
                yield prefix + name.removesuffix(".py"), bool(rest)


class ProtectedFinder:
    """Comes before `sys.path` is searched."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        return LibraryFinder(LIBRARY).find_spec(name) if name in PROTECTED else None


class LastFinder:
    """The library's entry of `sys.path` is no real folder, so a program that tidies the list may drop it."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        return LibraryFinder(LIBRARY).find_spec(name) if path is None and "." not in name else None


def zipimporter(path: str) -> Any:
    """The last hook, so that `zipimport` is loaded only for a path that is inside a file."""
    archive = path
    while archive and not external._path_isfile(archive) and not external._path_isdir(archive):
        archive = archive.rpartition("/")[0]
    if not external._path_isfile(archive):
        raise ImportError("not a Zip file", path=path)
    import zipimport

    return zipimport.zipimporter(path)


def late_attributes() -> dict[str, Any]:
    asked, extra_options = sys.__dict__.pop("_options")
    extras = {
        name: value if equals else True for name, equals, value in (text.partition("=") for text in extra_options)
    }
    version_fields = "major minor micro releaselevel serial"
    version = constant_structure("sys.version_info", version_fields, (3, 14, 0, "final", 0))
    own_version = (*map(int, _sidewinder.version.split(".")), "final", 0)
    flags = {
        **{name: asked.count(name) for name in "debug inspect interactive optimize dont_write_bytecode".split()},
        **{name: asked.count(name) for name in "no_user_site no_site ignore_environment verbose".split()},
        **{name: asked.count(name) for name in ("bytes_warning", "quiet")},
        "hash_randomization": int("fixed_hashes" not in asked),
        "isolated": asked.count("isolated"),
        "dev_mode": "dev_mode" in asked,
        "utf8_mode": 1,
        "warn_default_encoding": int("warn_default_encoding" in asked),
        "safe_path": "safe_path" in asked,
        "int_max_str_digits": sys.get_int_max_str_digits(),
    }
    hidden_flags = {"gil": None, "thread_inherit_context": 0, "context_aware_warnings": 0}
    flag_fields = " ".join([*flags, "|", *hidden_flags])
    prefix = library_root.rsplit("/", 2)[0].removesuffix("/bin")
    return {
        **dict.fromkeys(["prefix", "exec_prefix", "base_prefix", "base_exec_prefix"], prefix),
        "_base_executable": sys.executable,
        "_framework": "",
        "_git": ("Sidewinder", "", ""),
        "_home": None,
        "_stdlib_dir": LIBRARY,
        "_xoptions": extras,
        "abiflags": "",
        "api_version": 1013,
        "builtin_module_names": _sidewinder.builtin_names(),
        "copyright": "Sidewinder is under the MIT or Apache-2.0 license, and its library under the PSF License.",
        "dont_write_bytecode": "dont_write_bytecode" in asked,
        "flags": constant_structure("sys.flags", flag_fields, (*flags.values(), *hidden_flags.values())),
        "float_info": constant_structure(
            "sys.float_info",
            "max max_exp max_10_exp min min_exp min_10_exp dig mant_dig epsilon radix rounds",
            (1.7976931348623157e308, 1024, 308, 2.2250738585072014e-308, -1021, -307, 15, 53, 2.0**-52, 2, 1),
        ),
        "float_repr_style": "short",
        "hash_info": constant_structure(
            "sys.hash_info",
            "width modulus inf nan imag algorithm hash_bits seed_bits cutoff",
            (64, 2**61 - 1, 314159, 0, 1000003, "foldhash", 64, 64, 0),
        ),
        "hexversion": 0x030E00F0,
        "implementation": _sidewinder.SimpleNamespace(
            name="sidewinder",
            cache_tag="sidewinder-" + _sidewinder.version.replace(".", ""),
            version=constant_structure("sys.version_info", version_fields, own_version),
            hexversion=int.from_bytes(bytes([*own_version[:3], 0xF0])),  # type: ignore[list-item]
            _multiarch="x86_64-linux-gnu",
            supports_isolated_interpreters=False,
        ),
        "int_info": constant_structure(
            "sys.int_info",
            "bits_per_digit sizeof_digit default_max_str_digits str_digits_check_threshold",
            (64, 8, 4300, 640),
        ),
        "meta_path": [],
        "path_hooks": [],
        "path_importer_cache": {},
        "platlibdir": "lib",
        "pycache_prefix": extras.get("pycache_prefix") or None,
        "thread_info": constant_structure("sys.thread_info", "name lock version", ("pthread", "mutex+cond", None)),
        "version_info": version,
    }


def rare_attribute(name: str) -> Any:
    """The `__getattr__` of `sys` from here on."""
    if name in FUNCTIONS:
        return sys.__dict__.setdefault(name, getattr(_sidewinder.private_module("_sys"), name))
    if name == "monitoring":
        return sys.__dict__.setdefault(name, _sidewinder.private_module("_monitoring").make_module())
    if name != "stdlib_module_names":
        raise AttributeError(f"module 'sys' has no attribute {name!r}")
    written = (name for name, _ in LibraryFinder(LIBRARY).iter_modules())
    absent = _sidewinder.private_module("_absent").ABSENT
    return sys.__dict__.setdefault(name, frozenset([*written, *sys.builtin_module_names, *absent]))


def complete() -> Any:
    """Returns `importlib._bootstrap`."""
    global bootstrap, external
    if bootstrap is not None:
        return bootstrap
    sys.__dict__["__getattr__"] = rare_attribute
    for name, value in late_attributes().items():
        sys.__dict__.setdefault(name, value)
    bootstrap = Module("_frozen_importlib")
    exec(_imp.get_frozen_object("_frozen_importlib"), bootstrap.__dict__)
    bootstrap.__origname__ = "importlib._bootstrap"
    sys.modules["_frozen_importlib"] = bootstrap
    bootstrap._install(sys, _imp)
    bootstrap._install_external_importers()
    external = sys.modules["_frozen_importlib_external"]
    sys.path_hooks[:] = [LibraryFinder, *sys.path_hooks, zipimporter]
    sys.meta_path[-1:] = [ProtectedFinder, external.PathFinder, LastFinder]
    main = sys.modules.get("__main__")
    if main is not None and getattr(main, "__loader__", None) is None:
        path = getattr(main, "__file__", None)
        main.__loader__ = external.SourceFileLoader("__main__", path) if path else bootstrap.BuiltinImporter
    return bootstrap
