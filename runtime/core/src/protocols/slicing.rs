//! Slices. Invariant: a slice's bounds are read before the sequence's length, since `__index__` may change that.

use crate::prelude::*;

/// A slice's parts as numbers, none beyond the range of a small int.
#[derive(Clone, Copy, Data)]
pub struct Bounds {
    start: i64,
    stop: i64,
    step: i64,
}

/// The positions that a slice selects: `count` of them, `step` apart.
#[derive(Clone, Copy, Data)]
pub struct Selection {
    /// With a negative step and nothing selected, it may be -1.
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

#[traced]
impl Slice {
    #[inline]
    pub fn bounds(self, cx: Cx) -> Result<Bounds> {
        let step = bound(cx, self.step(), 1)?;
        if step == 0 {
            return Err(Type::ValueError.fixed_error("slice step cannot be zero"));
        }
        let start = bound(cx, self.start(), if step > 0 { 0 } else { Value::MAX_INT })?;
        let stop = bound(cx, self.stop(), if step > 0 { Value::MAX_INT } else { Value::MIN_INT })?;
        Ok(Bounds { start, stop, step })
    }
}

/// A slice's part, or an argument like one: `None`, or an index that is clamped rather than refused.
#[traced]
#[inline(always)]
pub fn bound(cx: Cx, value: Value, default: i64) -> Result<i64> {
    if let Some(n) = value.int() {
        Ok(n)
    } else if value == NONE {
        Ok(default)
    } else {
        clamped_index(cx, value)
    }
}

#[residual]
fn clamped_index(cx: Cx, value: Value) -> Result<i64> {
    let Some(n) = try_integer(cx, value)? else {
        return Err(Type::TypeError.error("slice indices must be integers or None or have an __index__ method"));
    };
    let is_negative = as_big(n).is_some_and(|n| n < dashu_int::IBig::ZERO);
    Ok(n.int().unwrap_or(if is_negative { Value::MIN_INT } else { Value::MAX_INT }))
}

#[traced]
impl Bounds {
    #[inline]
    pub fn within(self, length: usize) -> Selection {
        let (start, stop, _) = self.indices(length as i64);
        let (span, stride) = if self.step > 0 { (stop - start, self.step) } else { (start - stop, -self.step) };
        let count = if span <= 0 {
            0
        } else if stride == 1 {
            span
        } else {
            (span - 1) / stride + 1
        };
        Selection { start, step: self.step, count: count as usize }
    }

    /// What `slice.indices` returns.
    #[inline(always)]
    pub fn indices(self, length: i64) -> (i64, i64, i64) {
        (self.clamp(self.start, length), self.clamp(self.stop, length), self.step)
    }

    #[inline(always)]
    fn clamp(self, index: i64, length: i64) -> i64 {
        let before = if self.step > 0 { 0 } else { -1 };
        if index < 0 { (index + length).max(before) } else { index.min(length + before) }
    }
}

impl Selection {
    pub fn positions(self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        (0..self.count).map(move |index| (self.start + index as i64 * self.step) as usize)
    }
}

#[traced]
impl List {
    #[inline]
    pub fn slice(self, selection: Selection) -> Result<List> {
        if let Some(items) = select(self.storage(), selection) {
            Ok(List::new(selection.count, items))
        } else {
            Err(memory_error())
        }
    }

    #[inline]
    pub fn assign_slice(self, selection: Selection, source: List) -> Result<()> {
        if selection.step == 1 && selection.count == source.length() {
            overwrite(self.storage(), selection.start as usize, source.storage(), selection.count);
            return Ok(());
        }
        self.replace_items(selection, source.storage(), source.length())
    }

    #[residual(writes(List.length, List.storage, Array.items))]
    fn replace_items(self, selection: Selection, source: Array, count: usize) -> Result<()> {
        // A list may be assigned to a part of itself.
        let source = if source == self.storage() {
            select(source, Selection { start: 0, step: 1, count }).ok_or_else(memory_error)?
        } else {
            source
        };
        if selection.step == 1 {
            self.splice(selection.start as usize, selection.count, count)?;
            overwrite(self.storage(), selection.start as usize, source, count);
        } else if selection.count == count {
            selection.positions().enumerate().for_each(|(index, position)| self.set(position, source.get(index)));
        } else {
            return Err(Type::ValueError.error(format!(
                "attempt to assign sequence of size {count} to extended slice of size {}",
                selection.count
            )));
        }
        Ok(())
    }
}

#[residual(writes())]
impl Str {
    pub fn slice(self, selection: Selection) -> Str {
        let Selection { start, step, count } = selection;
        match self.units() {
            _ if count == 1 => Str::character(self.code_at(start as usize)),
            _ if step == 1 => self.substring(start as usize..start as usize + count),
            Units::Narrow(units) => Str::from_narrow(count, |index| units[(start + index as i64 * step) as usize]),
            _ => Str::from_units(&selection.positions().map(|position| self.code_at(position)).collect::<Vec<_>>()),
        }
    }
}

#[residual(writes())]
fn select(source: Array, selection: Selection) -> Option<Array> {
    let selected = Array::try_new(selection.count)?;
    if selection.step == 1 {
        overwrite_from(selected, 0, source, selection.start as usize, selection.count);
    } else {
        selection.positions().enumerate().for_each(|(index, position)| selected.set(index, source.get(position)));
    }
    Some(selected)
}

#[residual(writes(Array.items))]
fn overwrite(target: Array, start: usize, source: Array, count: usize) {
    overwrite_from(target, start, source, 0, count);
}

#[inline(always)]
fn overwrite_from(target: Array, start: usize, source: Array, first: usize, count: usize) {
    target.items().slice(start..start + count).copy_from(source.items().slice(first..first + count));
}
