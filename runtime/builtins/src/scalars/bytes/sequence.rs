//! `bytes` and `bytearray` as sequences. Invariant: a size is read after anything that may run Python code.

use super::binary::Binary;
use crate::cannot_repeat;
use crate::containers::comparison_methods;
use crate::containers::sequences::{index_of, repetitions};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![repr, text, len, item, plus, times, reflected_times];
pub(super) const ORDERINGS: &[Definition] = COMPARISONS;

comparison_methods!(compare_contents, Binary);

/// `bytes` leaves the other kinds to compare themselves with it.
#[collects]
fn compare_contents(cx: Cx, operator: Comparison, this: Binary, other: Value) -> Result<Value> {
    let operand = if this.is_mutable() { Binary::if_readable(other)? } else { Bytes::of(other).map(Binary::from) };
    let Some(operand) = operand else { return Ok(NOT_IMPLEMENTED) };
    let common = this.size().min(operand.size());
    let order = this.run(0..common).cmp(&operand.run(0..common)).then(this.size().cmp(&operand.size()));
    Ok(from_bool(satisfies(operator, Some(order))))
}

#[builtin(name = "__repr__")]
fn repr(this: Binary) -> Result<Str> {
    check_scratch(this.size(), this.size() * SCRATCH_PER_CHARACTER)?;
    let literal = sidewinder_text::repr::bytes(&this.contents());
    if !this.is_mutable() {
        return Ok(literal.into());
    }
    // A bytearray escapes single quotes even between double ones.
    let literal = if literal.ends_with('"') { literal.replace('\'', "\\'") } else { literal };
    Ok(format!("{}({literal})", type_name(this.value())).into())
}

#[builtin(name = "__str__")]
fn text(this: Binary) -> Result<Str> {
    repr(this)
}

#[builtin(name = "__hash__")]
pub(super) fn hash(this: Bytes) -> i64 {
    hash_bytes(this.bytes())
}

#[builtin(traced, name = "__len__")]
fn len(this: Binary) -> usize {
    this.size()
}

#[builtin(traced, name = "__getitem__")]
fn item(cx: Cx, this: Binary, key: Value) -> Result<Value> {
    if let Some(index) = key.int()
        && let Some(position) = position_in(this.size(), index)
    {
        return Ok(from_length(this.get(position) as usize));
    }
    other_item(cx, this, key)
}

#[residual]
fn other_item(cx: Cx, binary: Binary, key: Value) -> Result<Value> {
    let Some(slice) = Slice::of(key) else {
        let index = index_of(cx, key, if binary.is_mutable() { "bytearray" } else { "byte" })?;
        return Ok(from_length(binary.get(position_of(binary, index)?).into()));
    };
    let selection = slice.bounds(cx)?.within(binary.size());
    if selection.step == 1 {
        return binary.part(selection.start as usize..selection.start as usize + selection.count);
    }
    binary.holding(&selection.positions().map(|position| binary.get(position)).collect::<Vec<_>>())
}

pub(super) fn position_of(binary: Binary, index: i64) -> Result<usize> {
    let complaint = if binary.is_mutable() { "bytearray index out of range" } else { "index out of range" };
    position_in(binary.size(), index).ok_or_else(|| Type::IndexError.error(complaint))
}

pub(super) fn cannot_add(binary: Binary, other: Value) -> Exception {
    let complaint = format!("can't concat {} to {}", type_name(other), type_name(binary.value()));
    Type::TypeError.error(complaint)
}

#[builtin(name = "__add__")]
fn plus(this: Binary, other: Value) -> Result<Value> {
    let Some(suffix) = Binary::if_readable(other)? else { return Err(cannot_add(this, other)) };
    check_size(this.size() + suffix.size())?;
    this.holding(&[this.contents(), suffix.contents()].concat())
}

#[builtin(name = "__mul__")]
pub(super) fn times(cx: Cx, this: Binary, count: Value) -> Result<Value> {
    let Some(copies) = repetitions(cx, count)? else { return Err(cannot_repeat(count)) };
    if copies == 1 {
        return this.part(0..this.size());
    }
    let size = this.size().saturating_mul(copies);
    if size > isize::MAX as usize && !this.is_mutable() {
        return Err(Type::OverflowError.error("repeated bytes are too long"));
    }
    cx.make_room(size)?;
    this.holding(&repeat_bytes(this.to_vec(), copies)?)
}

#[builtin(name = "__rmul__")]
fn reflected_times(cx: Cx, this: Binary, count: Value) -> Result<Value> {
    times(cx, this, count)
}
