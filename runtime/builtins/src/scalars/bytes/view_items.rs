//! `memoryview` as a sequence. Invariant: a view is checked again after anything that may run Python code, which may
//! release it.

use super::formats;
use super::memory::Memory;
use super::view::MemoryView;
use crate::containers::sequences::index_of;
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![len, item, assign, delete, equals, differs, count, index, tolist];

#[builtin(traced, name = "__len__")]
fn len(this: MemoryView) -> Result<usize> {
    Ok(this.open()?.length())
}

#[builtin(traced, name = "__getitem__")]
fn item(cx: Cx, this: MemoryView, key: Value) -> Result<Value> {
    if let Some(number) = key.int()
        && let Some(position) = position_in(this.open()?.length(), number)
    {
        return this.item(position);
    }
    other_item(cx, this, key)
}

#[residual]
fn other_item(cx: Cx, view: MemoryView, key: Value) -> Result<Value> {
    view.open()?;
    if let Some(slice) = Slice::of(key) {
        let selection = slice.bounds(cx)?.within(view.length());
        return Ok(view.open()?.select(selection, view.is_readonly())?.value());
    }
    let position = position_of(cx, view, key)?;
    view.open()?.item(position)
}

/// The one index in `key`, which may be a tuple.
fn sole_index(key: Value) -> Result<Value> {
    let is_index = |&part: &Value| class_of(part).special(Name::Index).is_some();
    match &*Tuple::of(key).map_or(vec![key], |tuple| tuple.items().to_vec()) {
        [] => Err(Type::NotImplementedError.error("sub-views are not implemented")),
        [only] if is_index(only) => Ok(*only),
        parts if parts.iter().all(is_index) => {
            Err(Type::TypeError.error(format!("cannot index 1-dimension view with {}-element tuple", parts.len())))
        }
        parts if parts.iter().all(|&part| Slice::of(part).is_some()) => {
            Err(Type::NotImplementedError.error("multi-dimensional slicing is not implemented"))
        }
        _ => Err(Type::TypeError.error("memoryview: invalid slice key")),
    }
}

#[collects]
fn position_of(cx: Cx, view: MemoryView, key: Value) -> Result<usize> {
    let number = index_of(cx, sole_index(key)?, "memoryview")?;
    position_in(view.length(), number).ok_or_else(|| Type::IndexError.error("index out of bounds on dimension 1"))
}

#[traced]
#[inline(always)]
fn target_of(view: MemoryView) -> Result<Memory> {
    if view.open()?.is_readonly() {
        Err(Type::TypeError.fixed_error("cannot modify read-only memory"))
    } else {
        Ok(view.source())
    }
}

#[builtin(traced, name = "__setitem__")]
fn assign(cx: Cx, this: MemoryView, key: Value, value: Value) -> Result<()> {
    let target = target_of(this)?;
    if this.has_plain_bytes()
        && let Some(number) = key.int()
        && let Some(byte) = value.int()
        && (byte as u64) < 256
        && let Some(position) = position_in(this.length(), number)
    {
        target.set(this.place(position), byte as u8);
        return Ok(());
    }
    assign_other(cx, this, key, value)
}

#[residual]
fn assign_other(cx: Cx, view: MemoryView, key: Value, value: Value) -> Result<()> {
    if let Some(slice) = Slice::of(key) {
        let selection = slice.bounds(cx)?.within(view.length());
        return assign_selection(view, selection, value);
    }
    let position = position_of(cx, view, key)?;
    let bits = formats::pack(cx, view.format(), value)?;
    target_of(view)?.write(view.place(position), &bits.to_le_bytes()[..view.item_size()]);
    Ok(())
}

fn assign_selection(view: MemoryView, selection: Selection, value: Value) -> Result<()> {
    let complaint = || Type::TypeError.error_about("a bytes-like object is required, not '{}'", value);
    let (source, target) = (MemoryView::onto(value)?.ok_or_else(complaint)?.open()?, target_of(view)?);
    let letter = |view: MemoryView| view.format().codes().next_back();
    if letter(source) != letter(view) || source.length() != selection.count {
        return Err(Type::ValueError.error("memoryview assignment: lvalue and rvalue have different structures"));
    }
    // The copy lets the two overlap.
    let bytes = source.to_vec();
    if selection.step == 1 && view.is_contiguous() && !bytes.is_empty() {
        target.write(view.place(selection.start as usize), &bytes);
    } else {
        let items = selection.positions().zip(bytes.chunks(view.item_size()));
        items.for_each(|(position, item)| target.write(view.place(position), item));
    }
    Ok(())
}

#[builtin(name = "__delitem__")]
fn delete(this: MemoryView, _key: Value) -> Result<()> {
    target_of(this).and(Err(Type::TypeError.error("cannot delete memory")))
}

/// Items are compared as values, so formats may differ. `None` if `other` is no buffer.
#[collects]
fn same_items(cx: Cx, view: MemoryView, other: Value) -> Result<Option<bool>> {
    if view.is_released() {
        return Ok(Some(view.value() == other));
    }
    let Some(operand) = MemoryView::onto(other)? else { return Ok(None) };
    if operand.is_released() || operand.length() != view.length() {
        return Ok(Some(false));
    } else if view.has_plain_bytes() && operand.has_plain_bytes() {
        return Ok(Some(view.to_vec() == operand.to_vec()));
    }
    for position in 0..view.length() {
        if !holds(cx, Comparison::Equal, view.item(position)?, operand.item(position)?)? {
            return Ok(Some(false));
        }
    }
    Ok(Some(true))
}

#[builtin(name = "__eq__")]
fn equals(cx: Cx, this: MemoryView, other: Value) -> Result<Value> {
    Ok(same_items(cx, this, other)?.map_or(NOT_IMPLEMENTED, from_bool))
}

#[builtin(name = "__ne__")]
fn differs(cx: Cx, this: MemoryView, other: Value) -> Result<Value> {
    Ok(same_items(cx, this, other)?.map_or(NOT_IMPLEMENTED, |is_same| from_bool(!is_same)))
}

#[collects]
fn find(cx: Cx, view: MemoryView, sought: Value, start: usize, stop: usize) -> Result<Option<usize>> {
    for position in start..stop.min(view.open()?.length()) {
        if equal(cx, view.open()?.item(position)?, sought)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

#[builtin]
fn count(cx: Cx, this: MemoryView, sought: Value) -> Result<usize> {
    let (mut total, mut next) = (0, 0);
    while let Some(position) = find(cx, this, sought, next, usize::MAX)? {
        (total, next) = (total + 1, position + 1);
    }
    Ok(total)
}

#[builtin]
fn index(cx: Cx, this: MemoryView, sought: Value, start: Option<Value>, stop: Option<Value>) -> Result<usize> {
    let selection = Slice::new(start.unwrap_or(NONE), stop.unwrap_or(NONE), NONE).bounds(cx)?.within(this.length());
    let first = selection.start as usize;
    let found = find(cx, this, sought, first, first + selection.count)?;
    found.ok_or_else(|| Type::ValueError.error("memoryview.index(x): x not found"))
}

#[builtin]
fn tolist(this: MemoryView) -> Result<List> {
    let list = List::with_length(this.open()?.length())?;
    for position in 0..this.length() {
        list.set(position, this.item(position)?);
    }
    Ok(list)
}
