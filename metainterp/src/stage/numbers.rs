//! Staging Rust's operators. Invariant: an integer's word is its value extended to 64 bits, by its own signedness,
//! and an `f32`'s is the `f64` that equals it.
//!
//! Overflow wraps, as it does in a release build. Division by zero panics, as it does in any.

use super::control::{assert, choose};
use super::{Integer, Scalar, Storage, Var, builder, constant};
use crate::Data;
use sidewinder_backend::Op;

/// What arithmetic applies to.
#[diagnostic::on_unimplemented(message = "traced code has no arithmetic on `{Self}`")]
pub trait Number: Scalar {}

macro_rules! numbers {
    ($($ty:ty),*) => { $(impl Number for $ty {})* };
}
numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

/// What `as` applies to.
pub trait Castable: Scalar {}
impl<T: Integer> Castable for T {}
impl Castable for f32 {}
impl Castable for f64 {}

const fn is_float<T: Scalar>() -> bool {
    matches!(T::STORAGE, Storage::F32 | Storage::F64)
}

pub(super) fn unary<A: Data, R: Data>(op: Op, a: Var<A>) -> Var<R> {
    binary(op, a, a)
}

pub(crate) fn binary<A: Data, B: Data, R: Data>(op: Op, a: Var<A>, b: Var<B>) -> Var<R> {
    Var::new(builder::operation(op, a.words(), b.words()))
}

/// Brings a 64-bit result back into the range of a narrower type.
#[inline(never)]
fn wrap(word: Var<i64>, storage: Storage) -> Var<i64> {
    match storage {
        Storage::I8 => unary(Op::SignExtend8, word),
        Storage::I16 => unary(Op::SignExtend16, word),
        Storage::I32 => unary(Op::SignExtend32, word),
        Storage::F32 => unary(Op::RoundToSingle, word),
        _ if storage.size() == 8 => word,
        _ => binary(Op::IntAnd, word, constant(storage.widen(u64::MAX))),
    }
}

#[inline(never)]
fn arithmetic<T: Number>(int_op: Op, float_op: Op, a: Var<T>, b: Var<T>) -> Var<T> {
    wrap(binary(if is_float::<T>() { float_op } else { int_op }, a, b), T::STORAGE).part(0)
}

pub fn add<T: Number>(a: Var<T>, b: Var<T>) -> Var<T> {
    arithmetic(Op::IntAdd, Op::FloatAdd, a, b)
}

pub fn subtract<T: Number>(a: Var<T>, b: Var<T>) -> Var<T> {
    arithmetic(Op::IntSub, Op::FloatSub, a, b)
}

pub fn multiply<T: Number>(a: Var<T>, b: Var<T>) -> Var<T> {
    arithmetic(Op::IntMul, Op::FloatMul, a, b)
}

pub fn negate<T: Number>(a: Var<T>) -> Var<T> {
    if is_float::<T>() { unary(Op::FloatNeg, a) } else { subtract(constant(0_i64).part(0), a) }
}

fn division<T: Number>(signed: Op, unsigned: Op, a: Var<T>, b: Var<T>) -> Var<T> {
    assert(unequal(b.part(0), constant(0_i64)), "attempt to divide by zero");
    wrap(binary(if T::IS_SIGNED { signed } else { unsigned }, a, b), T::STORAGE).part(0)
}

pub fn divide<T: Number>(a: Var<T>, b: Var<T>) -> Var<T> {
    if is_float::<T>() {
        wrap(binary(Op::FloatDiv, a, b), T::STORAGE).part(0)
    } else {
        division(Op::IntDiv, Op::UintDiv, a, b)
    }
}

pub fn remainder<T: Number + Integer>(a: Var<T>, b: Var<T>) -> Var<T> {
    division(Op::IntRem, Op::UintRem, a, b)
}

pub fn and<T: Integer>(a: Var<T>, b: Var<T>) -> Var<T> {
    binary(Op::IntAnd, a, b)
}

pub fn or<T: Integer>(a: Var<T>, b: Var<T>) -> Var<T> {
    binary(Op::IntOr, a, b)
}

pub fn xor<T: Integer>(a: Var<T>, b: Var<T>) -> Var<T> {
    binary(Op::IntXor, a, b)
}

#[inline(never)]
pub fn not<T: Integer>(a: Var<T>) -> Var<T> {
    if std::any::TypeId::of::<T>() == std::any::TypeId::of::<bool>() {
        return unary(Op::Not, a);
    }
    wrap(binary(Op::IntXor, a, constant(-1_i64)), T::STORAGE).part(0)
}

