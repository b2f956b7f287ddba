//! `Context`: its settings, flags and traps. Invariant: each setting is within its range.

use crate::SUPPORT;
use crate::arithmetic::status::{CONDITIONS, DIVISION_BY_ZERO, INVALID, NO_MEMORY, OVERFLOW, SIGNALS};
use crate::arithmetic::{Calculator, MAX_EXPONENT, MAX_PRECISION, Number, Rounding, Status};
use crate::current::shared;
use crate::object::{Decimal, SHORT_LIMIT, Short};
use sidewinder_builtins::system::call_embedded;
use sidewinder_core::prelude::*;
use std::ops::RangeInclusive;

#[object(name = "DecimalContext")]
pub struct Context {
    precision: i64,
    /// A [`Short`] of a lesser magnitude fits the precision.
    short_limit: i64,
    min_exponent: i64,
    max_exponent: i64,
    /// An index of [`Rounding::ALL`].
    rounding: u8,
    pub capitals: bool,
    clamps: bool,
    pub flags: Status,
    traps: Status,
}

sidewinder_core::builtin_handles!(Context "decimal.Context");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) -> Class {
    let members = definitions![new, init, copy, shallow_copy, represent, reduce, clear_flags, clear_traps, tiny, top];
    let class = Class::builtin(cx, ClassSpec::of::<Context>("decimal.Context"), members);
    class.define(cx, SETTINGS);
    module.add_class(cx, class);
    class
}

fn short_limit_for(precision: i64) -> i64 {
    if precision > 18 { SHORT_LIMIT } else { 10_i64.pow(precision as u32) }
}

impl Context {
    pub fn standard() -> Context {
        let (rounding, traps) = (Rounding::HalfEven as u8, INVALID | DIVISION_BY_ZERO | OVERFLOW);
        Context::new(28, short_limit_for(28), -999_999, 999_999, rounding, true, false, 0, traps)
    }

    fn copy_as(self, record: Record, flags: Status) -> Context {
        Context::new_as(
            record,
            self.precision(),
            self.short_limit(),
            self.min_exponent(),
            self.max_exponent(),
            self.rounding(),
            self.capitals(),
            self.clamps(),
            flags,
            self.traps(),
        )
    }

    pub fn copy_with_flags(self, flags: Status) -> Context {
        self.copy_as(Record::default_of::<Context>(), flags)
    }

    #[inline]
    pub fn calculator(self) -> Calculator {
        Calculator {
            precision: self.precision(),
            min_exponent: self.min_exponent(),
            max_exponent: self.max_exponent(),
            rounding: Rounding::ALL[usize::from(self.rounding())].0,
            clamps: self.clamps(),
            status: 0,
        }
    }

    /// Sets the flags, and raises if one of them is trapped.
    #[inline]
    pub fn signal(self, status: Status) -> Result<()> {
        let signals = status & SIGNALS | if status & CONDITIONS == 0 { 0 } else { INVALID };
        self.set_flags(self.flags() | signals);
        if signals & self.traps() | status & NO_MEMORY == 0 { Ok(()) } else { Err(self.trapped(status)) }
    }

    /// Its class is the signal that takes precedence, and its argument lists the conditions and then the other signals.
    #[cold]
    fn trapped(self, status: Status) -> Exception {
        if status & NO_MEMORY != 0 {
            return memory_error();
        }
        let classes = shared().signals();
        let listed =
            |bits: Status| (0..classes.len()).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| classes.get(bit));
        let conditions = if self.traps() & INVALID == 0 { 0 } else { status & CONDITIONS };
        let causes: Vec<Value> = listed(conditions).chain(listed(status & self.traps() & !INVALID)).collect();
        let class = Class::of(if conditions == 0 { causes[0] } else { classes.get(0) }).expect("a signal is a class");
        let exception = Exception::blank(class, Tuple::new(&[List::from_slice(&causes).value()]));
        exception.set_context(vm().current_exception());
        exception
    }

    #[inline]
    pub fn calculate<R>(self, operation: impl FnOnce(&mut Calculator) -> R) -> Result<R> {
        let mut calculator = self.calculator();
        let result = operation(&mut calculator);
        self.signal(calculator.status)?;
        Ok(result)
    }

    #[inline]
    pub fn decimal(self, operation: impl FnOnce(&mut Calculator) -> Number) -> Result<Decimal> {
        self.calculate(|calculator| Decimal::holding(&operation(calculator)))
    }
}

#[traced]
impl Context {
    /// Whether it is a result as it stands, and signals nothing.
    #[inline(always)]
    pub fn admits(self, result: Short) -> bool {
        (result.units < self.short_limit())
            & (result.units > -self.short_limit())
            & (result.exponent >= self.min_exponent())
            & (result.exponent <= self.max_exponent() - self.precision())
    }
}

pub fn rounding_named(name: Value) -> Result<Rounding> {
    let found = Str::of(name).and_then(|name| Rounding::ALL.iter().rfind(|(_, known)| name.is(known)));
    found.map(|&(rounding, _)| rounding).ok_or_else(|| {
        Type::TypeError.error(
            "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n   \
             ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]",
        )
    })
}

/// `None` unless it is an int.
pub fn word(value: Value) -> Option<Result<i64>> {
    let too_large = |_| Type::OverflowError.error("Python int too large to convert to C ssize_t");
    value.int().map(Ok).or_else(|| Some(as_big(value)?.try_into().map_err(too_large)))
}

fn within(value: Value, range: RangeInclusive<i64>, complaint: &str) -> Result<i64> {
    let n = word(value).ok_or_else(|| Type::TypeError.error("an integer is required"))??;
    if range.contains(&n) { Ok(n) } else { Err(Type::ValueError.error(complaint)) }
}

