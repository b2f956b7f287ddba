//! `_io` and `_codecs`, the standard streams, and the builtins that use them.
//!
//! Invariant: a stream that is exactly one of these classes, with no attribute of its own, is reached without a lookup. Any
//! other is reached through its methods, so each layer works on any object that has them.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod base;
mod buffered;
mod codecs;
mod file;
mod finalizing;
mod memory;
mod opening;
mod standard;
mod support;
mod text;

pub use finalizing::{close_remaining, finalize_all};
use sidewinder_core::prelude::*;
pub use standard::StreamSettings;

const DEFAULT_BUFFER_SIZE: usize = 128 << 10;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx, settings: StreamSettings) -> Result<()> {
    let module = Module::named(cx, Str::interned("_io"));
    vm().extensions().insert_name(cx, Str::interned(EARLY_MEMBERS), module.value());
    sidewinder_calls::flush_writers_with(sidewinder_calls::Flusher(sidewinder_gc::entry!(finalizing::flush_if_listed)));
    base::install(cx, module);
    file::install(cx, module);
    buffered::install(cx, module);
    text::install(cx, module);
    opening::install(cx, module);
    sidewinder_builtins::system::register_modules(cx, definitions![initialize, codecs::initialize]);
    standard::install(cx, settings)
}

/// A module with what the standard streams need. The rest is made when `_io` is imported.
const EARLY_MEMBERS: &str = "stream classes";

fn early_members() -> Dict {
    vm().extensions().get_name(Str::interned(EARLY_MEMBERS)).and_then(Module::of).expect("they are installed").dict()
}

fn io_class(name: &str) -> Class {
    early_members().get_name(Str::interned(name)).and_then(Class::of).expect("it is made at the start")
}

#[builtin(name = "_io")]
fn initialize(cx: Cx, module: Module) {
    for (name, member) in early_members().to_vec() {
        module.dict().insert_name(cx, Str::of(name).expect("a module's keys are names"), member);
    }
    module.add(cx, "DEFAULT_BUFFER_SIZE", from_length(DEFAULT_BUFFER_SIZE));
    module.add_class(cx, Type::BlockingIOError.class());
    module.add_class(cx, support::unsupported_class());
    buffered::pair::install(cx, module);
    memory::install(cx, module);
}
