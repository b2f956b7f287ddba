//! The guest's arithmetic. Invariant: an int that leaves its 63 bits becomes a float, and never wraps.

use crate::bytecode::Operator;
use crate::interpreter::{DIVISION_BY_ZERO, Outcome, WRONG_TYPE};
use sidewinder_gc::Value;
use sidewinder_metainterp::traced;

#[traced]
pub fn binary(operator: Operator, left: Value, right: Value) -> Outcome {
    if let Some(a) = left.int()
        && let Some(b) = right.int()
    {
        if b == 0 && matches!(operator, Operator::Divide | Operator::Remainder) {
            return Err(DIVISION_BY_ZERO);
        } else if let Some(result) = on_ints(operator, a, b) {
            return Ok(result);
        }
    }
    let (x, y) = (to_float(left)?, to_float(right)?);
    Ok(match operator {
        Operator::Add => Value::from_f64(x + y),
        Operator::Subtract => Value::from_f64(x - y),
        Operator::Multiply => Value::from_f64(x * y),
        Operator::Divide => Value::from_f64(x / y),
        Operator::Less => Value::from_i32((x < y) as i32),
        Operator::Equal => Value::from_i32((x == y) as i32),
        _ => return Err(WRONG_TYPE),
    })
}

#[traced]
fn on_ints(operator: Operator, a: i64, b: i64) -> Option<Value> {
    Value::from_i64(match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Subtract => a.checked_sub(b)?,
        Operator::Multiply => a.checked_mul(b)?,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        Operator::And => a & b,
        Operator::Xor => a ^ b,
        Operator::ShiftRight => a >> (b & 63),
        Operator::Less => (a < b) as i64,
        Operator::Equal => (a == b) as i64,
    })
}

#[traced]
fn to_float(number: Value) -> Result<f64, Value> {
    match (number.int(), number.float()) {
        (Some(n), _) => Ok(n as f64),
        (_, Some(x)) => Ok(x),
        _ => Err(WRONG_TYPE),
    }
}