fn assigned(value: Option<Value>) -> Result<Value> {
    value.ok_or_else(|| Type::AttributeError.error("context attributes cannot be deleted"))
}

macro_rules! settings {
    ($($getter:ident $setter:ident $name:literal |$cx:ident, $this:ident, $value:ident| $get:expr, $set:expr;)*) => {
        $(
            #[builtin(getter, name = $name)]
            fn $getter($cx: Cx, $this: Context) -> Result<Value> {
                Ok($get.into_value())
            }

            #[builtin(setter, name = $name)]
            fn $setter($cx: Cx, $this: Context, given: Option<Value>) -> Result<()> {
                let $value = assigned(given)?;
                $set;
                Ok(())
            }
        )*
        const SETTINGS: &[Definition] = definitions![$($getter, $setter),*];
    };
}

settings! {
    precision set_precision "prec" |cx, this, value| this.precision(), {
        this.set_precision(within(value, 1..=MAX_PRECISION, "valid range for prec is [1, MAX_PREC]")?);
        this.set_short_limit(short_limit_for(this.precision()));
    };
    min_exponent set_min_exponent "Emin" |cx, this, value| this.min_exponent(),
        this.set_min_exponent(within(value, -MAX_EXPONENT..=0, "valid range for Emin is [MIN_EMIN, 0]")?);
    max_exponent set_max_exponent "Emax" |cx, this, value| this.max_exponent(),
        this.set_max_exponent(within(value, 0..=MAX_EXPONENT, "valid range for Emax is [0, MAX_EMAX]")?);
    rounding_mode set_rounding "rounding" |cx, this, value| Str::interned(Rounding::ALL[usize::from(this.rounding())].1),
        this.set_rounding(rounding_named(value)? as u8);
    uses_capitals set_capitals "capitals" |cx, this, value| i64::from(this.capitals()),
        this.set_capitals(within(value, 0..=1, "valid values for capitals are 0 or 1")? == 1);
    clamps set_clamp "clamp" |cx, this, value| i64::from(this.clamps()),
        this.set_clamps(within(value, 0..=1, "valid values for clamp are 0 or 1")? == 1);
    flag_bits set_flag_bits "_flags" |cx, this, value| i64::from(this.flags()), this.set_flags(signal_bits(value)?);
    trap_bits set_trap_bits "_traps" |cx, this, value| i64::from(this.traps()), this.set_traps(signal_bits(value)?);
    flag_view set_flags "flags" |cx, this, value| signal_view(cx, this, "_flags")?,
        this.set_flags(signals_in(cx, "bits_of_mapping", value)?);
    trap_view set_traps "traps" |cx, this, value| signal_view(cx, this, "_traps")?,
        this.set_traps(signals_in(cx, "bits_of_mapping", value)?);
}

fn signal_bits(bits: Value) -> Result<Status> {
    Ok(within(bits, 0..=SIGNALS.into(), "invalid signals")? as Status)
}

#[collects]
fn signal_view(cx: Cx, context: Context, attribute: &'static str) -> Result<Value> {
    call_embedded(cx, SUPPORT, "SignalDict", vec![context.value(), Str::interned(attribute).value()])
}

#[collects]
fn signals_in(cx: Cx, reader: &'static str, collection: Value) -> Result<Status> {
    signal_bits(call_embedded(cx, SUPPORT, reader, vec![collection])?)
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Context> {
    let template = shared().default_context();
    Ok(template.copy_as(record_for::<Context>(class)?, template.flags()))
}

#[builtin(name = "__init__")]
#[allow(non_snake_case, clippy::too_many_arguments)]
pub fn init(
    cx: Cx,
    this: Context,
    #[named] prec: Option<Value>,
    #[named] rounding: Option<Value>,
    #[named] Emin: Option<Value>,
    #[named] Emax: Option<Value>,
    #[named] capitals: Option<Value>,
    #[named] clamp: Option<Value>,
    #[named] flags: Option<Value>,
    #[named] traps: Option<Value>,
) -> Result<()> {
    if present(prec).is_some() {
        set_precision(cx, this, prec)?;
    }
    if present(rounding).is_some() {
        set_rounding(cx, this, rounding)?;
    }
    if present(Emin).is_some() {
        set_min_exponent(cx, this, Emin)?;
    }
    if present(Emax).is_some() {
        set_max_exponent(cx, this, Emax)?;
    }
    if present(capitals).is_some() {
        set_capitals(cx, this, capitals)?;
    }
    if present(clamp).is_some() {
        set_clamp(cx, this, clamp)?;
    }
    if let Some(signals) = present(traps) {
        this.set_traps(signals_in(cx, "bits_of", signals)?);
    }
    if let Some(signals) = present(flags) {
        this.set_flags(signals_in(cx, "bits_of", signals)?);
    }
    Ok(())
}

#[builtin]
pub fn copy(this: Context) -> Context {
    this.copy_with_flags(this.flags())
}

#[builtin(name = "__copy__")]
fn shallow_copy(this: Context) -> Context {
    copy(this)
}

#[builtin]
fn clear_flags(this: Context) {
    this.set_flags(0);
}

#[builtin]
fn clear_traps(this: Context) {
    this.set_traps(0);
}

#[builtin(name = "Etiny")]
fn tiny(this: Context) -> i64 {
    this.calculator().tiny_exponent()
}

#[builtin(name = "Etop")]
fn top(this: Context) -> i64 {
    this.calculator().top_exponent()
}

sidewinder_builtins::forwarded!("_decimals": represent "__repr__", reduce "__reduce__");
