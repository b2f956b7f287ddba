//! The parts of the language that are functions: the compiler's intrinsics, and the builtins that compile and run code
//! or look at a running call.

mod awaiting;
mod compiling;
mod evaluating;
mod frames;
mod groups;
mod matching;
mod nodes;
mod typing;

pub(crate) use compiling::FUTURE_ANNOTATIONS;
pub(crate) use compiling::decode_file;
pub(crate) use frames::locals;
pub(crate) use nodes::to_constant;
use sidewinder_core::prelude::*;
pub use typing::class_get_item;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    awaiting::install(cx, builtins);
    compiling::install(cx, builtins);
    evaluating::install(cx, builtins);
    frames::install(cx, builtins);
    groups::install();
    matching::install(cx);
    nodes::install(cx);
    typing::install(cx);
}
