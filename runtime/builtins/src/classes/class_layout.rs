//! What a class says of its instances' memory, and of itself, in the terms of CPython's C API. Libraries read these to
//! tell native classes from Python ones, and those with a `__dict__` from those without.

use sidewinder_core::prelude::*;

pub(super) const MEMBERS: &[Definition] =
    definitions![flags, basic_size, item_size, dict_offset, weak_offset, abstract_methods, set_abstract_methods];

const ABSTRACT_METHODS: &str = "__abstractmethods__";

/// The `Py_TPFLAGS_*` that mean something here.
#[builtin(getter, name = "__flags__")]
fn flags(this: Class) -> i64 {
    let families =
        [Type::Int, Type::List, Type::Tuple, Type::Bytes, Type::Str, Type::Dict, Type::BaseException, Type::Type];
    let of_family = families.into_iter().zip(24..).map(|(ty, bit)| (bit, this.is_subclass(ty.class())));
    let own = [
        (3, this.allows_weak_references() && !this.is_builtin()),
        (4, this.has_dict() && !this.is_builtin()),
        (8, this.is_builtin()),
        (9, !this.is_builtin()),
        (10, !this.is_final()),
        (12, true),
    ];
    own.into_iter().chain(of_family).filter(|&(_, is_set)| is_set).fold(this.marks(), |all, (bit, _)| all | 1 << bit)
}

#[builtin(getter, name = "__basicsize__")]
fn basic_size(this: Class) -> usize {
    this.layout().instance_size(0).unwrap_or(0) + this.member_count() * size_of::<Value>()
}

#[builtin(getter, name = "__itemsize__")]
fn item_size(this: Class) -> usize {
    let sizes = [(Type::Tuple, size_of::<Value>()), (Type::Int, size_of::<u64>()), (Type::Bytes, 1)];
    sizes.into_iter().find(|(ty, _)| this.is_subclass(ty.class())).map_or(0, |(_, size)| size)
}

/// Negative means that the VM keeps it somewhere of its own.
#[builtin(getter, name = "__dictoffset__")]
fn dict_offset(this: Class) -> i64 {
    -i64::from(this.has_dict() || [Type::Type, Type::Module].iter().any(|ty| this.is_subclass(ty.class())))
}

#[builtin(getter, name = "__weakrefoffset__")]
fn weak_offset(this: Class) -> i64 {
    -i64::from(this.allows_weak_references())
}

#[builtin(getter, name = "__abstractmethods__")]
fn abstract_methods(this: Class) -> Result<Value> {
    let name = Str::interned(ABSTRACT_METHODS);
    let own = this.dict().get_name(name).filter(|_| !this.is_builtin());
    own.ok_or_else(|| Type::AttributeError.error_with(name.value()))
}

#[builtin(setter, name = "__abstractmethods__")]
fn set_abstract_methods(cx: Cx, this: Class, names: Option<Value>) -> Result<()> {
    super::class::assigned(this, ABSTRACT_METHODS, Some(NONE))?;
    let is_abstract = is_true(cx, names.map_or_else(|| abstract_methods(this).and(Ok(NONE)), Ok)?)?;
    this.set_own(cx, Str::interned(ABSTRACT_METHODS), names);
    this.mark(cx, ABSTRACT, if is_abstract { ABSTRACT } else { 0 });
    Ok(())
}

#[residual]
#[cold]
pub(super) fn cannot_instantiate(cx: Cx, class: Class) -> Result<Value> {
    let listed = List::collect(cx, abstract_methods(class)?)?;
    let mut names: Vec<_> = listed.to_vec().into_iter().filter_map(Str::of).map(|name| format!("'{name}'")).collect();
    names.sort();
    Err(Type::TypeError.error(format!(
        "Can't instantiate abstract class {} without an implementation for abstract method{} {}",
        class.name(),
        if names.len() > 1 { "s" } else { "" },
        names.join(", ")
    )))
}
