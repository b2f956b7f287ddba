//! `_datetime`. Invariant: each object holds a count of days or microseconds, and its calendar fields are worked out when
//! they are asked for. So adding, subtracting and comparing are a few operations on words, which traces step into.
//!
//! This crate is a part of the `sidewinder` command, not an API.

mod calendar;
mod date;
mod delta;
mod fields;
mod local;
mod moment;
mod parsing;
mod pickling;
mod strftime;
mod time;
mod timestamps;
mod writing;
mod zone;

use sidewinder_builtins::system::register_modules;
use sidewinder_core::prelude::*;

/// Follows `sidewinder_builtins::boot`.
#[collects]
pub fn install(cx: Cx) {
    register_modules(cx, definitions![initialize]);
}

#[builtin(name = "_datetime")]
fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, const { &[("MINYEAR", 1), ("MAXYEAR", calendar::LAST_YEAR)] });
    delta::install(cx, module);
    date::install(cx, module);
    time::install(cx, module);
    moment::install(cx, module);
    zone::install(cx, module);
}

/// Gives a class its `min`, its `max` and a third constant, and adds it to the module.
#[collects]
fn publish(cx: Cx, module: Module, class: Class, third: &'static str, constants: [Value; 3]) {
    for index in 0..constants.len() {
        class.set_own(cx, Str::interned(["min", "max", third][index]), Some(constants[index]));
    }
    module.add_class(cx, class);
}

/// Defines `COMPARISONS`, from a function that gives two words which compare as the operands do, or `None` if they are of
/// different kinds. It is told whether only equality is asked.
macro_rules! comparisons {
    ($This:ident, $keys:ident) => {
        $crate::comparisons! {
            $This, $keys: equals "__eq__" == true, differs "__ne__" != true, less "__lt__" < false,
            at_most "__le__" <= false, greater "__gt__" > false, at_least "__ge__" >= false
        }
    };
    ($This:ident, $keys:ident: $($function:ident $name:literal $operator:tt $is_equality:literal),*) => {
        $(
            #[builtin(traced, name = $name)]
            fn $function(cx: Cx, this: $This, other: Value) -> Result<Value> {
                let Some((x, y)) = $keys(cx, this, other, $is_equality)? else { return Ok(NOT_IMPLEMENTED) };
                Ok(from_bool(x $operator y))
            }
        )*
        const COMPARISONS: &[Definition] = definitions![$($function),*];
    };
}

use comparisons;

/// A hash whose low bits vary, as those of a count of microseconds may not. Like a string's, it is seeded.
#[traced]
#[inline(always)]
fn scatter(count: i64) -> i64 {
    const ODD_MULTIPLIER: i64 = 0x2545_f491_4f6c_dd1d;
    ((count ^ Name::Hash.str().hash()).wrapping_mul(ODD_MULTIPLIER) as u64 >> 24) as i64
}