fn shift<T: Integer, N: Integer>(op: Op, a: Var<T>, count: Var<N>) -> Var<T> {
    let width = T::STORAGE.size() as i64 * 8;
    let count = if width == 64 { count.part(0) } else { and(count.part(0), constant(width - 1)) };
    wrap(binary(op, a, count), T::STORAGE).part(0)
}

pub fn shift_left<T: Integer, N: Integer>(a: Var<T>, count: Var<N>) -> Var<T> {
    shift(Op::IntShl, a, count)
}

pub fn shift_right<T: Integer, N: Integer>(a: Var<T>, count: Var<N>) -> Var<T> {
    shift(if T::IS_SIGNED { Op::IntShr } else { Op::UintShr }, a, count)
}

/// What `==` applies to: types whose words are equal exactly when they are.
#[diagnostic::on_unimplemented(message = "traced code cannot compare `{Self}` with `==`", note = "use `matches!`")]
pub trait Equatable: Data {
    fn equal(a: Var<Self>, b: Var<Self>) -> Var<bool>;
}

impl<T: Scalar> Equatable for T {
    fn equal(a: Var<T>, b: Var<T>) -> Var<bool> {
        let op = match T::STORAGE {
            Storage::F32 | Storage::F64 => Op::FloatEq,
            Storage::Value => Op::ValueEq,
            _ => Op::IntEq,
        };
        binary(op, a, b)
    }
}

impl<T: Scalar> Equatable for Option<T> {
    fn equal(a: Var<Self>, b: Var<Self>) -> Var<bool> {
        and(bool::equal(a.part(0), b.part(0)), T::equal(a.part(1), b.part(1)))
    }
}

#[inline(never)]
pub fn equal<T: Equatable>(a: Var<T>, b: Var<T>) -> Var<bool> {
    T::equal(a, b)
}

pub fn unequal<T: Equatable>(a: Var<T>, b: Var<T>) -> Var<bool> {
    not(equal(a, b))
}

#[inline(never)]
pub fn less<T: Number>(a: Var<T>, b: Var<T>) -> Var<bool> {
    binary(
        if is_float::<T>() {
            Op::FloatLt
        } else if T::IS_SIGNED {
            Op::IntLt
        } else {
            Op::UintLt
        },
        a,
        b,
    )
}

#[inline(never)]
pub fn at_most<T: Number>(a: Var<T>, b: Var<T>) -> Var<bool> {
    if is_float::<T>() { binary(Op::FloatLe, a, b) } else { not(less(b, a)) }
}

pub fn greater<T: Number>(a: Var<T>, b: Var<T>) -> Var<bool> {
    less(b, a)
}

pub fn at_least<T: Number>(a: Var<T>, b: Var<T>) -> Var<bool> {
    at_most(b, a)
}

#[inline(never)]
pub fn cast<A: Castable, R: Number>(a: Var<A>) -> Var<R> {
    const {
        let is_u64 = !A::IS_SIGNED && !is_float::<A>() && size_of::<A>() == 8;
        assert!(!is_u64 || !matches!(R::STORAGE, Storage::F32), "traced code cannot cast `u64` to `f32`");
    }
    match (is_float::<A>(), R::STORAGE) {
        _ if A::STORAGE == R::STORAGE => a.part(0),
        (true, Storage::I64) => unary(if R::IS_SIGNED { Op::FloatToInt } else { Op::FloatToUint }, a),
        (true, narrow) if !is_float::<R>() => saturate(unary(Op::FloatToInt, a), narrow).part(0),
        (false, Storage::F32) => unary(Op::IntToSingle, a),
        (false, Storage::F64) => {
            unary(if A::IS_SIGNED || size_of::<A>() < 8 { Op::IntToFloat } else { Op::UintToFloat }, a)
        }
        (_, to) => wrap(a.part(0), to).part(0),
    }
}

#[inline(never)]
fn saturate(n: Var<i64>, storage: Storage) -> Var<i64> {
    let max = (u64::MAX >> (64 - storage.size() * 8) >> u8::from(storage.is_signed())) as i64;
    let (min, max) = (constant(if storage.is_signed() { !max } else { 0 }), constant(max));
    let at_most_max = || choose(|fail| less(max, n).require(fail), || max, || n);
    choose(|fail| less(n, min).require(fail), || min, at_most_max)
}
