//! Views of other than one dimension. Invariant: such a view is a contiguous run of items in C's order, so all but
//! indexing can treat it as flat.

use super::view::MemoryView;
use crate::containers::sequences::index_of;
use sidewinder_core::prelude::*;

pub(super) const MAX_DIMENSIONS: usize = 64;

pub(super) fn tuple_of(numbers: impl IntoIterator<Item = usize>) -> Tuple {
    Tuple::new(&numbers.into_iter().map(from_length).collect::<Vec<_>>())
}

/// How many items each dimension steps over.
fn steps(extents: &[usize]) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
    (0..extents.len()).map(|dimension| extents[dimension + 1..].iter().product())
}

impl MemoryView {
    pub(super) fn extents(self) -> Vec<usize> {
        let listed = |shape: Tuple| shape.items().iter().filter_map(|extent| Some(extent.int()? as usize)).collect();
        self.shape().map_or(vec![self.length()], listed)
    }

    /// For a view that has just been made.
    pub(super) fn with_extents(self, extents: Vec<usize>) -> MemoryView {
        self.set_shape((extents.len() != 1).then(|| tuple_of(extents)));
        self
    }

    pub(super) fn strides(self) -> Tuple {
        Tuple::new(&steps(&self.extents()).map(|step| from_i64(step as i64 * self.stride())).collect::<Vec<_>>())
    }

    pub(super) fn is_in_fortran_order(self) -> bool {
        self.is_contiguous() && self.extents().into_iter().filter(|&extent| extent > 1).count() <= 1
    }

    /// Its bytes, with the first index changing fastest.
    pub(super) fn transposed(self) -> Vec<u8> {
        let (extents, bytes, size) = (self.extents(), self.to_vec(), self.item_size());
        let position = |number: usize| {
            let add =
                |(position, rest), (extent, step): (&usize, usize)| (position + rest % extent * step, rest / extent);
            extents.iter().zip(steps(&extents)).fold((0, number), add).0
        };
        (0..self.length()).flat_map(|number| &bytes[position(number) * size..][..size]).copied().collect()
    }

    /// The items from `first` on, in lists within lists.
    pub(super) fn nested(self, extents: &[usize], first: usize) -> Result<Value> {
        let Some((&count, inner)) = extents.split_first() else { return self.item(first) };
        let (list, step) = (List::with_length(count)?, inner.iter().product::<usize>());
        for index in 0..count {
            list.set(index, self.nested(inner, first + index * step)?);
        }
        Ok(list.value())
    }

    /// A slice of its first dimension.
    pub(super) fn rows(self, bounds: Bounds) -> Result<MemoryView> {
        let mut extents = self.extents();
        let Some(count) = extents.first_mut() else { return Err(no_dimensions()) };
        let mut selection = bounds.within(*count);
        if self.shape().is_some() {
            if selection.step != 1 {
                return Err(unsupported("a step in a slice of a memoryview of several dimensions"));
            }
            let row = self.length() / (*count).max(1);
            *count = selection.count;
            selection = Selection { start: selection.start * row as i64, step: 1, count: selection.count * row };
        }
        Ok(self.select(selection, self.is_readonly())?.with_extents(extents))
    }
}

pub(super) fn no_dimensions() -> Exception {
    Type::TypeError.error("invalid indexing of 0-dim memory")
}

/// Of the item that `key` names, which is an index or a tuple of them.
#[collects]
pub(super) fn position_of(cx: Cx, view: MemoryView, key: Value) -> Result<usize> {
    let (extents, parts): (Vec<usize>, Vec<Value>) =
        (view.extents(), Tuple::of(key).map_or(vec![key], |tuple| tuple.items().to_vec()));
    if extents.is_empty() {
        return if parts.is_empty() { Ok(0) } else { Err(no_dimensions()) };
    } else if parts.iter().any(|&part| class_of(part).special(Name::Index).is_none()) {
        return Err(match parts.iter().all(|&part| Slice::of(part).is_some()) {
            true => Type::NotImplementedError.error("multi-dimensional slicing is not implemented"),
            false => Type::TypeError.error("memoryview: invalid slice key"),
        });
    } else if parts.len() < extents.len() {
        return Err(Type::NotImplementedError.error("sub-views are not implemented"));
    } else if parts.len() > extents.len() {
        let (dimensions, given) = (extents.len(), parts.len());
        return Err(
            Type::TypeError.error(format!("cannot index {dimensions}-dimension view with {given}-element tuple"))
        );
    }
    let mut position = 0;
    for dimension in 0..parts.len() {
        let number = index_of(cx, parts[dimension], "memoryview")?;
        let complaint = || Type::IndexError.error(format!("index out of bounds on dimension {}", dimension + 1));
        position = position * extents[dimension] + position_in(extents[dimension], number).ok_or_else(complaint)?;
    }
    Ok(position)
}
