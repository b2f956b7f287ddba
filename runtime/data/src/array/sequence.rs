//! An array as a mutable sequence. Invariant: its length is read again after anything that may run Python code.

use super::conversion::append_bytes;
use super::items::{bits_for, item_at};
use sidewinder_builtins::{TypedArray, cannot_repeat, comparison_methods, itself, repetitions};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, class: Class) {
    class.define(cx, COMPARISONS);
    class.define(cx, definitions![size, iter, subscript, assign, delete, has, index, count, copy, deep_copy]);
    class.define(cx, definitions![append, extend, insert, pop, remove, clear, reverse]);
    class.define(cx, definitions![concatenate, extend_in_place, repeat, repeat_reflected, repeat_in_place]);
    let iterator =
        Class::builtin(cx, ClassSpec::of::<ArrayIterator>("array.arrayiterator").sealed(), over_array::RESUMING);
    iterator.define(cx, definitions![itself, next]);
}

#[builtin(traced, name = "__len__")]
fn size(this: TypedArray) -> usize {
    this.length()
}

#[object]
struct ArrayIterator {
    /// `None` once it is exhausted, so that it stays so.
    array: Option<TypedArray>,
    index: usize,
}

sidewinder_core::builtin_handles!(ArrayIterator "array.arrayiterator");
sidewinder_builtins::resuming_methods!(over_array: ArrayIterator, array, length, Tuple::new(&[]));

#[builtin(traced, name = "__iter__")]
fn iter(this: TypedArray) -> ArrayIterator {
    ArrayIterator::new(Some(this), 0)
}

#[builtin(traced, name = "__next__")]
fn next(this: ArrayIterator) -> Result<Value> {
    let position = this.index();
    if let Some(array) = this.array()
        && position < array.length()
    {
        this.set_index(position + 1);
        return item_at(array, position);
    }
    this.set_array(None);
    Ok(EXHAUSTED)
}

/// An empty exact array of the same type.
fn like(model: TypedArray) -> TypedArray {
    TypedArray::empty(Record::default_of::<TypedArray>(), model.letter(), model.kind(), model.item_size())
}

#[collects]
fn holding(cx: Cx, model: TypedArray, bytes: Vec<u8>) -> Result<Value> {
    let made = like(model);
    append_bytes(cx, made, bytes).and(Ok(made.value()))
}

fn contents(array: TypedArray) -> Vec<u8> {
    array.read(0..array.size())
}

#[collects]
fn index_in(cx: Cx, key: Value) -> Result<i64> {
    if class_of(key).special(Name::Index).is_none() {
        return Err(Type::TypeError.error("array indices must be integers"));
    }
    sidewinder_builtins::index_of(cx, key, "array")
}

#[builtin(traced, name = "__getitem__")]
fn subscript(cx: Cx, this: TypedArray, key: Value) -> Result<Value> {
    if let Some(number) = key.int()
        && let Some(position) = position_in(this.length(), number)
    {
        return item_at(this, position);
    }
    other_item(cx, this, key)
}

#[residual]
fn other_item(cx: Cx, array: TypedArray, key: Value) -> Result<Value> {
    let Some(slice) = Slice::of(key) else {
        let number = index_in(cx, key)?;
        let position = position_in(array.length(), number);
        return item_at(array, position.ok_or_else(|| Type::IndexError.error("array index out of range"))?);
    };
    let (selection, selected) = (slice.bounds(cx)?.within(array.length()), like(array));
    selected.splice(cx, 0, 0, selection.count)?;
    selection.positions().enumerate().for_each(|(to, from)| selected.set(to, array.get(from)));
    Ok(selected.value())
}

#[traced]
fn assigned_position(array: TypedArray, number: i64) -> Result<usize> {
    match position_in(array.length(), number) {
        Some(position) => Ok(position),
        None => Err(Type::IndexError.fixed_error("array assignment index out of range")),
    }
}

#[builtin(traced, name = "__setitem__")]
fn assign(cx: Cx, this: TypedArray, key: Value, value: Value) -> Result<()> {
    let Some(number) = key.int() else { return assign_other(cx, this, key, value) };
    assign_item(cx, this, number, value)
}

#[traced]
#[inline]
fn assign_item(cx: Cx, array: TypedArray, number: i64, value: Value) -> Result<()> {
    assigned_position(array, number)?;
    let bits = bits_for(cx, array, value)?;
    array.set(assigned_position(array, number)?, bits);
    Ok(())
}

