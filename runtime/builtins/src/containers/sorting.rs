//! A stable sort by `<` alone. Invariant: it orders positions, and moves the items only at the end, so an exception or
//! an inconsistent `__lt__` can neither lose an item nor repeat one.

use sidewinder_core::prelude::*;

/// CPython sorts up to this many items by insertion alone. Doing the same gives its errors, and its order for NaNs.
const RUN_LENGTH: usize = 63;
/// For its key, its position and its rank, and half a rank more while merging.
const SCRATCH_PER_ITEM: usize = 40;

/// Nothing else can reach `items`.
#[collects]
pub(super) fn sort(cx: Cx, items: List, key: Option<Value>, descending: bool) -> Result<()> {
    check_scratch(0, items.length() * SCRATCH_PER_ITEM)?;
    let mut keys: Vec<Value> = items.to_vec();
    if let Some(function) = key {
        for index in 0..keys.len() {
            keys[index] = call_1(cx, function, keys[index])?;
        }
    }
    // Reversing before and after keeps equal items in their order.
    let mut order: Vec<usize> = if descending { (0..keys.len()).rev().collect() } else { (0..keys.len()).collect() };
    if !super::ranking::sort(&keys, &mut order) {
        order = merge_sort(cx, List::from_slice(&keys), order)?;
    }
    if descending {
        order.reverse();
    }
    let original = items.to_vec();
    order.into_iter().enumerate().for_each(|(to, from)| items.set(to, original[from]));
    Ok(())
}

#[collects]
fn merge_sort(cx: Cx, keys: List, mut order: Vec<usize>) -> Result<Vec<usize>> {
    let (count, mut width) = (order.len(), RUN_LENGTH);
    for start in (0..count).step_by(width) {
        let end = (start + width).min(count);
        let run: Vec<usize> = insertion_sort(cx, keys, order[start..end].to_vec())?;
        order[start..end].copy_from_slice(&run);
    }
    let mut merged: Vec<usize> = Vec::with_capacity(count);
    while width < count {
        for start in (0..count).step_by(width * 2) {
            let (middle, end) = ((start + width).min(count), (start + width * 2).min(count));
            let (mut left, mut right) = (start, middle);
            // Runs that are in order already cost one comparison, so sorted input takes linear time.
            let overlap = middle < end && is_less(cx, keys.get(order[middle]), keys.get(order[middle - 1]))?;
            while overlap && left < middle && right < end {
                let takes_right = is_less(cx, keys.get(order[right]), keys.get(order[left]))?;
                let next = if takes_right { &mut right } else { &mut left };
                merged.push(order[*next]);
                *next += 1;
            }
            merged.extend(order[left..middle].iter().chain(&order[right..end]));
        }
        std::mem::swap(&mut order, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(order)
}

#[collects]
fn insertion_sort(cx: Cx, keys: List, unsorted: Vec<usize>) -> Result<Vec<usize>> {
    let (mut order, sorted) = sort_first_run(cx, keys, unsorted)?;
    for next in sorted..order.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = (low + high) / 2;
            if is_less(cx, keys.get(order[next]), keys.get(order[middle]))? { high = middle } else { low = middle + 1 }
        }
        order[low..=next].rotate_right(1);
    }
    Ok(order)
}

/// Finds how many items at the start are in order, once those that are in the opposite order have been turned round.
#[collects]
fn sort_first_run(cx: Cx, keys: List, mut order: Vec<usize>) -> Result<(Vec<usize>, usize)> {
    let mut end = 1;
    while end < order.len() && !is_less(cx, keys.get(order[end]), keys.get(order[end - 1]))? {
        end += 1;
    }
    if end == order.len() || end > 1 && is_less(cx, keys.get(order[0]), keys.get(order[end - 1]))? {
        return Ok((order, end));
    }
    // Each stretch of equal items is turned round twice, and so keeps its order.
    order[..end].reverse();
    let mut equal_from = end;
    end += 1;
    while end < order.len() {
        if is_less(cx, keys.get(order[end]), keys.get(order[end - 1]))? {
            order[equal_from..end].reverse();
            equal_from = end;
        } else if is_less(cx, keys.get(order[end - 1]), keys.get(order[end]))? {
            break;
        }
        end += 1;
    }
    order[equal_from..end].reverse();
    order[..end].reverse();
    while end < order.len() && !is_less(cx, keys.get(order[end]), keys.get(order[end - 1]))? {
        end += 1;
    }
    Ok((order, end))
}

/// `bool(a < b)`, for sorts, heaps and searches.
#[collects]
#[inline(always)]
pub fn is_less(cx: Cx, a: Value, b: Value) -> Result<bool> {
    if let Some(order) = simple_order(a, b) { Ok(order.is_lt()) } else { is_less_slowly(cx, a, b) }
}

#[collects]
#[inline(never)]
fn is_less_slowly(cx: Cx, a: Value, b: Value) -> Result<bool> {
    holds(cx, Comparison::Less, a, b)
}
