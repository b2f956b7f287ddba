//! `math`. Invariant: a NaN or an infinity comes out only if one went in; otherwise it is an exception.

mod c_library;
mod integers;
mod lanczos;
mod reals;
mod sums;

use sidewinder_core::prelude::*;
use std::f64::consts::{E, PI, TAU};

#[builtin(name = "math")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    for (name, constant) in [("pi", PI), ("e", E), ("tau", TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)] {
        module.add(cx, name, Value::from_f64(constant));
    }
    module.define(cx, reals::FUNCTIONS);
    module.define(cx, integers::FUNCTIONS);
    module.define(cx, sums::FUNCTIONS);
}