fn same_type(array: TypedArray, other: TypedArray, complaint: &str) -> Result<TypedArray> {
    if array.letter() == other.letter() { Ok(other) } else { Err(Type::TypeError.error(complaint)) }
}

const BAD_ARGUMENT: &str = "bad argument type for built-in operation";

#[residual]
fn assign_other(cx: Cx, array: TypedArray, key: Value, value: Value) -> Result<()> {
    let Some(slice) = Slice::of(key) else { return assign_item(cx, array, index_in(cx, key)?, value) };
    let selection = slice.bounds(cx)?.within(array.length());
    let complaint = "can only assign array (not \"{}\") to array slice";
    let source = TypedArray::of(value).ok_or_else(|| Type::TypeError.error_about(complaint, value))?;
    let (given, bytes) = (same_type(array, source, BAD_ARGUMENT)?.length(), contents(source));
    if selection.step == 1 {
        array.splice(cx, selection.start as usize, selection.count, given)?;
        array.write(selection.start as usize * array.item_size(), &bytes);
    } else if given == 0 {
        delete_selection(cx, array, selection)?;
    } else if given == selection.count {
        let items = selection.positions().zip(bytes.chunks(array.item_size()));
        items.for_each(|(position, item)| array.write(position * item.len(), item));
    } else {
        let message = format!("attempt to assign array of size {given} to extended slice of size {}", selection.count);
        return Err(Type::ValueError.error(message));
    }
    Ok(())
}

#[builtin(name = "__delitem__")]
fn delete(cx: Cx, this: TypedArray, key: Value) -> Result<()> {
    let Some(slice) = Slice::of(key) else {
        return this.splice(cx, assigned_position(this, index_in(cx, key)?)?, 1, 0);
    };
    delete_selection(cx, this, slice.bounds(cx)?.within(this.length()))
}

#[collects]
fn delete_selection(cx: Cx, array: TypedArray, selection: Selection) -> Result<()> {
    let (Some(one_end), Some(other_end)) = (selection.positions().next(), selection.positions().next_back()) else {
        return Ok(());
    };
    let (first, extent, stride) =
        (one_end.min(other_end), one_end.abs_diff(other_end) + 1, selection.step.unsigned_abs());
    let offsets = (0..extent).filter(|&offset| !(offset as u64).is_multiple_of(stride));
    let kept: Vec<u64> = offsets.map(|offset| array.get(first + offset)).collect();
    array.splice(cx, first, extent, kept.len())?;
    kept.into_iter().enumerate().for_each(|(offset, bits)| array.set(first + offset, bits));
    Ok(())
}

#[collects]
fn find(cx: Cx, array: TypedArray, sought: Value, mut position: usize, stop: usize) -> Result<Option<usize>> {
    while position < stop.min(array.length()) {
        if holds(cx, Comparison::Equal, item_at(array, position)?, sought)? {
            return Ok(Some(position));
        }
        position += 1;
    }
    Ok(None)
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: TypedArray, sought: Value) -> Result<bool> {
    Ok(find(cx, this, sought, 0, usize::MAX)?.is_some())
}

#[builtin]
fn index(cx: Cx, this: TypedArray, sought: Value, start: Option<Value>, stop: Option<Value>) -> Result<usize> {
    let span = Slice::new(start.unwrap_or(NONE), stop.unwrap_or(NONE), NONE).bounds(cx)?.within(this.length());
    let found = find(cx, this, sought, span.start as usize, span.start as usize + span.count)?;
    found.ok_or_else(|| Type::ValueError.error("array.index(x): x not in array"))
}

#[builtin]
fn count(cx: Cx, this: TypedArray, sought: Value) -> Result<usize> {
    let (mut total, mut following) = (0, 0);
    while let Some(position) = find(cx, this, sought, following, usize::MAX)? {
        (total, following) = (total + 1, position + 1);
    }
    Ok(total)
}

#[builtin]
fn remove(cx: Cx, this: TypedArray, sought: Value) -> Result<()> {
    let found = find(cx, this, sought, 0, usize::MAX)?;
    let position = found.ok_or_else(|| Type::ValueError.error("array.remove(x): x not in array"))?;
    if position < this.length() { this.splice(cx, position, 1, 0) } else { Ok(()) }
}

#[builtin(name = "__copy__")]
fn copy(cx: Cx, this: TypedArray) -> Result<Value> {
    holding(cx, this, contents(this))
}

