//! `list`.

use super::adapters::ReversedList;
use super::sequences::*;
use super::{comparison_methods, show, sorting};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::List.class().define(cx, COMPARISONS);
    Type::List.class().define(
        cx,
        definitions![
            new,
            init,
            repr,
            size,
            iter,
            reversed,
            has,
            subscript,
            assign,
            delete,
            concatenate,
            extend_in_place,
            repeat,
            repeat_reflected,
            repeat_in_place,
            append,
            extend,
            insert,
            pop,
            remove,
            clear,
            index,
            count,
            reverse,
            copy,
            sort,
        ],
    );
}

#[builtin(traced, static_method, name = "__new__")]
fn new(class: Class, _rest: Args, _keywords: Keywords) -> Result<List> {
    Ok(List::new_as(class.record_as(Type::List.class())?, 0, Array::new(0)))
}

#[builtin(traced, name = "__init__")]
fn init(cx: Cx, this: List, iterable: Option<Value>, keywords: Keywords) -> Result<()> {
    // Keywords may have been meant for a subclass's own `__new__`.
    if keywords.names.is_some() && class_of(this.value()).inherits(Type::List, Name::New) {
        return Err(Type::TypeError.fixed_error("list() takes no keyword arguments"));
    }
    if this.length() > 0 {
        clear(this);
    }
    if let Some(iterable) = iterable { this.extend(cx, iterable) } else { Ok(()) }
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: List) -> Result<Str> {
    show(cx, this.value(), this.to_vec(), 1, ["[", "]", "[...]"].map(String::from))
}

#[builtin(traced, name = "__len__")]
fn size(this: List) -> usize {
    this.length()
}

#[builtin(traced, name = "__iter__")]
fn iter(this: List) -> ListIterator {
    ListIterator::new(Some(this), 0)
}

#[builtin(traced, name = "__reversed__")]
fn reversed(this: List) -> ReversedList {
    ReversedList::new(Some(this), this.length())
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: List, item: Value) -> Result<bool> {
    Ok(find(cx, this, item, None, None)?.is_some())
}

#[builtin(name = "__getitem__")]
fn subscript(cx: Cx, this: List, key: Value) -> Result<Value> {
    match Slice::of(key) {
        Some(slice) => Ok(this.slice(slice.bounds(cx)?.within(this.length()))?.value()),
        None => item_at(cx, this, key),
    }
}

#[collects]
fn assigned_position(cx: Cx, list: List, key: Value) -> Result<usize> {
    let index = index_of(cx, key, List::NAME)?;
    position_in(list.length(), index).ok_or_else(|| Type::IndexError.error("list assignment index out of range"))
}

#[builtin(name = "__setitem__")]
fn assign(cx: Cx, this: List, key: Value, value: Value) -> Result<()> {
    let Some(slice) = Slice::of(key) else {
        this.set(assigned_position(cx, this, key)?, value);
        return Ok(());
    };
    let bounds = slice.bounds(cx)?;
    if !is_iterable(value) {
        return Err(Type::TypeError.error("must assign iterable to extended slice"));
    }
    let source = if value == this.value() { List::from_slice(&this.to_vec()) } else { List::collect(cx, value)? };
    this.assign_slice(bounds.within(this.length()), source)
}

#[builtin(name = "__delitem__")]
fn delete(cx: Cx, this: List, key: Value) -> Result<()> {
    let Some(slice) = Slice::of(key) else { return this.splice(assigned_position(cx, this, key)?, 1, 0) };
    let selection = slice.bounds(cx)?.within(this.length());
    if selection.step == 1 {
        return this.splice(selection.start as usize, selection.count, 0);
    }
    selection.positions().for_each(|position| this.set(position, Value::NULL));
    let kept = (0..this.length()).map(|position| this.get(position)).filter(|item| !item.is_null());
    kept.enumerate().for_each(|(position, item)| this.set(position, item));
    this.splice(this.length() - selection.count, selection.count, 0)
}

#[builtin(traced, name = "__add__")]
fn concatenate(this: List, other: Value) -> Result<Value> {
    if let Some(other) = List::of(other) {
        Ok(joined(this, other)?.value())
    } else {
        Err(crate::cannot_concatenate("list", other))
    }
}

#[residual(writes())]
fn joined(first: List, second: List) -> Result<List> {
    let whole = List::with_length(first.length() + second.length())?;
    for (part, start) in [(first, 0), (second, first.length())] {
        part.with_items(|items| whole.storage().items().slice(start..start + items.len()).copy_from(items));
    }
    Ok(whole)
}

#[builtin(name = "__iadd__")]
fn extend_in_place(cx: Cx, this: List, iterable: Value) -> Result<List> {
    this.extend(cx, iterable).map(|()| this)
}

/// A longer list is made only once there is known to be room for it.
const MAX_UNCHECKED_LENGTH: i64 = 8192;

#[builtin(traced, name = "__mul__")]
fn repeat(cx: Cx, this: List, count: Value) -> Result<List> {
    if let Some(count) = count.int()
        && let Some(length) = count.max(0).checked_mul(this.length() as i64)
        && length <= MAX_UNCHECKED_LENGTH
    {
        return cycled(this, length as usize);
    }
    repeat_slowly(cx, this, count)
}

