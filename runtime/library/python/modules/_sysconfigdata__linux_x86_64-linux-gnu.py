"""How this interpreter was built, for `sysconfig`. No C compiler took part, and there are no extension modules."""

import sys

build_time_vars: dict[str, int | str] = {
    **dict.fromkeys(["ABIFLAGS", "CFLAGS", "CONFIG_ARGS", "EXE", "LDFLAGS", "PY_CFLAGS", "PY_CFLAGS_NODIST"], ""),
    **dict.fromkeys(["Py_DEBUG", "Py_ENABLE_SHARED", "Py_GIL_DISABLED", "WITH_DOC_STRINGS", "WITH_PYMALLOC"], 0),
    **dict.fromkeys(["SIZEOF_LONG", "SIZEOF_SIZE_T", "SIZEOF_TIME_T", "SIZEOF_VOID_P"], 8),
    "BINDIR": sys.executable.rpartition("/")[0],
    "EXT_SUFFIX": f".{sys.implementation.cache_tag}-x86_64-linux-gnu.so",
    "HOST_GNU_TYPE": "x86_64-pc-linux-gnu",
    "LDVERSION": "3.14",
    "MACHDEP": "linux",
    "MULTIARCH": "x86_64-linux-gnu",
    "SOABI": f"{sys.implementation.cache_tag}-x86_64-linux-gnu",
    "TZPATH": "/usr/share/zoneinfo:/usr/lib/zoneinfo:/usr/share/lib/zoneinfo:/etc/zoneinfo",
    "VERSION": "3.14",
}