#[builtin(name = "__deepcopy__")]
fn deep_copy(cx: Cx, this: TypedArray, _memo: Value) -> Result<Value> {
    copy(cx, this)
}

#[builtin(traced)]
fn append(cx: Cx, this: TypedArray, value: Value) -> Result<()> {
    let bits = bits_for(cx, this, value)?;
    this.push(cx, bits)
}

#[collects]
pub(super) fn append_each(cx: Cx, array: TypedArray, iterable: Value) -> Result<()> {
    let iterator = iterate(cx, iterable)?;
    while let Some(item) = next_item(cx, iterator)? {
        append(cx, array, item)?;
    }
    Ok(())
}

#[builtin]
pub(super) fn extend(cx: Cx, this: TypedArray, iterable: Value) -> Result<()> {
    let Some(other) = TypedArray::of(iterable) else { return append_each(cx, this, iterable) };
    append_bytes(cx, this, contents(same_type(this, other, "can only extend with array of same kind")?))
}

#[builtin]
fn insert(cx: Cx, this: TypedArray, number: i64, value: Value) -> Result<()> {
    let bits = bits_for(cx, this, value)?;
    let length = this.length() as i64;
    let position = if number < 0 { (number + length).max(0) } else { number.min(length) } as usize;
    this.splice(cx, position, 0, 1).map(|()| this.set(position, bits))
}

#[builtin]
fn pop(cx: Cx, this: TypedArray, number: Option<i64>) -> Result<Value> {
    let complaint = if this.length() == 0 { "pop from empty array" } else { "pop index out of range" };
    let position = position_in(this.length(), number.unwrap_or(-1)).ok_or_else(|| Type::IndexError.error(complaint))?;
    let item = item_at(this, position)?;
    this.splice(cx, position, 1, 0).and(Ok(item))
}

#[builtin]
fn clear(cx: Cx, this: TypedArray) -> Result<()> {
    this.splice(cx, 0, this.length(), 0)
}

#[builtin]
fn reverse(this: TypedArray) {
    for (low, high) in (0..this.length() / 2).zip((0..this.length()).rev()) {
        let bits = this.get(low);
        this.set(low, this.get(high));
        this.set(high, bits);
    }
}

#[builtin(name = "__add__")]
fn concatenate(cx: Cx, this: TypedArray, other: Value) -> Result<Value> {
    let Some(suffix) = TypedArray::of(other) else {
        return Err(Type::TypeError.error_about("can only append array (not \"{}\") to array", other));
    };
    holding(cx, this, [contents(this), contents(same_type(this, suffix, BAD_ARGUMENT)?)].concat())
}

#[builtin(name = "__iadd__")]
fn extend_in_place(cx: Cx, this: TypedArray, other: Value) -> Result<Value> {
    if TypedArray::of(other).is_none() {
        return Err(Type::TypeError.error_about("can only extend array with array (not \"{}\")", other));
    }
    extend(cx, this, other).and(Ok(this.value()))
}

#[builtin(name = "__mul__")]
fn repeat(cx: Cx, this: TypedArray, times: Value) -> Result<Value> {
    let Some(copies) = repetitions(cx, times)? else { return Err(cannot_repeat(times)) };
    holding(cx, this, repeat_bytes(contents(this), copies)?)
}

#[builtin(name = "__rmul__")]
fn repeat_reflected(cx: Cx, this: TypedArray, times: Value) -> Result<Value> {
    repeat(cx, this, times)
}

#[builtin(name = "__imul__")]
fn repeat_in_place(cx: Cx, this: TypedArray, times: Value) -> Result<Value> {
    match repetitions(cx, times)? {
        None => return Err(cannot_repeat(times)),
        Some(0) => clear(cx, this)?,
        Some(copies) => append_bytes(cx, this, repeat_bytes(contents(this), copies - 1)?)?,
    }
    Ok(this.value())
}

/// Items are compared as values, so the types may differ.
#[collects]
fn compare_arrays(cx: Cx, operator: Comparison, array: TypedArray, other: Value) -> Result<Value> {
    let Some(operand) = TypedArray::of(other) else { return Ok(NOT_IMPLEMENTED) };
    for position in 0..array.length().min(operand.length()) {
        let (x, y) = (item_at(array, position)?, item_at(operand, position)?);
        if !holds(cx, Comparison::Equal, x, y)? {
            return compare(cx, operator, x, y);
        }
    }
    Ok(from_bool(satisfies(operator, Some(array.length().cmp(&operand.length())))))
}

comparison_methods!(compare_arrays, TypedArray);
