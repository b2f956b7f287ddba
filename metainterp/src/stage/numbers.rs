//! Staging Rust's operators. Invariant: an integer's word is its value extended to 64 bits, by its own signedness.
//!
//! Overflow wraps, as it does in a release build. Division by zero panics, as it does in any.

use super::control::assert;
use super::{Integer, Scalar, Storage, Var, builder, constant};
use crate::Data;
use sidewinder_backend::Op;

/// What arithmetic applies to.
#[diagnostic::on_unimplemented(message = "traced code has no arithmetic on `{Self}`")]
pub trait Number: Scalar {}

macro_rules! numbers {
    ($($ty:ty),*) => { $(impl Number for $ty {})* };
}
numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f64);

/// What `as` applies to.
pub trait Castable: Scalar {}
impl<T: Integer> Castable for T {}
impl Castable for f64 {}

pub(super) fn unary<A: Data, R: Data>(op: Op, a: Var<A>) -> Var<R> {
    binary(op, a, a)
}

pub(super) fn binary<A: Data, B: Data, R: Data>(op: Op, a: Var<A>, b: Var<B>) -> Var<R> {
    Var::new(builder::operation(op, a.words(), b.words()))
}

/// Brings a 64-bit result back into the range of a narrower type.
#[inline(never)]
fn wrap(word: Var<i64>, storage: Storage) -> Var<i64> {
    let spare_bits = 64 - storage.size() as i64 * 8;
    match (spare_bits, storage.is_signed()) {
        (0, _) => word,
        (_, true) => {
            binary(Op::IntShr, binary::<_, _, i64>(Op::IntShl, word, constant(spare_bits)), constant(spare_bits))
        }
        (_, false) => binary(Op::IntAnd, word, constant(u64::MAX >> spare_bits)),
    }
}

#[inline(never)]
fn arithmetic<T: Number>(int_op: Op, float_op: Op, a: Var<T>, b: Var<T>) -> Var<T> {
    if T::STORAGE == Storage::F64 { binary(float_op, a, b) } else { wrap(binary(int_op, a, b), T::STORAGE).part(0) }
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
    if T::STORAGE == Storage::F64 { unary(Op::FloatNeg, a) } else { subtract(constant(0_i64).part(0), a) }
}

fn division<T: Number>(signed: Op, unsigned: Op, a: Var<T>, b: Var<T>) -> Var<T> {
    assert(unequal(b.part(0), constant(0_i64)), "attempt to divide by zero");
    wrap(binary(if T::IS_SIGNED { signed } else { unsigned }, a, b), T::STORAGE).part(0)
}

pub fn divide<T: Number>(a: Var<T>, b: Var<T>) -> Var<T> {
    if T::STORAGE == Storage::F64 { binary(Op::FloatDiv, a, b) } else { division(Op::IntDiv, Op::UintDiv, a, b) }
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
            Storage::F64 => Op::FloatEq,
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
        if T::STORAGE == Storage::F64 {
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
    if T::STORAGE == Storage::F64 { binary(Op::FloatLe, a, b) } else { not(less(b, a)) }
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
        let (from_float, to_float) = (matches!(A::STORAGE, Storage::F64), matches!(R::STORAGE, Storage::F64));
        assert!(
            !from_float || to_float || R::IS_SIGNED && size_of::<R>() == 8,
            "traced code casts floats only to `i64`"
        );
        assert!(
            !to_float || from_float || A::IS_SIGNED || size_of::<A>() < 8,
            "traced code cannot cast `u64` to `f64`"
        );
    }
    match (A::STORAGE, R::STORAGE) {
        (from, to) if from == to => a.part(0),
        (Storage::F64, _) => unary(Op::FloatToInt, a),
        (_, Storage::F64) => unary(Op::IntToFloat, a),
        (_, to) => wrap(a.part(0), to).part(0),
    }
}
