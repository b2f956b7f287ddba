//! The `builtins` module: the methods of the builtin types, and the builtin functions.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod classes;
mod containers;
mod language;
mod native;
mod report;
mod scalars;
pub mod system;

pub use classes::{address, call_named, is_instance, is_subclass, structure, structure_class, structure_fields};
pub use classes::{first_weak_reference, full_name, mapping_proxy, note_weak_reference, weak_references};
pub use containers::resuming::{position_from, reduction_at, reduction_by};
pub use containers::sequences::{index_of, repetitions};
pub use containers::{is_less, itself, register_rank, show_once};
pub use language::class_get_item;
pub use native::{ModuleError, cannot_concatenate, cannot_repeat, is_number, is_sequence};
pub use report::{report_exception, report_uncaught, syntax_error};
pub use scalars::bytes::{
    BUFFER_METHODS, Buffer, ItemKind, Region, TypedArray, ViewHolder, hexadecimal, narrow_real, view_of, widen_real,
};
pub use scalars::{ByteArray, codecs, complex_parts, copy_bytes, digit_limit, lift_digit_limit, set_digit_limit};
use sidewinder_core::prelude::*;

/// Boots the VM, with `builtins` as its only module.
#[collects]
pub fn boot(cx: Cx, library: sidewinder_core::Library, hash_seed: Option<u64>) {
    sidewinder_core::boot(cx, library, hash_seed);
    let builtins = Module::with_dict(vm().builtins());
    builtins.add(cx, "__name__", Str::interned("builtins").value());
    builtins.add(cx, "__debug__", TRUE);
    builtins.add(cx, "__doc__", Str::from_text("The builtin functions, classes and exceptions.").value());
    builtins.add(cx, "__package__", Str::interned("").value());
    builtins.add(cx, "__loader__", NONE);
    builtins.add(cx, "__spec__", NONE);
    classes::install(cx, builtins);
    scalars::install(cx, builtins);
    containers::install(cx, builtins);
    system::install(cx, builtins);
    language::install(cx, builtins);
    report::install(cx);
    classes::async_hooks::install(cx);
}
