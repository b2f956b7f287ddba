//! `posix`, which `os` is built on.

mod descriptors;
mod directories;
mod names;
mod process;
mod status;

use sidewinder_calls::libc_constants;
use sidewinder_core::prelude::*;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    O_RDONLY O_WRONLY O_RDWR O_APPEND O_CREAT O_EXCL O_TRUNC O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_NDELAY O_NOCTTY
    O_SYNC O_DSYNC O_RSYNC O_ASYNC O_DIRECT O_NOATIME O_PATH O_TMPFILE O_ACCMODE F_OK R_OK W_OK X_OK SEEK_DATA SEEK_HOLE
    ST_RDONLY ST_NOSUID
};

/// By these, `os` knows which functions take `dir_fd`, a descriptor or `follow_symlinks`.
const FEATURES: &str = "FACCESSAT FCHDIR FCHMOD FCHMODAT FCHOWN FCHOWNAT FDOPENDIR FSTATAT FSTATVFS FTRUNCATE FUTIMENS LINKAT \
    LSTAT MKDIRAT MKFIFOAT OPENAT READLINKAT RENAMEAT SYMLINKAT UNLINKAT UTIMENSAT";

#[builtin(name = "posix")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    let features: Vec<Value> = FEATURES.split(' ').map(|name| Str::from(format!("HAVE_{name}")).value()).collect();
    module.add(cx, "_have_functions", List::from_slice(&features).value());
    module.add(cx, "error", Type::OSError.class().value());
    module.define(cx, definitions![sidewinder_calls::fspath]);
    module.define(cx, names::FUNCTIONS);
    descriptors::install(cx, module);
    directories::install(cx, module);
    process::install(cx, module);
    status::install(cx, module);
}
