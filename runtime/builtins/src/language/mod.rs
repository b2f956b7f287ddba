//! The parts of the language that are functions: the compiler's intrinsics, and the builtins that compile and run code
//! or look at a running call.

mod awaiting;
mod evaluating;
mod frames;
mod groups;
mod matching;
mod typing;

pub(crate) use frames::locals;
use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    awaiting::install(cx, builtins);
    evaluating::install(cx, builtins);
    frames::install(cx, builtins);
    groups::install();
    matching::install();
    typing::install(cx);
}