#[residual]
fn repeat_slowly(cx: Cx, list: List, count: Value) -> Result<List> {
    let length = repeated_length(cx, list, count)?;
    cycled(list, length)
}

#[residual(writes())]
fn cycled(list: List, length: usize) -> Result<List> {
    let whole = List::with_length(length)?;
    let (storage, mut filled) = (whole.storage(), list.length().min(length));
    let items = storage.items();
    items.slice(0..filled).copy_from(list.storage().items().slice(0..filled));
    while filled < length {
        let more = filled.min(length - filled);
        items.slice(filled..filled + more).copy_from(items.slice(0..more));
        filled += more;
    }
    Ok(whole)
}

#[builtin(traced, name = "__rmul__")]
fn repeat_reflected(cx: Cx, this: List, count: Value) -> Result<List> {
    repeat(cx, this, count)
}

#[builtin(name = "__imul__")]
fn repeat_in_place(cx: Cx, this: List, count: Value) -> Result<Value> {
    let whole = repeat(cx, this, count)?;
    this.set_storage(whole.storage());
    this.set_length(whole.length());
    Ok(this.value())
}

#[builtin(traced)]
#[inline(always)]
fn append(this: List, item: Value) -> Result<()> {
    this.push(item)
}

#[builtin(traced)]
fn extend(cx: Cx, this: List, iterable: Value) -> Result<()> {
    this.extend(cx, iterable)
}

#[builtin(traced)]
fn insert(this: List, index: i64, item: Value) -> Result<()> {
    insert_at(this, index, item)
}

#[residual(writes(List.length, List.storage, Array.items))]
fn insert_at(list: List, index: i64, item: Value) -> Result<()> {
    let length = list.length() as i64;
    let position = if index < 0 { (index + length).max(0) } else { index.min(length) } as usize;
    list.splice(position, 0, 1).map(|()| list.set(position, item))
}

#[builtin(traced)]
fn pop(this: List, index: Option<i64>) -> Result<Value> {
    let Some(position) = position_in(this.length(), index.unwrap_or(-1)) else {
        return Err(Type::IndexError.fixed_error(if this.length() == 0 {
            "pop from empty list"
        } else {
            "pop index out of range"
        }));
    };
    let item = this.get(position);
    if index.is_none() {
        this.set(position, Value::NULL);
        this.set_length(position);
    } else {
        close_gap(this, position);
    }
    Ok(item)
}

#[residual(writes(List.length, Array.items))]
fn close_gap(list: List, position: usize) {
    list.splice(position, 1, 0).expect("shrinking needs no memory");
}

#[builtin]
fn remove(cx: Cx, this: List, item: Value) -> Result<()> {
    let position =
        find(cx, this, item, None, None)?.ok_or_else(|| Type::ValueError.error("list.remove(x): x not in list"))?;
    // `__eq__` may have shortened the list.
    if position < this.length() { this.splice(position, 1, 0) } else { Ok(()) }
}

#[builtin(traced)]
fn clear(this: List) {
    this.set_length(0);
    // `sort` takes new storage for a change.
    if this.storage().len() > 0 {
        this.set_storage(Array::new(0));
    }
}

#[builtin]
fn index(cx: Cx, this: List, item: Value, start: Option<Value>, stop: Option<Value>) -> Result<usize> {
    find(cx, this, item, start, stop)?.ok_or_else(|| Type::ValueError.error("list.index(x): x not in list"))
}

#[builtin]
fn count(cx: Cx, this: List, item: Value) -> Result<usize> {
    occurrences(cx, this, item)
}

#[builtin]
fn reverse(this: List) {
    this.with_items(|items| {
        for (low, high) in (0..items.len() / 2).zip((0..items.len()).rev()) {
            let item = items.get(low);
            items.set(low, items.get(high));
            items.set(high, item);
        }
    });
}

#[builtin(traced)]
fn copy(this: List) -> Result<List> {
    this.slice(Selection { start: 0, step: 1, count: this.length() })
}

/// The list looks empty meanwhile, so that a key function cannot pull items from under the sort.
#[builtin]
pub(super) fn sort(cx: Cx, this: List, #[keyword] key: Option<Value>, #[keyword] reverse: Option<bool>) -> Result<()> {
    let items = List::new(this.length(), this.storage());
    clear(this);
    let placeholder = this.storage();
    let outcome = sorting::sort(cx, items, key.filter(|&key| key != NONE), reverse == Some(true));
    let was_changed = this.storage() != placeholder;
    this.set_storage(items.storage());
    this.set_length(items.length());
    outcome.and_then(|()| if was_changed { Err(Type::ValueError.error("list modified during sort")) } else { Ok(()) })
}

#[collects]
fn compare_lists(cx: Cx, operator: Comparison, list: List, other: Value) -> Result<Value> {
    compare_sequences(cx, operator, list, List::of(other))
}

comparison_methods!(compare_lists, List);
