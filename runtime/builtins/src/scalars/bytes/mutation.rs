//! The methods that only `bytearray` has. Invariant: arguments are converted before the length is read, since
//! converting them may change it.

use super::array::{ByteArray, still_exported};
use super::binary::{BYTE_RANGE, Binary, to_byte};
use super::creation::{collect_for_array, drain};
use super::sequence::{cannot_add, position_of, times};
use super::view::MemoryView;
use crate::containers::sequences::index_of;
use sidewinder_core::prelude::*;
use sidewinder_gc::Handle;

pub(super) const METHODS: &[Definition] = definitions![
    assign,
    delete,
    extend_in_place,
    repeat_in_place,
    append,
    extend,
    insert,
    pop,
    remove,
    clear,
    resize,
    reverse,
    copy,
    allocation,
    footprint,
    reduce,
    reduce_ex,
];

#[builtin(traced, name = "__setitem__")]
fn assign(cx: Cx, this: ByteArray, key: Value, value: Value) -> Result<()> {
    if let Some(index) = key.int()
        && let Some(byte) = value.int()
        && (byte as u64) < 256
        && let Some(position) = position_in(this.length(), index)
    {
        this.set(position, byte as u8);
        return Ok(());
    }
    assign_other(cx, this, key, value)
}

#[residual]
fn assign_other(cx: Cx, array: ByteArray, key: Value, value: Value) -> Result<()> {
    let Some(slice) = Slice::of(key) else {
        let index = index_of(cx, key, "bytearray")?;
        let byte = to_byte(cx, value, BYTE_RANGE)?;
        array.set(position_of(Binary::from(array), index)?, byte);
        return Ok(());
    };
    let bounds = slice.bounds(cx)?;
    if crate::is_number(value) || Str::of(value).is_some() {
        return Err(Type::TypeError.error("can assign only bytes, buffers, or iterables of ints in range(0, 256)"));
    }
    let bytes = collect_for_array(cx, value)?;
    let selection = bounds.within(array.length());
    if selection.step == 1 {
        return array.replace(cx, selection.start as usize, selection.count, bytes);
    } else if bytes.is_empty() {
        return delete_selection(cx, array, selection);
    } else if bytes.len() != selection.count {
        let (given, wanted) = (bytes.len(), selection.count);
        return Err(Type::ValueError
            .error(format!("attempt to assign bytes of size {given} to extended slice of size {wanted}")));
    }
    selection.positions().zip(bytes).for_each(|(position, byte)| array.set(position, byte));
    Ok(())
}

#[builtin(name = "__delitem__")]
fn delete(cx: Cx, this: ByteArray, key: Value) -> Result<()> {
    let Some(slice) = Slice::of(key) else {
        let index = index_of(cx, key, "bytearray")?;
        return this.splice(cx, position_of(Binary::from(this), index)?, 1, 0);
    };
    let selection = slice.bounds(cx)?.within(this.length());
    delete_selection(cx, this, selection)
}

#[collects]
fn delete_selection(cx: Cx, array: ByteArray, selection: Selection) -> Result<()> {
    if selection.step == 1 {
        return array.splice(cx, selection.start as usize, selection.count, 0);
    }
    let (Some(one_end), Some(other_end)) = (selection.positions().next(), selection.positions().next_back()) else {
        return Ok(());
    };
    let (first, extent) = (one_end.min(other_end), one_end.abs_diff(other_end) + 1);
    let stride = selection.step.unsigned_abs() as usize;
    let kept =
        (0..extent).filter(|offset| offset % stride != 0).map(|offset| array.get(first + offset)).collect::<Vec<_>>();
    array.replace(cx, first, extent, kept)
}

#[builtin(name = "__iadd__")]
fn extend_in_place(cx: Cx, this: ByteArray, other: Value) -> Result<Value> {
    let Some(suffix) = Binary::if_readable(other)? else { return Err(cannot_add(Binary::from(this), other)) };
    // In CPython the operand is exported while the receiver grows.
    if other == this.value() && this.length() > 0 {
        return Err(still_exported());
    }
    this.replace(cx, this.length(), 0, suffix.to_vec())?;
    Ok(this.value())
}

#[builtin(name = "__imul__")]
fn repeat_in_place(cx: Cx, this: ByteArray, count: Value) -> Result<Value> {
    let Some(whole) = Binary::of(times(cx, Binary::from(this), count)?) else { return Ok(NOT_IMPLEMENTED) };
    this.replace(cx, 0, this.length(), whole.to_vec())?;
    Ok(this.value())
}

