//! `PickleBuffer`, which marks a buffer that may travel outside the pickle.

use sidewinder_builtins::{ViewHolder, call_named, view_of};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let spec = ClassSpec::of::<ViewHolder>("pickle.PickleBuffer").sealed().weak();
    module.add_class(cx, Class::builtin(cx, spec, definitions![new, raw, release, lend]));
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, _class: Class, buffer: Value) -> Result<ViewHolder> {
    if !sidewinder_builtins::Buffer::is_offered_by(buffer) {
        return Err(Type::TypeError.error_about("a bytes-like object is required, not '{}'", buffer));
    }
    Ok(ViewHolder::new(view_of(cx, buffer)?))
}

#[builtin]
fn raw(cx: Cx, this: ViewHolder) -> Result<Value> {
    if get_attribute(cx, this.view(), Str::interned("contiguous"))? != TRUE {
        return Err(Type::BufferError.error("cannot extract raw buffer from non-contiguous buffer"));
    }
    call_named(cx, this.view(), "cast", vec![Str::from_text("B").value()])
}

#[builtin]
fn release(cx: Cx, this: ViewHolder) -> Result<Value> {
    call_named(cx, this.view(), "release", Vec::new())
}

#[builtin(name = "__buffer__")]
fn lend(cx: Cx, this: ViewHolder, flags: Value) -> Result<Value> {
    call_named(cx, this.view(), "__buffer__", vec![flags])
}
