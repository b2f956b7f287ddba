//! The native modules for containers, iterators, callables and numbers. Each is made when it is first imported.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod array;
mod bisect;
mod cmath;
mod collections;
mod functools;
mod getters;
mod heapq;
mod itertools;
mod operator;
mod packing;
mod random;

use sidewinder_core::prelude::*;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    let modules = definitions![
        array::initialize,
        cmath::initialize,
        bisect::initialize,
        collections::initialize,
        functools::initialize,
        heapq::initialize,
        itertools::initialize,
        operator::initialize,
        packing::initialize,
        random::initialize,
    ];
    sidewinder_builtins::system::register_modules(cx, modules);
}

/// For a `repr`: the parts, with commas between them.
fn listed(open: &str, parts: &[Str], close: &str) -> Result<Str> {
    let comma = Str::from_text(", ");
    let separated = parts.iter().flat_map(|&part| [comma, part]).skip(1);
    let all: Vec<_> = [Str::from_text(open)].into_iter().chain(separated).chain([Str::from_text(close)]).collect();
    Str::concatenate(&all)
}
