//! Ints and pairs. Invariant: nil is null, and is the only value that is false.

use crate::bytecode::{Fault, Operator};
use sidewinder_gc::Value;
use sidewinder_metainterp::{object, traced};

const PRINTED_DEPTH: usize = 8;

#[object]
pub struct Pair {
    pub first: Value,
    #[immutable]
    pub rest: Value,
}

#[traced]
pub fn as_pair(value: Value) -> Result<Pair, Fault> {
    if let Some(pair) = Pair::of(value) { Ok(pair) } else { Err("expected a pair") }
}

#[traced]
#[inline(always)]
pub fn binary(operator: Operator, left: Value, right: Value) -> Result<Value, Fault> {
    let (Some(a), Some(b)) = (left.int(), right.int()) else { return Err("expected an int") };
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a.checked_mul(b).unwrap_or(i64::MAX),
        Operator::Less => return Ok(if a < b { Value::from_i32(1) } else { Value::NULL }),
        Operator::Equal => return Ok(if a == b { Value::from_i32(1) } else { Value::NULL }),
    };
    if let Some(value) = Value::from_i64(result) { Ok(value) } else { Err("the result needs more than 63 bits") }
}

/// A pair may contain itself, so what is deep is left out.
pub fn show(value: Value, depth: usize) -> String {
    match (value.int(), Pair::of(value)) {
        (Some(n), _) => n.to_string(),
        (_, Some(_)) if depth == PRINTED_DEPTH => "..".into(),
        (_, Some(pair)) => format!("(pair {} {})", show(pair.first(), depth + 1), show(pair.rest(), depth + 1)),
        _ => if value.is_null() { "nil" } else { "fn" }.into(),
    }
}
