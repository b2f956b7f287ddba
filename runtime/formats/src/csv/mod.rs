//! `_csv`.

mod dialect;
mod reading;
mod writing;

use dialect::{Dialect, QUOTINGS};
use sidewinder_builtins::ModuleError;
use sidewinder_core::prelude::*;

const ERROR: ModuleError = ModuleError("_csv.Error");
const FIELD_LIMIT: &str = "limit on a CSV field";
const DEFAULT_FIELD_LIMIT: i64 = 128 * 1024;

#[builtin(name = "_csv")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    ERROR.define(cx, module, Type::Exception);
    for number in 0..QUOTINGS.len() {
        module.add(cx, QUOTINGS[number].0, from_length(number));
    }
    module.add(cx, "_dialects", registry().value());
    module.define(cx, definitions![register_dialect, unregister_dialect, get_dialect, list_dialects, field_size_limit]);
    dialect::install(cx, module);
    reading::install(cx, module);
    writing::install(cx, module);
}

fn registry() -> Dict {
    vm().extension_or("CSV dialects", Dict::empty)
}

fn unknown_dialect() -> Exception {
    ERROR.error("unknown dialect")
}

/// From the `dialect` argument and the keywords of a function that takes them.
#[collects]
fn dialect_from(cx: Cx, base: Option<Value>, keywords: Keywords) -> Result<Dialect> {
    let made = call_with(cx, class_for::<Dialect>().value(), base.into_iter().collect(), keywords.to_vec())?;
    Ok(Dialect::of(made).expect("its class makes one"))
}

#[builtin]
fn register_dialect(cx: Cx, name: Value, dialect: Option<Value>, keywords: Keywords) -> Result<()> {
    if Str::of(name).is_none() {
        return Err(Type::TypeError.error("dialect name must be a string"));
    }
    let made = dialect_from(cx, dialect, keywords)?;
    registry().insert(cx, name, made.value())
}

#[builtin]
fn unregister_dialect(cx: Cx, #[named] name: Value) -> Result<()> {
    registry().remove(cx, name)?.map(drop).ok_or_else(unknown_dialect)
}

#[builtin]
fn get_dialect(cx: Cx, #[named] name: Value) -> Result<Value> {
    registry().get(cx, name)?.ok_or_else(unknown_dialect)
}

#[builtin]
fn list_dialects(cx: Cx) -> Result<List> {
    List::collect(cx, registry().value())
}

fn field_limit() -> i64 {
    let chosen = vm().extensions().get_name(Str::from_text(FIELD_LIMIT));
    chosen.and_then(|limit| i64::try_from(as_big(limit)?).ok()).unwrap_or(DEFAULT_FIELD_LIMIT)
}

#[builtin]
fn field_size_limit(cx: Cx, #[named] new_limit: Option<Value>) -> Result<i64> {
    let former = field_limit();
    if let Some(limit) = new_limit {
        if class_of(limit) != Type::Int.class() {
            return Err(Type::TypeError.error("limit must be an integer"));
        }
        to_index(cx, limit)?;
        vm().extensions().insert_name(cx, Str::interned(FIELD_LIMIT), limit);
    }
    Ok(former)
}
