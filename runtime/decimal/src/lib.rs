//! `_decimal`. The arithmetic is in [`arithmetic`], and the other modules connect it to Python. Signals, and the
//! operations that are seldom used, are in the library's private `_decimals` and `_rare_decimals`.
//!
//! This crate is a part of the `sidewinder` command, not an API.

#![forbid(unsafe_code)]

mod arithmetic;
mod comparisons;
mod construction;
mod context;
mod conversions;
mod current;
mod methods;
mod object;
mod operators;

use arithmetic::{Calculator, MAX_EXPONENT, MAX_PRECISION, Rounding};
use object::Decimal;
use sidewinder_builtins::system::{call_embedded, private_module, register_modules};
use sidewinder_core::prelude::*;

/// The part that is written in Python.
const SUPPORT: &str = "_decimals";

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    register_modules(cx, definitions![initialize]);
}

#[builtin(name = "_decimal")]
fn initialize(cx: Cx, module: Module) -> Result<()> {
    // It imports, which may fail, and a class can be made only once.
    private_module(cx, Str::interned(SUPPORT))?;
    let decimal = Class::builtin(cx, ClassSpec::of::<Decimal>("decimal.Decimal"), construction::MEMBERS);
    decimal.define(cx, operators::ARITHMETIC);
    decimal.define(cx, operators::OTHERS);
    decimal.define(cx, comparisons::MEMBERS);
    decimal.define(cx, conversions::MEMBERS);
    sidewinder_builtins::register_rank(cx, decimal, |_, key| Decimal::exactly(key)?.number().rank());
    module.add_class(cx, decimal);
    let context = context::install(cx, module);
    methods::install(cx, decimal, context);
    current::install(cx, module)?;
    for (_, name) in Rounding::ALL {
        module.add(cx, name, Str::interned(name).value());
    }
    let limits: Vec<(&'static str, i64)> = vec![
        ("MAX_PREC", MAX_PRECISION),
        ("MAX_EMAX", MAX_EXPONENT),
        ("MIN_EMIN", -MAX_EXPONENT),
        ("MIN_ETINY", Calculator::WIDEST.tiny_exponent()),
    ];
    for (name, limit) in limits {
        module.add(cx, name, from_i64(limit));
    }
    call_embedded(cx, SUPPORT, "complete", vec![module.value()]).map(drop)
}
