//! Unions, intersections, differences and inclusion.
//!
//! Invariant: each visits its operands in CPython's order, which decides the result's own, and asks no member of a set
//! for its hash again.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn copy_of(cx: Cx, iterable: Value) -> Result<Set> {
    let set = Set::empty();
    set.update(cx, iterable).map(|()| set)
}

#[collects]
pub(super) fn as_set(cx: Cx, iterable: Value) -> Result<Set> {
    if let Some(set) = Set::members_of(iterable) { Ok(set) } else { copy_of(cx, iterable) }
}

/// The members of `set` of which being in `other` is `expected`.
#[collects]
fn select(cx: Cx, set: Set, other: Set, expected: bool) -> Result<Set> {
    if let Some(selected) = set.try_select(other, expected) {
        return Ok(selected);
    }
    let (selected, mut place) = (Set::empty(), 0);
    while let Some((next, key, hash)) = set.next_member(place) {
        if other.contains_hashed(cx, key, hash)? == expected {
            selected.add_hashed(cx, key, hash)?;
        }
        place = next;
    }
    Ok(selected)
}

#[collects]
pub(super) fn united(cx: Cx, set: Set, other: Value) -> Result<Set> {
    let result = copy_of(cx, set.value())?;
    result.update(cx, other).map(|()| result)
}

#[collects]
pub(super) fn unite(cx: Cx, set: Set, other: Value) -> Result<()> {
    if Set::members_of(other) == Some(set) { Ok(()) } else { set.update(cx, other) }
}

#[collects]
pub(super) fn intersected(cx: Cx, set: Set, other: Value) -> Result<Set> {
    match Set::members_of(other) {
        Some(same) if same == set => return copy_of(cx, other),
        Some(larger) if larger.length() > set.length() => return select(cx, set, larger, true),
        Some(smaller) => return select(cx, smaller, set, true),
        None => {}
    }
    let (common, iterator) = (Set::empty(), iterate(cx, other)?);
    while let Some(key) = next_item(cx, iterator)? {
        let hash = hash_of(cx, key)?;
        if set.contains_hashed(cx, key, hash)? {
            common.add_hashed(cx, key, hash)?;
            if common.length() >= set.length() {
                break;
            }
        }
    }
    Ok(common)
}

#[collects]
pub(super) fn intersect(cx: Cx, set: Set, other: Value) -> Result<()> {
    let common = intersected(cx, set, other)?;
    set.take_from(common);
    Ok(())
}

#[collects]
pub(super) fn subtracted(cx: Cx, set: Set, other: Value) -> Result<Set> {
    let size = Set::members_of(other).map(Set::length).or(Dict::exactly(other).map(Dict::length));
    if size.is_some_and(|size| size >= set.length() / 4) {
        let removed = as_set(cx, other)?;
        return select(cx, set, removed, false);
    }
    let result = copy_of(cx, set.value())?;
    take_away(cx, result, other).map(|()| result)
}

#[collects]
pub(super) fn take_away(cx: Cx, set: Set, other: Value) -> Result<()> {
    if Set::members_of(other) == Some(set) {
        set.clear();
    } else if let Some(all) = Set::members_of(other) {
        let removed = if all.length() / 8 > set.length() { select(cx, set, all, true)? } else { all };
        let mut place = 0;
        while let Some((next, key, hash)) = removed.next_member(place) {
            set.discard_hashed(cx, key, hash)?;
            place = next;
        }
    } else {
        let iterator = iterate(cx, other)?;
        while let Some(key) = next_item(cx, iterator)? {
            set.discard(cx, key)?;
        }
    }
    set.tidy();
    Ok(())
}

#[collects]
pub(super) fn toggled(cx: Cx, set: Set, other: Value) -> Result<Set> {
    let result = copy_of(cx, other)?;
    toggle(cx, result, set.value()).map(|()| result)
}

#[collects]
pub(super) fn toggle(cx: Cx, set: Set, other: Value) -> Result<()> {
    let (toggled, mut place) = (as_set(cx, other)?, 0);
    if toggled == set {
        set.clear();
    }
    while let Some((next, key, hash)) = toggled.next_member(place) {
        if !set.discard_hashed(cx, key, hash)? {
            set.add_hashed(cx, key, hash)?;
        }
        place = next;
    }
    Ok(())
}

/// Whether being in `other` is `expected` of every member of `set`.
#[collects]
#[inline]
pub(super) fn all_members_are(cx: Cx, set: Set, other: Set, expected: bool) -> Result<bool> {
    let mut place = 0;
    while let Some((next, key, hash)) = set.next_member(place) {
        if other.contains_hashed(cx, key, hash)? != expected {
            return Ok(false);
        }
        place = next;
    }
    Ok(true)
}

/// Whether being in `container` is `expected` of all that `iterable` gives.
#[collects]
pub(super) fn all_are(cx: Cx, iterable: Value, container: Value, expected: bool) -> Result<bool> {
    let iterator = iterate(cx, iterable)?;
    while let Some(key) = next_item(cx, iterator)? {
        if contains(cx, container, key)? != expected {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The operand that must be within the other, and then that, if their sizes allow the comparison to hold. `!=` counts as `==`.
#[inline]
fn nesting<T>(operator: Comparison, (a, a_size): (T, usize), (b, b_size): (T, usize)) -> Option<(T, T)> {
    let by_size = if operator == Comparison::NotEqual { Comparison::Equal } else { operator };
    let is_reversed = matches!(operator, Comparison::Greater | Comparison::GreaterOrEqual);
    satisfies(by_size, Some(a_size.cmp(&b_size))).then_some(if is_reversed { (b, a) } else { (a, b) })
}

/// `a <= b`, and so on.
#[collects]
#[inline]
pub(super) fn includes(cx: Cx, operator: Comparison, a: Set, b: Set) -> Result<bool> {
    let holds = match nesting(operator, (a, a.length()), (b, b.length())) {
        Some((inner, outer)) => all_members_are(cx, inner, outer, true)?,
        None => false,
    };
    Ok(holds != (operator == Comparison::NotEqual))
}

/// Whether the summaries of the two are enough to tell that `a <= b`, or the like, is false.
#[inline]
pub(super) fn cannot_include(operator: Comparison, a: FrozenSet, b: FrozenSet) -> bool {
    match operator {
        Comparison::Less | Comparison::LessOrEqual => a.summary() & !b.summary() != 0,
        Comparison::Greater | Comparison::GreaterOrEqual => b.summary() & !a.summary() != 0,
        Comparison::Equal | Comparison::NotEqual => false,
    }
}

/// [`includes`] for the views that act like sets.
#[collects]
pub(super) fn includes_any(cx: Cx, operator: Comparison, a: Value, b: Value) -> Result<bool> {
    let (a_size, b_size) = (length(cx, a)? as usize, length(cx, b)? as usize);
    let holds = match nesting(operator, (a, a_size), (b, b_size)) {
        Some((inner, outer)) => all_are(cx, inner, outer, true)?,
        None => false,
    };
    Ok(holds != (operator == Comparison::NotEqual))
}
