//! The functions of `_operator`. Each is traced, so it costs a loop what the operator itself would.

use sidewinder_builtins::{Buffer, is_sequence};
use sidewinder_core::prelude::*;

#[builtin(name = "_operator")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, ARITHMETIC);
    module.define(cx, COMPARISONS);
    module.define(cx, definitions![neg, pos, invert, inv, abs, index, truth, not_, is_, is_not, is_none, is_not_none]);
    module.define(cx, definitions![getitem, setitem, delitem, has, concat, iconcat, count_of, index_of]);
    module.define(cx, definitions![invoke, estimate, compare_digest]);
    crate::getters::install(cx, module);
}

macro_rules! arithmetic {
    ($($Operator:ident $name:ident $python_name:literal $in_place:ident,)*) => {
        $(
            #[builtin(traced, name = $python_name)]
            fn $name(cx: Cx, a: Value, b: Value) -> Result<Value> {
                apply(cx, BinaryOperator::$Operator, a, b, false)
            }

            #[builtin(traced)]
            fn $in_place(cx: Cx, a: Value, b: Value) -> Result<Value> {
                apply(cx, BinaryOperator::$Operator, a, b, true)
            }
        )*
        const ARITHMETIC: &[Definition] = definitions![$($name, $in_place),*];
    };
}

arithmetic! {
    Add sum "add" iadd, Subtract sub "sub" isub, Multiply mul "mul" imul, MatrixMultiply matmul "matmul" imatmul,
    TrueDivide truediv "truediv" itruediv, FloorDivide floordiv "floordiv" ifloordiv, Modulo modulo "mod" imod,
    Power pow "pow" ipow, ShiftLeft lshift "lshift" ilshift, ShiftRight rshift "rshift" irshift,
    And and "and_" iand, Or or "or_" ior, Xor xor "xor" ixor,
}

/// One native copy of the operators' fast paths serves all of them.
#[traced]
#[inline(never)]
fn apply(cx: Cx, operator: BinaryOperator, a: Value, b: Value, in_place: bool) -> Result<Value> {
    match operator {
        BinaryOperator::Add => add(cx, a, b, in_place),
        BinaryOperator::Subtract => subtract(cx, a, b, in_place),
        BinaryOperator::Multiply => multiply(cx, a, b, in_place),
        _ => binary(cx, operator, a, b, in_place),
    }
}

macro_rules! comparisons {
    ($($name:ident $Operator:ident),*) => {
        $(
            #[builtin(traced)]
            fn $name(cx: Cx, a: Value, b: Value) -> Result<Value> {
                compare(cx, Comparison::$Operator, a, b)
            }
        )*
        const COMPARISONS: &[Definition] = definitions![$($name),*];
    };
}

comparisons!(lt Less, le LessOrEqual, eq Equal, ne NotEqual, gt Greater, ge GreaterOrEqual);

#[builtin(traced)]
fn neg(cx: Cx, a: Value) -> Result<Value> {
    unary(cx, UnaryOperator::Negative, a)
}

#[builtin(traced)]
fn pos(cx: Cx, a: Value) -> Result<Value> {
    unary(cx, UnaryOperator::Positive, a)
}

#[builtin(traced)]
fn invert(cx: Cx, a: Value) -> Result<Value> {
    unary(cx, UnaryOperator::Invert, a)
}

#[builtin(traced)]
fn inv(cx: Cx, a: Value) -> Result<Value> {
    invert(cx, a)
}

#[builtin(traced)]
fn abs(cx: Cx, a: Value) -> Result<Value> {
    match class_of(a).special(Name::Abs) {
        Some(method) => call_method_0(cx, method, a),
        None => Err(Type::TypeError.error_about("bad operand type for abs(): '{}'", a)),
    }
}

#[builtin(traced)]
fn index(cx: Cx, a: Value) -> Result<Value> {
    if a.int().is_some() { Ok(a) } else { to_integer(cx, a) }
}

#[builtin(traced)]
fn truth(a: bool) -> bool {
    a
}

#[builtin(traced)]
fn not_(a: bool) -> bool {
    !a
}

#[builtin(traced)]
fn is_(a: Value, b: Value) -> bool {
    a.is(b)
}