#[builtin(traced)]
#[inline(always)]
fn append(cx: Cx, this: ByteArray, item: Value) -> Result<()> {
    let byte = to_byte(cx, item, BYTE_RANGE)?;
    this.push(cx, byte)
}

#[builtin]
fn extend(cx: Cx, this: ByteArray, source: Value) -> Result<()> {
    let suffix = match Binary::if_readable(source)? {
        Some(binary) => binary.to_vec(),
        _ if MemoryView::of(source).is_some() => {
            return Err(Type::TypeError.error_about("can't set bytearray slice from {}", source));
        }
        _ if Str::of(source).is_some_and(|text| text.length() > 0) => {
            return Err(Type::TypeError.error("expected iterable of integers; got: 'str'"));
        }
        _ if is_iterable(source) => {
            length_hint(cx, source)?;
            drain(cx, source, BYTE_RANGE)?
        }
        _ => return Err(Type::TypeError.error_about("can't extend bytearray with {}", source)),
    };
    this.replace(cx, this.length(), 0, suffix)
}

#[builtin]
fn insert(cx: Cx, this: ByteArray, index: i64, item: Value) -> Result<()> {
    let byte = to_byte(cx, item, BYTE_RANGE)?;
    let length = this.length() as i64;
    let position = if index < 0 { (index + length).max(0) } else { index.min(length) } as usize;
    this.splice(cx, position, 0, 1)?;
    this.set(position, byte);
    Ok(())
}

#[builtin]
fn pop(cx: Cx, this: ByteArray, index: Option<i64>) -> Result<usize> {
    let complaint = if this.length() == 0 { "pop from empty bytearray" } else { "pop index out of range" };
    let position = position_in(this.length(), index.unwrap_or(-1)).ok_or_else(|| Type::IndexError.error(complaint))?;
    let byte = this.get(position);
    this.splice(cx, position, 1, 0)?;
    Ok(byte.into())
}

#[builtin]
fn remove(cx: Cx, this: ByteArray, item: Value) -> Result<()> {
    let byte = to_byte(cx, item, BYTE_RANGE)?;
    let found = (0..this.length()).find(|&position| this.get(position) == byte);
    let position = found.ok_or_else(|| Type::ValueError.error("value not found in bytearray"))?;
    this.splice(cx, position, 1, 0)
}

#[builtin]
fn clear(cx: Cx, this: ByteArray) -> Result<()> {
    this.resize(cx, 0)
}

#[builtin]
fn resize(cx: Cx, this: ByteArray, size: i64) -> Result<()> {
    if size < 0 {
        return Err(Type::ValueError.error(format!("Can only resize to positive sizes, got {size}")));
    }
    this.resize(cx, size as usize)
}

#[builtin]
fn reverse(this: ByteArray) {
    this.with_cells(0..this.length(), |cells| {
        cells[..cells.len() / 2].iter().zip(cells.iter().rev()).for_each(|(low, high)| low.swap(high));
    });
}

#[builtin]
fn copy(this: ByteArray) -> Result<Value> {
    Binary::from(this).part(0..this.length())
}

#[builtin(name = "__alloc__")]
fn allocation(this: ByteArray) -> usize {
    this.capacity()
}

#[builtin(name = "__sizeof__")]
fn footprint(this: ByteArray) -> usize {
    ByteArray::LAYOUT.fixed_size + this.capacity()
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: ByteArray) -> Result<Tuple> {
    reduce_ex(cx, this, Some(2))
}

/// Before protocol 3, a pickle has no way to hold bytes.
#[builtin(name = "__reduce_ex__")]
fn reduce_ex(cx: Cx, this: ByteArray, protocol: Option<i64>) -> Result<Tuple> {
    let (state, binary) = (crate::call_named(cx, this.value(), "__getstate__", Vec::new())?, Binary::from(this));
    let arguments = match protocol.unwrap_or(0) {
        _ if this.length() == 0 => vec![],
        ..3 => vec![binary.to_latin1().value(), Str::from_text("latin-1").value()],
        _ => vec![super::binary::fixed(&binary.contents())?.value()],
    };
    Ok(Tuple::new(&[class_of(this.value()).value(), Tuple::new(&arguments).value(), state]))
}
