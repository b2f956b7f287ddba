//! Twins for the methods of types that no macro of ours has seen: the standard library's, the collector's, and frames.
//! Every twin's body has these traits in scope.

use super::control::{choose, some_if, statement};
use super::numbers::{binary, unary};
use super::operand;
use super::{Integer, Number, Var, builder, constant, equal, less, negate, not, promote};
use crate::jitcode::Step;
use crate::{Args, Data, Frame, residual, traced};
use sidewinder_backend::Op;
use sidewinder_gc::{Object, Record, Value, Weak};

/// Declares a trait of twins and its one implementation. Methods take the dummy receiver that twins are found by.
macro_rules! twins {
    ($(
        $Trait:ident $(<$($generic:ident: $($bound:ident)&+),*>)? for $ty:ty {
            $(fn $name:ident($($parameter:tt)*) -> $result:ty $body:block)*
        }
    )*) => {$(
        #[allow(clippy::wrong_self_convention, reason = "the receiver is a dummy")]
        pub trait $Trait $(<$($generic),*>)?: Sized {
            $(fn $name($($parameter)*) -> Var<$result>;)*
        }

        impl $(<$($generic: $($bound +)+),*>)? $Trait $(<$($generic),*>)? for $ty {
            $(#[inline(never)] fn $name($($parameter)*) -> Var<$result> $body)*
        }
    )*};
}

/// Of 64 bits.
pub trait Unsigned: Number + Integer {}
impl Unsigned for u64 {}
impl Unsigned for usize {}

fn checked(overflows: Op, op: Op, a: Var<i64>, b: Var<i64>) -> Var<Option<i64>> {
    some_if(|fail| binary::<_, _, bool>(overflows, a, b).require_flag(false, fail), || binary(op, a, b))
}

fn value_if<T: Data>(test: Op, value: Var<Value>, content: impl FnOnce() -> Var<T>) -> Var<Option<T>> {
    some_if(|fail| unary::<_, bool>(test, value).require(fail), content)
}

fn produce<T: Data>(step: impl FnOnce(u16) -> Step) -> Var<T> {
    Var::new(builder::produce(step))
}

fn frame_length(frame: Var<Frame>) -> Var<usize> {
    let frame = operand(frame);
    produce(|to| Step::FrameLength { to, frame })
}

fn frame_get(frame: Var<Frame>, index: Var<usize>) -> Var<Value> {
    let (frame, index) = (operand(frame), operand(index));
    produce(|to| Step::FrameGet { to, frame, index })
}

fn frame_slice(frame: Var<Frame>, first: Var<usize>, count: Var<usize>) -> Var<Args> {
    let (frame, first, count) = (operand(frame), operand(first), operand(count));
    produce(|to| Step::FrameSlice { to, frame, first, count })
}

twins! {
    IntegerTwins<T: Number & Integer> for T {
        fn wrapping_add_twin(self, a: Var<T>, b: Var<T>) -> T { super::add(a, b) }
        fn wrapping_sub_twin(self, a: Var<T>, b: Var<T>) -> T { super::subtract(a, b) }
        fn wrapping_mul_twin(self, a: Var<T>, b: Var<T>) -> T { super::multiply(a, b) }
        fn wrapping_neg_twin(self, a: Var<T>) -> T { negate(a) }
        fn min_twin(self, a: Var<T>, b: Var<T>) -> T { choose(|fail| less(b, a).require(fail), || b, || a) }
        fn max_twin(self, a: Var<T>, b: Var<T>) -> T { choose(|fail| less(b, a).require(fail), || a, || b) }
    }

    I64Twins for i64 {
        fn checked_add_twin(self, a: Var<i64>, b: Var<i64>) -> Option<i64> { checked(Op::AddOverflows, Op::IntAdd, a, b) }
        fn checked_sub_twin(self, a: Var<i64>, b: Var<i64>) -> Option<i64> { checked(Op::SubOverflows, Op::IntSub, a, b) }
        fn checked_mul_twin(self, a: Var<i64>, b: Var<i64>) -> Option<i64> { checked(Op::MulOverflows, Op::IntMul, a, b) }
    }

    UnsignedTwins<T: Unsigned> for T {
        fn checked_add_twin(self, a: Var<T>, b: Var<T>) -> Option<T> {
            let sum = super::add(a, b);
            some_if(|fail| less(sum, a).require_flag(false, fail), || sum)
        }
        fn checked_sub_twin(self, a: Var<T>, b: Var<T>) -> Option<T> {
            some_if(|fail| less(a, b).require_flag(false, fail), || super::subtract(a, b))
        }
        fn checked_mul_twin(self, a: Var<T>, b: Var<T>) -> Option<T> {
            some_if(|fail| equal(binary(Op::UintMulHigh, a, b), constant(0_u64)).require(fail), || super::multiply(a, b))
        }
    }

    SingleTwins for f32 {
        fn abs_twin(self, x: Var<f32>) -> f32 { unary(Op::FloatAbs, x) }
        fn sqrt_twin(self, x: Var<f32>) -> f32 { unary(Op::RoundToSingle, unary::<_, f64>(Op::FloatSqrt, x)) }
        fn is_nan_twin(self, x: Var<f32>) -> bool { not(equal(x, x)) }
        fn to_bits_twin(self, x: Var<f32>) -> u32 { unary(Op::SingleToBits, x) }
        fn from_bits_twin(bits: Var<u32>) -> f32 { unary(Op::BitsToSingle, bits) }
    }

    FloatTwins for f64 {
        fn abs_twin(self, x: Var<f64>) -> f64 { unary(Op::FloatAbs, x) }
        fn sqrt_twin(self, x: Var<f64>) -> f64 { unary(Op::FloatSqrt, x) }
        fn is_nan_twin(self, x: Var<f64>) -> bool { not(equal(x, x)) }
        fn is_finite_twin(self, x: Var<f64>) -> bool { less(unary(Op::FloatAbs, x), constant(f64::INFINITY)) }
        fn to_bits_twin(self, x: Var<f64>) -> u64 { unary(Op::FloatToBits, x) }
        fn from_bits_twin(bits: Var<u64>) -> f64 { unary(Op::BitsToFloat, bits) }
    }

    OptionTwins<T: Data> for Option<T> {
        fn is_some_twin(self, option: Var<Option<T>>) -> bool { option.part(0) }
        fn is_none_twin(self, option: Var<Option<T>>) -> bool { not(option.part(0)) }
        fn unwrap_or_twin(self, option: Var<Option<T>>, default: Var<T>) -> T {
            choose(|fail| option.require_flag(true, fail), || option.part(1), || default)
        }
    }

    ResultTwins<T: Data, E: Data> for Result<T, E> {
        fn is_ok_twin(self, result: Var<Result<T, E>>) -> bool { result.part(0) }
        fn is_err_twin(self, result: Var<Result<T, E>>) -> bool { not(result.part(0)) }
        fn ok_twin(self, result: Var<Result<T, E>>) -> Option<T> { result.part(0) }
    }

    ValueTwins for Value {
        fn from_i32_twin(n: Var<i32>) -> Value { unary(Op::TagInt, n) }
        fn from_small_i64_twin(n: Var<i64>) -> Value { unary(Op::TagInt, n) }
        fn from_i64_twin(n: Var<i64>) -> Option<Value> {
            some_if(|fail| unary::<_, bool>(Op::FitsTag, n).require(fail), || unary(Op::TagInt, n))
        }
        fn from_f64_twin(x: Var<f64>) -> Value { unary(Op::BoxFloat, x) }
        fn is_null_twin(self, value: Var<Value>) -> bool { equal(value, constant(Value::NULL)) }
        fn is_float_twin(self, value: Var<Value>) -> bool { unary(Op::IsFloat, value) }
        fn int_twin(self, value: Var<Value>) -> Option<i64> { value_if(Op::IsInt, value, || unary(Op::UntagInt, value)) }
        fn float_twin(self, value: Var<Value>) -> Option<f64> { value_if(Op::IsFloat, value, || unary(Op::UnboxFloat, value)) }
        fn object_twin(self, value: Var<Value>) -> Option<Object> { value_if(Op::IsObject, value, || value.part(0)) }
        fn is_twin(self, a: Var<Value>, b: Var<Value>) -> bool { identical::twin(a, b) }
    }

    ObjectTwins for Object {
        fn value_twin(self, object: Var<Object>) -> Value { object.part(0) }
        fn record_twin(self, object: Var<Object>) -> Record { super::record_of(object.part(0)) }
        fn set_record_twin(self, object: Var<Object>, record: Var<Record>) -> () {
            let (old, new) = (promote(super::record_of(object.part(0))), promote(record));
            super::control::assert(can_become::twin(old, new), "incompatible records");
            super::objects::store_record(object.part(0), new)
        }
    }

    RecordTwins for Record {
        fn extends_twin(self, record: Var<Record>, base: Var<Record>) -> bool { binary(Op::RecordExtends, record, base) }
        fn data_twin(self, record: Var<Record>) -> Value { record_data::twin(record) }
        fn implements_twin(self, record: Var<Record>, interface: Var<Record>) -> bool { implements::twin(record, interface) }
        fn method_twin(self, record: Var<Record>, index: Var<usize>) -> Value { method::twin(record, index) }
    }

    WeakTwins for Weak {
        fn of_twin(value: Var<Value>) -> Option<Weak> { super::downcast(value, false) }
        fn value_twin(self, weak: Var<Weak>) -> Value { weak.part(0) }
        fn target_twin(self, weak: Var<Weak>) -> Option<Object> { weak_target::twin(weak) }
    }

    FrameTwins for Frame {
        fn push_twin(length: Var<usize>) -> Frame {
            let length = operand(length);
            produce(|to| Step::FramePush { to, length })
        }
        fn pop_twin(self, frame: Var<Frame>) -> () { statement(Step::FramePop { frame: operand(frame) }) }
        fn len_twin(self, frame: Var<Frame>) -> usize { frame_length(frame) }
        fn get_twin(self, frame: Var<Frame>, index: Var<usize>) -> Value { frame_get(frame, index) }
        fn set_twin(self, frame: Var<Frame>, index: Var<usize>, value: Var<Value>) -> () {
            statement(Step::FrameSet { frame: operand(frame), index: operand(index), value: operand(value) })
        }
        fn args_twin(self, frame: Var<Frame>, first: Var<usize>, count: Var<usize>) -> Args { frame_slice(frame, first, count) }
    }

    ArgsTwins for Args {
        fn len_twin(self, args: Var<Args>) -> usize { frame_length(args.part(0)) }
        fn is_empty_twin(self, args: Var<Args>) -> bool { equal(frame_length(args.part(0)), constant(0)) }
        fn get_twin(self, args: Var<Args>, index: Var<usize>) -> Value { frame_get(args.part(0), index) }
        fn slice_twin(self, args: Var<Args>, first: Var<usize>, count: Var<usize>) -> Args { frame_slice(args.part(0), first, count) }
    }
}

macro_rules! tuple_fields {
    ($($Trait:ident $parts:tt $($field:ident $index:tt $Part:ident),*;)*) => {$(
        twins! {
            $Trait<$($Part: Data),*> for $parts {
                $(fn $field(self, whole: Var<$parts>) -> $Part { whole.split().$index })*
            }
        }
    )*};
}

tuple_fields! {
    SingleFields (A,) _0_field 0 A;
    PairFields (A, B) _0_field 0 A, _1_field 1 B;
    TripleFields (A, B, C) _0_field 0 A, _1_field 1 B, _2_field 2 C;
    QuadrupleFields (A, B, C, D) _0_field 0 A, _1_field 1 B, _2_field 2 C, _3_field 3 D;
}

pub(crate) fn is_constant<T: Data>(value: Var<T>) -> Var<bool> {
    let of = operand(value);
    produce(|to| Step::IsConstant { to, of })
}

pub(crate) fn can_call() -> Var<bool> {
    let test = |fail| produce::<bool>(|to| Step::CanCall { to }).require(fail);
    choose(test, stacks_have_room, || constant(false))
}

pub(crate) fn stacks_have_room() -> Var<bool> {
    produce(|to| Step::StacksHaveRoom { to })
}

/// `Value::is`, arranged so that a constant on the right settles the case of floats without a guard.
#[traced]
#[allow(dead_code)]
fn identical(a: Value, b: Value) -> bool {
    if let Some(y) = b.float()
        && let Some(x) = a.float()
    {
        x.to_bits() == y.to_bits()
    } else {
        a == b
    }
}

#[residual(pure)]
fn record_data(record: Record) -> Value {
    record.data()
}

#[residual(pure)]
fn implements(record: Record, interface: Record) -> bool {
    record.implements(interface)
}

#[residual(pure)]
fn method(record: Record, index: usize) -> Value {
    record.method(index)
}

/// It is asked each time, since the collector may clear it at any allocation.
#[residual(writes())]
fn weak_target(weak: Weak) -> Option<Object> {
    weak.target()
}

#[residual(pure)]
pub(super) fn layout_id(record: Record) -> u16 {
    record.header().layout
}

#[residual(pure)]
fn can_become(old: Record, new: Record) -> bool {
    old.can_become(new)
}
