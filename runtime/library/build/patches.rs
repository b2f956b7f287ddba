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
        "raise ModuleNotFoundError(f'{_ERR_MSG_PREFIX}{name!r}{_imp.why_absent(name, path)}', name=name)",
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
];

pub fn apply(path: &str, source: String) -> String {
    PATCHES.iter().filter(|patch| patch.0 == path).fold(source, |source, (_, old, new)| {
        assert!(source.matches(old).count() == 1, "{path} does not have exactly one {old:?}");
        source.replace(old, new)
    })
}
