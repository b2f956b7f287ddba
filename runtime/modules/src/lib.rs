//! The modules of the standard library that are written in Rust. All but `sys` are made when first imported.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod abc;
mod fibers;
mod gc;
mod hooks;
mod jit;
mod marshal;
mod math;
mod namespace;
mod runtime;
mod sys;
mod weakref;

use sidewinder_builtins::system::register_modules;
use sidewinder_core::prelude::*;
pub use sys::{Settings, begin_finalizing};

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx, settings: Settings) {
    sys::initialize(cx, settings);
    register_modules(
        cx,
        definitions![abc::initialize, gc::initialize, marshal::initialize, math::initialize, runtime::initialize],
    );
    register_modules(cx, definitions![fibers::initialize, jit::initialize, weakref::initialize]);
}
