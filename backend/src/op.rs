//! The operation table. Invariant: each operation's signature and meaning stand here and nowhere else.
//!
//! The printer, parser, verifier, constant folder, blackhole and reference CPU all derive from it. Every pure operation
//! is total, so none can trap: shift counts wrap, division by zero gives zero, and casts saturate as Rust's do.

use sidewinder_gc::{Record, Value};

/// What a register holds. Only a `Value` concerns the collector.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// Any 64 bits.
    Int,
    /// An `f64`.
    Float,
    /// A guest's word.
    Value,
    /// That of an instruction with no result.
    Void,
}

/// An operand or a result, as the table declares it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Form {
    /// Any value of this type.
    Of(Type),
    /// An `Int` that is 0 or 1.
    Flag,
    /// A `Value` that is a type record.
    Record,
    /// An `Int` constant.
    Immediate,
    /// Of the type that the descr gives.
    Described,
    /// The call whose results these are.
    Call,
}

/// How the Rust types in the table map to forms and bits.
trait Operand {
    const FORM: Form;
    unsafe fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! operand {
    ($($ty:ty, $form:expr, |$bits:ident| $from:expr, |$this:ident| $to:expr;)*) => {$(
        impl Operand for $ty {
            const FORM: Form = $form;
            #[inline(always)]
            unsafe fn from_bits($bits: u64) -> Self {
                $from
            }
            #[inline(always)]
            fn bits(self) -> u64 {
                let $this = self;
                $to
            }
        }
    )*};
}

operand! {
    i64, Form::Of(Type::Int), |bits| bits as i64, |n| n as u64;
    u64, Form::Of(Type::Int), |bits| bits, |n| n;
    bool, Form::Flag, |bits| bits != 0, |flag| flag.into();
    f64, Form::Of(Type::Float), |bits| f64::from_bits(bits), |x| x.to_bits();
    // SAFETY: the promise made to `evaluate`.
    Record, Form::Record, |bits| unsafe { Record::from_bits(bits) }, |record| record.word().bits();
    // SAFETY: the promise made to `evaluate`.
    Value, Form::Of(Type::Value), |bits| unsafe { Value::from_bits(bits) }, |value| value.bits();
}

/// The properties that passes ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Properties;

#[allow(non_upper_case_globals)]
impl Properties {
    /// The result depends on the operands alone.
    const pure: u16 = 1;
    const commutes: u16 = 1 << 1;
    /// It may be dropped if its result is unused.
    const removable: u16 = 1 << 2;
    const guard: u16 = 1 << 3;
    /// After the declared operands comes a list of any length.
    const variadic: u16 = 1 << 4;
    const field: u16 = 1 << 5;
    const call: u16 = 1 << 6;
    /// Nothing follows it.
    const ends: u16 = 1 << 7;
}

macro_rules! form {
    (Flag) => {
        Form::Flag
    };
    (Immediate) => {
        Form::Immediate
    };
    (Described) => {
        Form::Described
    };
    (Call) => {
        Form::Call
    };
    ($ty:ident) => {
        Form::Of(Type::$ty)
    };
}

macro_rules! operations {
    (
        pure { $($(#[$pure_doc:meta])* $Pure:ident $pure_name:literal ($($a:ident: $A:ty),*) -> $R:ty $([$commutes:ident])? = $meaning:expr;)* }
        other { $($(#[$doc:meta])* $Other:ident $name:literal ($($F:ident),*) -> $Result:ident [$($property:ident),*];)* }
    ) => {
        /// An operation. The table that defines these gives the meaning of each.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum Op {
            $($(#[$pure_doc])* $Pure,)*
            $($(#[$doc])* $Other,)*
        }

        impl Op {
            /// In the table's order.
            pub const ALL: &[Op] = &[$(Op::$Pure,)* $(Op::$Other,)*];

            /// As the text of a trace spells it.
            pub fn name(self) -> &'static str {
                [$($pure_name,)* $($name,)*][self as usize]
            }

            /// Not counting its descr or its list.
            #[inline]
            pub fn operands(self) -> &'static [Form] {
                const FORMS: &[&[Form]] = &[$(&[$(<$A>::FORM),*],)* $(&[$(form!($F)),*],)*];
                FORMS[self as usize]
            }

            /// What it defines.
            #[inline]
            pub fn result(self) -> Form {
                const FORMS: &[Form] = &[$(<$R>::FORM,)* $(form!($Result),)*];
                FORMS[self as usize]
            }

            #[inline]
            fn has(self, property: u16) -> bool {
                const PROPERTIES: &[u16] = &[
                    $(Properties::pure | Properties::removable $(| Properties::$commutes)?,)*
                    $(0 $(| Properties::$property)*,)*
                ];
                PROPERTIES[self as usize] & property != 0
            }

            /// The result of a pure operation. Operands that it does not have are ignored.
            ///
            /// # Safety
            /// Each operand declared a `Value` or a `Record` is a live one.
            #[inline]
            pub unsafe fn evaluate(self, operands: [u64; 3]) -> u64 {
                let mut operands = operands.into_iter();
                match self {
                    $(Op::$Pure => {
                        // SAFETY: the caller's promise.
                        $(let $a = unsafe { <$A as Operand>::from_bits(operands.next().unwrap_or(0)) };)*
                        <$R as Operand>::bits($meaning)
                    })*
                    _ => panic!("`{}` is not pure", self.name()),
                }
            }
        }
    };
}

operations! {
    pure {
        IntAdd "int_add" (a: i64, b: i64) -> i64 [commutes] = a.wrapping_add(b);
        IntSub "int_sub" (a: i64, b: i64) -> i64 = a.wrapping_sub(b);
        IntMul "int_mul" (a: i64, b: i64) -> i64 [commutes] = a.wrapping_mul(b);
        IntMulHigh "int_mul_high" (a: i64, b: i64) -> i64 [commutes] = ((i128::from(a) * i128::from(b)) >> 64) as i64;
        UintMulHigh "uint_mul_high" (a: u64, b: u64) -> u64 [commutes] = ((u128::from(a) * u128::from(b)) >> 64) as u64;
        IntDiv "int_div" (a: i64, b: i64) -> i64 = if b == 0 { 0 } else { a.wrapping_div(b) };
        IntRem "int_rem" (a: i64, b: i64) -> i64 = if b == 0 { 0 } else { a.wrapping_rem(b) };
        UintDiv "uint_div" (a: u64, b: u64) -> u64 = a.checked_div(b).unwrap_or(0);
        UintRem "uint_rem" (a: u64, b: u64) -> u64 = a.checked_rem(b).unwrap_or(0);
        IntAnd "int_and" (a: i64, b: i64) -> i64 [commutes] = a & b;
        IntOr "int_or" (a: i64, b: i64) -> i64 [commutes] = a | b;
        IntXor "int_xor" (a: i64, b: i64) -> i64 [commutes] = a ^ b;
        IntShl "int_shl" (a: i64, n: i64) -> i64 = a << (n & 63);
        IntShr "int_shr" (a: i64, n: i64) -> i64 = a >> (n & 63);
        UintShr "uint_shr" (a: u64, n: i64) -> u64 = a >> (n & 63);
        SignExtend8 "sign_extend_8" (a: i64) -> i64 = (a as i8).into();
        SignExtend16 "sign_extend_16" (a: i64) -> i64 = (a as i16).into();
        SignExtend32 "sign_extend_32" (a: i64) -> i64 = (a as i32).into();

        IntEq "int_eq" (a: i64, b: i64) -> bool [commutes] = a == b;
        IntLt "int_lt" (a: i64, b: i64) -> bool = a < b;
        UintLt "uint_lt" (a: u64, b: u64) -> bool = a < b;
        IntBetween "int_between" (a: i64, start: i64, end: i64) -> bool = (start..end).contains(&a);
        Not "not" (a: bool) -> bool = !a;
        AddOverflows "add_overflows" (a: i64, b: i64) -> bool [commutes] = a.checked_add(b).is_none();
        SubOverflows "sub_overflows" (a: i64, b: i64) -> bool = a.checked_sub(b).is_none();
        MulOverflows "mul_overflows" (a: i64, b: i64) -> bool [commutes] = a.checked_mul(b).is_none();

        FloatAdd "float_add" (a: f64, b: f64) -> f64 = a + b;
        FloatSub "float_sub" (a: f64, b: f64) -> f64 = a - b;
        FloatMul "float_mul" (a: f64, b: f64) -> f64 = a * b;
        FloatDiv "float_div" (a: f64, b: f64) -> f64 = a / b;
        FloatNeg "float_neg" (a: f64) -> f64 = -a;
        FloatAbs "float_abs" (a: f64) -> f64 = a.abs();
        FloatSqrt "float_sqrt" (a: f64) -> f64 = a.sqrt();
        FloatEq "float_eq" (a: f64, b: f64) -> bool [commutes] = a == b;
        FloatLt "float_lt" (a: f64, b: f64) -> bool = a < b;
        FloatLe "float_le" (a: f64, b: f64) -> bool = a <= b;
        IntToFloat "int_to_float" (a: i64) -> f64 = a as f64;
        FloatToInt "float_to_int" (a: f64) -> i64 = a as i64;
        UintToFloat "uint_to_float" (a: u64) -> f64 = a as f64;
        FloatToUint "float_to_uint" (a: f64) -> u64 = a as u64;
        FloatToBits "float_to_bits" (a: f64) -> u64 = a.to_bits();
        BitsToFloat "bits_to_float" (a: u64) -> f64 = f64::from_bits(a);
        /// An `f32` is held as the `f64` that equals it. Rounding after each operation gives exactly `f32` arithmetic.
        RoundToSingle "round_to_single" (a: f64) -> f64 = (a as f32).into();
        IntToSingle "int_to_single" (a: i64) -> f64 = (a as f32).into();
        SingleToBits "single_to_bits" (a: f64) -> u64 = (a as f32).to_bits().into();
        BitsToSingle "bits_to_single" (a: u64) -> f64 = f32::from_bits(a as u32).into();

        RecordExtends "record_extends" (a: Record, base: Record) -> bool = a.extends(base);
        IsInt "is_int" (a: Value) -> bool = a.int().is_some();
        /// Boxed or not.
        IsFloat "is_float" (a: Value) -> bool = a.float().is_some();
        IsObject "is_object" (a: Value) -> bool = a.object().is_some();
        ValueEq "value_eq" (a: Value, b: Value) -> bool [commutes] = a == b;
        FitsTag "fits_tag" (a: i64) -> bool = Value::from_i64(a).is_some();
        /// Only of a number that fits.
        TagInt "tag_int" (a: i64) -> Value = Value::from_small_i64(a);
        /// Only of an int.
        UntagInt "untag_int" (a: Value) -> i64 = a.bits() as i64 >> 1;
        /// May allocate, but never collects.
        BoxFloat "box_float" (a: f64) -> Value = Value::from_f64(a);
        /// Only of a float.
        UnboxFloat "unbox_float" (a: Value) -> f64 = a.float().unwrap_or(0.0);
    }
    other {
        /// One of the trace's parameters. They come first.
        Input "input" () -> Described [];
        /// A second name for its operand, which a label can carry apart from the first.
        Copy "copy" (Described) -> Described [removable];

        Load "load" (Value) -> Described [field, removable];
        /// With a write barrier, if the field holds a value.
        Store "store" (Value, Described) -> Void [field];
        LoadItem "load_item" (Value, Int) -> Described [field, removable];
        StoreItem "store_item" (Value, Int, Described) -> Void [field];
        /// Its list is an array and an index to copy from, an array and an index to copy to, and a count. They may
        /// overlap.
        CopyItems "copy_items" () -> Void [field, variadic];
        /// Like `load_item`, from an address outside the heap, which need not be aligned.
        RawLoad "raw_load" (Int, Int) -> Described [field, removable];
        RawStore "raw_store" (Int, Int, Described) -> Void [field];
        /// Does nothing, but no collection before it frees the object.
        KeepAlive "keep_alive" (Value) -> Void [];
        /// A zeroed young object with this header and size. May collect. If it has items, its length is stored next.
        New "new" (Immediate, Immediate) -> Value [removable];

        /// The slot at this distance from the top of the value stack.
        StackLoad "stack_load" (Immediate) -> Value [removable];
        StackStore "stack_store" (Immediate, Value) -> Void [];
        /// Moves the top of the value stack by this many slots.
        StackGrow "stack_grow" (Immediate) -> Void [];
        /// The address of the slot at this distance from the top, for a call's argument.
        StackAddress "stack_address" (Immediate) -> Int [removable];
        CallsLeft "calls_left" () -> Int [removable];
        AddCallsLeft "add_calls_left" (Immediate) -> Void [];
        /// Whether neither the value stack nor the native one is past its limit.
        StacksHaveRoom "stacks_have_room" () -> Flag [removable];
        /// Whether the interpreter's poll has something to do.
        PollWanted "poll_wanted" () -> Flag [removable];

        Call "call" () -> Void [call, variadic];
        /// Calls this address, and not the descr's.
        CallIndirect "call_indirect" (Int) -> Void [call, variadic];
        /// Costs only a branch while the flag is false. The callee has no results, and does not collect.
        CallIf "call_if" (Flag) -> Void [call, variadic];
        /// Calls what is installed at this entry, with values. Its results are those of `finish`. May do anything.
        CallTrace "call_trace" (Immediate) -> Void [variadic];
        /// One result of a call. Nothing but other results comes between them.
        Result "result" (Call, Immediate) -> Described [removable];

        GuardTrue "guard_true" (Flag) -> Void [guard];
        GuardFalse "guard_false" (Flag) -> Void [guard];
        /// Fails once its trace has been invalidated.
        GuardNotInvalidated "guard_not_invalidated" () -> Void [guard];
        /// Fails if the activation was forced during the call before it. That call can read what the guard hands over.
        GuardNotForced "guard_not_forced" () -> Void [guard];

        /// The head of the trace's loop. From here on its operands, and no other earlier results, can be used.
        Label "label" () -> Void [variadic];
        /// Goes back to the label, giving its operands new contents.
        Jump "jump" () -> Void [variadic, ends];
        /// The same, to the label of the compiled trace with this id.
        JumpToLabel "jump_to_label" (Immediate) -> Void [variadic, ends];
        /// A tail call of this entry.
        JumpToTrace "jump_to_trace" (Immediate) -> Void [variadic, ends];
        /// Returns whether all went well, and the result or the error.
        Finish "finish" (Flag, Value) -> Void [ends];
    }
}

macro_rules! questions {
    ($($question:ident = $property:ident),*) => {
        impl Op {$(
            #[inline]
            pub fn $question(self) -> bool {
                self.has(Properties::$property)
            }
        )*}
    };
}

questions! {
    is_pure = pure, commutes = commutes, is_removable = removable, is_guard = guard, is_variadic = variadic,
    has_field_descr = field, has_call_descr = call, ends_trace = ends
}

impl Op {
    /// Whether `result` can name it.
    #[inline]
    pub fn is_call(self) -> bool {
        self.has_call_descr() || self == Op::CallTrace
    }
}

impl Form {
    /// `None` if it depends on a descr.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        match self {
            Form::Of(ty) => Some(ty),
            Form::Flag | Form::Immediate => Some(Type::Int),
            Form::Record => Some(Type::Value),
            Form::Call => Some(Type::Void),
            Form::Described => None,
        }
    }
}
