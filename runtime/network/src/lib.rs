//! `_socket` and `select`.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod epoll;
mod select;
mod socket;

use sidewinder_core::prelude::*;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    sidewinder_builtins::system::register_modules(cx, definitions![select::initialize, socket::initialize]);
}
