//! `posix`, which `os` is built on.

mod attributes;
mod children;
mod descriptors;
mod directories;
mod forking;
mod identity;
mod machine;
mod names;
mod process;
mod programs;
mod scheduling;
mod status;
mod terminals;
mod transfers;

pub(crate) use descriptors::close_between;
pub(crate) use forking::{split, split_without_hooks};
pub(crate) use programs::{c_strings, pointers};
use sidewinder_calls::libc_constants;
use sidewinder_core::prelude::*;

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    O_RDONLY O_WRONLY O_RDWR O_APPEND O_CREAT O_EXCL O_TRUNC O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_NDELAY O_NOCTTY
    O_SYNC O_DSYNC O_RSYNC O_ASYNC O_DIRECT O_NOATIME O_PATH O_TMPFILE O_ACCMODE F_OK R_OK W_OK X_OK SEEK_DATA SEEK_HOLE
    O_LARGEFILE ST_RDONLY ST_NOSUID ST_NODEV ST_NOEXEC ST_SYNCHRONOUS ST_MANDLOCK ST_NOATIME ST_NODIRATIME ST_RELATIME
    RTLD_LAZY RTLD_NOW RTLD_GLOBAL RTLD_LOCAL RTLD_NODELETE RTLD_NOLOAD RTLD_DEEPBIND GRND_NONBLOCK GRND_RANDOM
};

/// By these, `os` knows which functions take `dir_fd`, a descriptor or `follow_symlinks`.
const FEATURES: &str = "FACCESSAT FCHDIR FCHMOD FCHMODAT FCHOWN FCHOWNAT FDOPENDIR FEXECVE FPATHCONF \
    FSTATAT FSTATVFS FTRUNCATE FUTIMENS LINKAT LSTAT MKDIRAT MKFIFOAT MKNODAT OPENAT READLINKAT \
    RENAMEAT SYMLINKAT UNLINKAT UTIMENSAT";

#[builtin(name = "posix")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    let features: Vec<Value> = FEATURES.split(' ').map(|name| Str::from(format!("HAVE_{name}")).value()).collect();
    module.add(cx, "_have_functions", List::from_slice(&features).value());
    module.add(cx, "error", Type::OSError.class().value());
    module.define(cx, definitions![sidewinder_calls::fspath]);
    module.define(cx, names::FUNCTIONS);
    module.define(cx, forking::FUNCTIONS);
    attributes::install(cx, module);
    children::install(cx, module);
    identity::install(cx, module);
    machine::install(cx, module);
    programs::install(cx, module);
    terminals::install(cx, module);
    transfers::install(cx, module);
    descriptors::install(cx, module);
    directories::install(cx, module);
    process::install(cx, module);
    scheduling::install(cx, module);
    status::install(cx, module);
}
