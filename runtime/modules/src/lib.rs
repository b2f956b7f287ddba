//! The modules of the standard library that are written in Rust. All but `sys` are made when first imported.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod gc;
mod math;
mod sys;
mod time;
mod weakref;

use sidewinder_core::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx, argv: Vec<OsString>, search_path: Vec<PathBuf>) {
    sys::initialize(cx, argv, search_path);
    sidewinder_builtins::system::register_modules(
        cx,
        definitions![gc::initialize, math::initialize, time::initialize, weakref::initialize],
    );
}
