//! The few changes to CPython's library. Invariant: each matches exactly once, so a new version cannot drop one silently.

/// A file, some of its text, and what replaces that.
const PATCHES: &[(&str, &str, &str)] = &[
    // Our own name.
    ("lib/site.py", "return 'RustPython'", "return 'Sidewinder'"),
    ("lib/site.py", "/lib/rustpython{", "/lib/sidewinder{"),
    ("lib/sysconfig/__init__.py", "return 'RustPython'", "return 'Sidewinder'"),
    ("lib/platform.py", "if \"RustPython\" in sys_version", "if \"Sidewinder\" in sys_version"),
    ("lib/platform.py", "name = \"RustPython\"", "name = \"Sidewinder\""),
    // There is no OpenSSL.
    ("lib/hashlib.py", "from _hashlib import pbkdf2_hmac", "from _pbkdf2 import pbkdf2_hmac"),
    // A module that is absent for a reason says why.
    (
        "lib/importlib/_bootstrap.py",
        "raise ModuleNotFoundError(f'{_ERR_MSG_PREFIX}{name!r}', name=name)",
        "raise ModuleNotFoundError(f'{_ERR_MSG_PREFIX}{name!r}{_imp._sidewinder.private_module(\"_absent\").why(name, path)}', name=name)",
    ),
    // A cache whose body is damaged, or is another version's, counts as stale.
    (
        "lib/importlib/_bootstrap_external.py",
        "bytes_data = memoryview(data)[16:]\n",
        "bytes_data = memoryview(data)[16:]; _imp.check_cached_code(bytes_data)\n",
    ),
    // A function's `__globals__` is computed here.
    ("lib/types.py", "type(FunctionType.__globals__)", "type(type('C', (), {'__slots__': 'member'}).member)"),
    // Code never changes.
    ("lib/importlib/_bootstrap_external.py", "_imp._fix_co_filename(code,", "code = _imp._fix_co_filename(code,"),
    // `co_code` is not CPython's, so names of attributes cannot be told from those of globals.
    (
        "lib/inspect.py",
        "global_names = set()\n    for instruction in dis.get_instructions(code):",
        "global_names = set(code.co_names)\n    for instruction in ():",
    ),
    // The links of an `OrderedDict` are weak only for the sake of reference counts.
    ("lib/collections/__init__.py", "from _weakref import proxy as _proxy", "_proxy = lambda link: link"),
    // A weak reference is cleared before the finalizers run, so a dropped `GzipFile` could not finish its file. With a
    // strong one they are a cycle, in which its buffer must not close first.
    ("lib/gzip.py", "weakref.ref(gzip_file)\n\n", "lambda: gzip_file\n    def __del__(self): pass\n"),
    ("lib/gzip.py", "io.BufferedWriter(_Write", "_WriteBuffer(_Write"),
    (
        "lib/gzip.py",
        "\n\nclass _WriteBufferStream(",
        "class _WriteBuffer(io.BufferedWriter):\n    def __del__(self): pass\nclass _WriteBufferStream(",
    ),
    // A child forgets the loop when it is forked, so no system call need tell.
    ("lib/asyncio/events.py", "running_loop is not None and pid == os.getpid()", "running_loop is not None"),
    // What is unsupported fails when it is used, and not at import.
    ("lib/ctypes/util.py", "        @_dl_phdr_callback\n", "\n"),
    ("lib/asyncio/tools.py", "from _remote_debugging import RemoteUnwinder, FrameInfo", ""),
    (
        "lib/asyncio/tools.py",
        "unwinder = RemoteUnwinder(",
        "import _remote_debugging; unwinder = _remote_debugging.RemoteUnwinder(",
    ),
];

/// What RustPython has added to its copy: a file, the text that an addition starts with, and the text that it ends with.
const ADDITIONS: &[(&str, &str, &str)] = &[
    ("lib/json/decoder.py", "    # RUSTPYTHON SPECIFIC", "return cls(msg, doc, pos)\n\n"),
    ("lib/unittest/__init__.py", "# XXX: RUSTPYTHON\n# This is very useful", "return test_item\n"),
    ("lib/_compat_pickle.py", "# NOTE: RUSTPYTHON exceptions", "(\"JitError\",)\n\n"),
];

fn position(path: &str, source: &str, text: &str) -> usize {
    match source.match_indices(text).collect::<Vec<_>>()[..] {
        [(start, _)] => start,
        _ => panic!("{path} does not have exactly one {text:?}"),
    }
}

pub fn apply(path: &str, mut source: String) -> String {
    for (_, old, new) in PATCHES.iter().filter(|patch| patch.0 == path) {
        let start = position(path, &source, old);
        source.replace_range(start..start + old.len(), new);
    }
    for (_, first, last) in ADDITIONS.iter().filter(|addition| addition.0 == path) {
        source.replace_range(position(path, &source, first)..position(path, &source, last) + last.len(), "");
    }
    source
}