#[builtin(traced)]
fn is_not(a: Value, b: Value) -> bool {
    !a.is(b)
}

#[builtin(traced)]
fn is_none(a: Value) -> bool {
    a == NONE
}

#[builtin(traced)]
fn is_not_none(a: Value) -> bool {
    a != NONE
}

#[builtin(traced)]
fn getitem(cx: Cx, a: Value, b: Value) -> Result<Value> {
    get_item(cx, a, b)
}

#[builtin(traced)]
fn setitem(cx: Cx, a: Value, b: Value, c: Value) -> Result<()> {
    set_item(cx, a, b, c)
}

#[builtin(traced)]
fn delitem(cx: Cx, a: Value, b: Value) -> Result<()> {
    delete_item(cx, a, b)
}

#[builtin(traced, name = "contains")]
fn has(cx: Cx, a: Value, b: Value) -> Result<bool> {
    contains(cx, a, b)
}

fn concatenable(a: Value) -> Result<Value> {
    Some(a)
        .filter(|&a| is_sequence(a))
        .ok_or_else(|| Type::TypeError.error_about("'{}' object can't be concatenated", a))
}

#[builtin]
fn concat(cx: Cx, a: Value, b: Value) -> Result<Value> {
    sum(cx, concatenable(a)?, b)
}

#[builtin]
fn iconcat(cx: Cx, a: Value, b: Value) -> Result<Value> {
    iadd(cx, concatenable(a)?, b)
}

#[collects]
fn items_of(cx: Cx, container: Value) -> Result<Value> {
    if !is_iterable(container) {
        return Err(Type::TypeError.error_about("argument of type '{}' is not iterable", container));
    }
    iterate(cx, container)
}

#[builtin(name = "countOf")]
fn count_of(cx: Cx, a: Value, b: Value) -> Result<usize> {
    let (iterator, mut count) = (items_of(cx, a)?, 0);
    while let Some(item) = next_item(cx, iterator)? {
        count += usize::from(equal(cx, item, b)?);
    }
    Ok(count)
}

#[builtin(name = "indexOf")]
fn index_of(cx: Cx, a: Value, b: Value) -> Result<usize> {
    let (iterator, mut position) = (items_of(cx, a)?, 0);
    while let Some(item) = next_item(cx, iterator)? {
        if equal(cx, item, b)? {
            return Ok(position);
        }
        position += 1;
    }
    Err(Type::ValueError.error("sequence.index(x): x not in sequence"))
}

#[builtin(traced, name = "call")]
fn invoke(cx: Cx, obj: Value, _args: Args, keywords: Keywords) -> Result<Value> {
    call(cx, obj, keywords.args.slice(1, keywords.args.len() - 1), keywords.names)
}

#[builtin(name = "length_hint")]
fn estimate(cx: Cx, obj: Value, default: Option<i64>) -> Result<i64> {
    Ok(length_hint(cx, obj)?.or(default).unwrap_or(0))
}

/// Its time depends on the length of `b` alone.
#[builtin(name = "_compare_digest")]
fn compare_digest(cx: Cx, a: Value, b: Value) -> Result<bool> {
    let (first, second): (Vec<u8>, Vec<u8>) = if let Some(texts) = Str::of(a).zip(Str::of(b)) {
        let ascii =
            |text: Str| text.codes().map(|code| u8::try_from(code).ok().filter(u8::is_ascii)).collect::<Option<_>>();
        let complaint = || Type::TypeError.error("comparing strings with non-ASCII characters is not supported");
        ascii(texts.0).zip(ascii(texts.1)).ok_or_else(complaint)?
    } else if Buffer::is_offered_by(a) || Buffer::is_offered_by(b) {
        (Buffer::of(cx, a)?.to_vec(), Buffer::of(cx, b)?.to_vec())
    } else {
        let (left, right) = (type_name(a), type_name(b));
        let message = format!("unsupported operand types(s) or combination of types: '{left}' and '{right}'");
        return Err(Type::TypeError.error(message));
    };
    let has_same_length = first.len() == second.len();
    let compared = std::hint::black_box(if has_same_length { &first } else { &second });
    let difference = compared.iter().zip(&second).fold(0, |all, (x, y)| std::hint::black_box(all | x ^ y));
    Ok(has_same_length & (difference == 0))
}
