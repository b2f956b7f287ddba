//! `memoryview` as a sequence. Invariant: a view is checked again after anything that may run Python code, which may
//! release it.

use super::formats;
use super::memory::Memory;
use super::shapes::position_of;
use super::view::MemoryView;
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![len, item, assign, delete, equals, differs, count, index, tolist];

#[builtin(traced, name = "__len__")]
fn len(this: MemoryView) -> Result<usize> {
    if this.open()?.shape().is_none() { Ok(this.length()) } else { row_count(this) }
}

#[residual(writes())]
fn row_count(view: MemoryView) -> Result<usize> {
    view.extents().first().copied().ok_or_else(|| Type::TypeError.error("0-dim memory has no length"))
}

/// For what goes through the items in order.
#[traced]
pub(super) fn flat(view: MemoryView) -> Result<MemoryView> {
    match view.open()?.shape() {
        None => Ok(view),
        Some(shape) if shape.len() == 0 => Err(Type::TypeError.fixed_error("invalid indexing of 0-dim memory")),
        Some(_) => Err(Type::NotImplementedError.fixed_error("multi-dimensional sub-views are not implemented")),
    }
}

#[builtin(traced, name = "__getitem__")]
fn item(cx: Cx, this: MemoryView, key: Value) -> Result<Value> {
    if let Some(number) = key.int()
        && this.shape().is_none()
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
        let bounds = slice.bounds(cx)?;
        return Ok(view.open()?.rows(bounds)?.value());
    } else if key == ELLIPSIS && view.extents().is_empty() {
        return Ok(view.value());
    }
    let position = position_of(cx, view, key)?;
    view.open()?.item(position)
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
        && this.shape().is_none()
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
        let selection = slice.bounds(cx)?.within(flat(view)?.length());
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
    if letter(source) != letter(view) || source.extents() != [selection.count] {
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
    if operand.is_released() || operand.extents() != view.extents() {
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
    for position in start..stop.min(flat(view)?.length()) {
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
fn tolist(this: MemoryView) -> Result<Value> {
    this.open()?.nested(&this.extents(), 0)
}
