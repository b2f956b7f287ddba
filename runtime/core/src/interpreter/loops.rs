//! `for` loops, and unpacking. Invariant: a loop's state is two registers, and needs no object for the commonest cases.
//!
//! | over | first | second |
//! |---|---|---|
//! | a range with a step of one | its stop | the next number |
//! | another range | the range | the next number |
//! | a list or a tuple | the sequence | the next index |
//! | anything else | its iterator | `None` |

use super::Registers;
use crate::prelude::*;
use sidewinder_compiler::Reg;

#[traced]
#[inline]
pub(super) fn start_loop(cx: Cx, r: Registers, state: Reg, iterable: Value) -> Result<()> {
    let (source, cursor) = if let Some(range) = Range::exactly(iterable) {
        (
            if range.step() == 1 { Value::from_small_i64(range.stop()) } else { iterable },
            Value::from_small_i64(range.start()),
        )
    } else if List::exactly(iterable).is_some() || Tuple::exactly(iterable).is_some() {
        (iterable, from_length(0))
    } else {
        (iterate(cx, iterable)?, NONE)
    };
    r.set(state, source);
    r.set(state + 1, cursor);
    Ok(())
}

#[traced]
#[inline(always)]
pub(super) fn next_in_loop(cx: Cx, r: Registers, state: Reg) -> Result<Option<Value>> {
    let source = r.get(state);
    let Some(cursor) = r.get(state + 1).int() else { return next_item(cx, source) };
    let (item, next) = if let Some(stop) = source.int() {
        if cursor >= stop {
            return Ok(None);
        }
        (Value::from_small_i64(cursor), cursor + 1)
    } else if let Some(list) = List::exactly(source) {
        if cursor as usize >= list.length() {
            return Ok(None);
        }
        (list.get(cursor as usize), cursor + 1)
    } else if let Some(step) = next_in_other(source, cursor) {
        step
    } else {
        return Ok(None);
    };
    r.set(state + 1, Value::from_small_i64(next));
    Ok(Some(item))
}

#[traced]
#[inline]
fn next_in_other(source: Value, cursor: i64) -> Option<(Value, i64)> {
    if let Some(tuple) = Tuple::exactly(source) {
        return if (cursor as usize) < tuple.len() { Some((tuple.get(cursor as usize), cursor + 1)) } else { None };
    }
    let range = Range::exactly(source)?;
    if (range.step() > 0 && cursor >= range.stop()) || (range.step() < 0 && cursor <= range.stop()) {
        return None;
    }
    // One that does not fit is past the stop, so the stop will do as well.
    let next = cursor + range.step();
    Some((Value::from_small_i64(cursor), if Value::from_i64(next).is_some() { next } else { range.stop() }))
}

#[traced]
#[inline(always)]
pub(super) fn unpack(cx: Cx, r: Registers, source: Value, first: Reg, count: u16) -> Result<()> {
    if let Some(tuple) = Tuple::exactly(source)
        && tuple.len() == count as usize
    {
        spread(r, tuple, first, count);
    } else if let Some(list) = List::exactly(source)
        && list.length() == count as usize
    {
        #[unroll]
        for index in 0..count {
            r.set(first + index, list.get(index as usize));
        }
    } else {
        spread(r, take_exactly(cx, source, count as usize)?, first, count);
    }
    Ok(())
}

#[traced]
#[inline(always)]
pub(super) fn spread(r: Registers, items: Tuple, first: Reg, count: u16) {
    #[unroll]
    for index in 0..count {
        r.set(first + index, items.get(index as usize));
    }
}

#[collects]
fn start_unpacking(cx: Cx, source: Value) -> Result<Value> {
    if is_iterable(source) {
        iterate(cx, source)
    } else {
        Err(Type::TypeError.error_about("cannot unpack non-iterable {} object", source))
    }
}

#[residual]
fn take_exactly(cx: Cx, source: Value, count: usize) -> Result<Tuple> {
    let iterator = start_unpacking(cx, source)?;
    let mut items: Vec<Value> = Vec::new();
    while items.len() <= count
        && let Some(item) = next_item(cx, iterator)?
    {
        items.push(item);
    }
    let known = List::exactly(source)
        .map(List::length)
        .or(Tuple::exactly(source).map(Tuple::len))
        .or(Dict::exactly(source).map(Dict::length));
    Err(Type::ValueError.error(match (items.len(), known) {
        (got, _) if got == count => return Ok(Tuple::new(&items)),
        (got, _) if got < count => format!("not enough values to unpack (expected {count}, got {got})"),
        (_, Some(got)) => format!("too many values to unpack (expected {count}, got {got})"),
        (_, None) => format!("too many values to unpack (expected {count})"),
    }))
}

/// The middle item of the result is the list.
#[residual]
pub(super) fn unpack_starred(cx: Cx, source: Value, before: usize, after: usize) -> Result<Tuple> {
    let items = List::collect(cx, start_unpacking(cx, source)?)?.to_vec();
    if items.len() < before + after {
        return Err(Type::ValueError.error(format!(
            "not enough values to unpack (expected at least {}, got {})",
            before + after,
            items.len()
        )));
    }
    let middle = List::from_slice(&items[before..items.len() - after]).value();
    Ok(Tuple::new(&[&items[..before], &[middle], &items[items.len() - after..]].concat()))
}
