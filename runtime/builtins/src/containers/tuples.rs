//! `tuple`.

use super::sequences::*;
use super::{comparison_methods, show};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Tuple.class().define(cx, COMPARISONS);
    Type::Tuple.class().define(cx, definitions![new_arguments]);
    Type::Tuple.class().define(
        cx,
        definitions![new, repr, hash, size, iter, has, subscript, concatenate, repeat, repeat_reflected, index, count],
    );
}

fn build(length: usize, item: impl FnMut(usize) -> Value) -> Result<Value> {
    Tuple::from_fn(Record::default_of::<Tuple>(), length, item).map(Tuple::value).ok_or_else(memory_error)
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, class: Class, iterable: Option<Value>) -> Result<Tuple> {
    let record = class.record_as(Type::Tuple.class())?;
    let Some(iterable) = iterable else { return with_items_of(record, List::empty()) };
    if class == Type::Tuple.class()
        && let Some(same) = Tuple::exactly(iterable)
    {
        return Ok(same);
    }
    let items = if let Some(list) = List::exactly(iterable) { list } else { List::collect(cx, iterable)? };
    with_items_of(record, items)
}

#[residual(writes())]
fn with_items_of(record: Record, items: List) -> Result<Tuple> {
    Tuple::from_fn(record, items.length(), |index| items.get(index)).ok_or_else(memory_error)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Tuple) -> Result<Str> {
    show(
        cx,
        this.value(),
        this.items().to_vec(),
        1,
        ["(", if this.len() == 1 { ",)" } else { ")" }, "(...)"].map(String::from),
    )
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Tuple) -> Result<i64> {
    this.hash(cx)
}

#[builtin(traced, name = "__len__")]
fn size(this: Tuple) -> usize {
    this.len()
}

#[builtin(traced, name = "__iter__")]
fn iter(this: Tuple) -> TupleIterator {
    TupleIterator::new(Some(this), 0)
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: Tuple, item: Value) -> Result<bool> {
    Ok(find(cx, this, item, None, None)?.is_some())
}

#[builtin(name = "__getitem__")]
fn subscript(cx: Cx, this: Tuple, key: Value) -> Result<Value> {
    let Some(slice) = Slice::of(key) else { return item_at(cx, this, key) };
    let Selection { start, step, count } = slice.bounds(cx)?.within(this.len());
    if count == this.len() && step == 1 && this.record().is_default() {
        return Ok(this.value());
    }
    build(count, |index| this.get((start + index as i64 * step) as usize))
}

#[builtin(name = "__add__")]
fn concatenate(this: Tuple, other: Value) -> Result<Value> {
    let other = Tuple::of(other).ok_or_else(|| crate::cannot_concatenate("tuple", other))?;
    build(this.len() + other.len(), |index| {
        index.checked_sub(this.len()).map_or_else(|| this.get(index), |index| other.get(index))
    })
}

#[builtin(name = "__mul__")]
fn repeat(cx: Cx, this: Tuple, count: Value) -> Result<Value> {
    let length = repeated_length(cx, this, count)?;
    if length == this.len() && this.record().is_default() {
        return Ok(this.value());
    }
    build(length, |index| this.get(index % this.len()))
}

#[builtin(name = "__rmul__")]
fn repeat_reflected(cx: Cx, this: Tuple, count: Value) -> Result<Value> {
    repeat(cx, this, count)
}

#[builtin]
fn index(cx: Cx, this: Tuple, item: Value, start: Option<Value>, stop: Option<Value>) -> Result<usize> {
    find(cx, this, item, start, stop)?.ok_or_else(|| Type::ValueError.error("tuple.index(x): x not in tuple"))
}

#[builtin]
fn count(cx: Cx, this: Tuple, item: Value) -> Result<usize> {
    occurrences(cx, this, item)
}

#[builtin(name = "__getnewargs__")]
fn new_arguments(this: Tuple) -> Result<Tuple> {
    Ok(Tuple::new(&[build(this.len(), |index| this.get(index))?]))
}

#[collects]
fn compare_tuples(cx: Cx, operator: Comparison, tuple: Tuple, other: Value) -> Result<Value> {
    compare_sequences(cx, operator, tuple, Tuple::of(other))
}

comparison_methods!(compare_tuples, Tuple);
