//! The methods of `set` and `frozenset`.

use super::resuming::reduction_by;
use super::set_algebra::*;
use super::{comparison_methods, itself, show};
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    for ty in [Type::Set, Type::FrozenSet] {
        ty.class().define(cx, COMPARISONS);
        ty.class().define(cx, OPERATORS);
        ty.class().define(
            cx,
            definitions![
                repr,
                reduce,
                size,
                iter,
                has,
                copy,
                union,
                intersection,
                difference,
                symmetric_difference,
                isdisjoint,
                issubset,
                issuperset
            ],
        );
    }
    Type::Set.class().define(cx, IN_PLACE_OPERATORS);
    Type::Set.class().define(
        cx,
        definitions![
            new,
            init,
            add,
            remove,
            discard,
            pop,
            clear,
            update,
            intersection_update,
            difference_update,
            symmetric_difference_update
        ],
    );
    Type::FrozenSet.class().define(cx, definitions![new_frozen, hash]);
    Class::builtin(
        cx,
        ClassSpec::of::<SetIterator>("set_iterator").sealed(),
        definitions![itself, next, members_left, reduce_iterator],
    );
}

/// A receiver of either kind.
#[derive(Clone, Copy, Data, Root)]
struct AnySet {
    value: Value,
    members: Set,
}

#[traced]
impl FromValue for AnySet {
    const EXPECTED: &'static str = "set";

    fn from_value(cx: Cx, value: Value) -> Result<Option<AnySet>> {
        let Some(members) = Set::members_of(value) else { return Ok(None) };
        Ok(Some(AnySet { value, members }))
    }
}

impl AnySet {
    /// A result is of the receiver's builtin type.
    fn wrap(self, result: Set) -> Value {
        if FrozenSet::of(self.value).is_some() { result.frozen().value() } else { result.value() }
    }
}

fn keys(set: Set) -> Vec<Value> {
    set.entries().map(|(key, _)| key).collect()
}

/// A set that is looked for, and has no hash, stands for the frozen set of its members.
#[traced]
fn searchable(key: Value) -> Value {
    match Set::of(key) {
        Some(set) if class_of(key).special(Name::Hash) == Some(NONE) => set.frozen().value(),
        _ => key,
    }
}

#[builtin(traced, static_method, name = "__new__")]
fn new(class: Class, _rest: Args, _keywords: Keywords) -> Result<Set> {
    Ok(Set::empty_as(class.record_as(Type::Set.class())?))
}

#[builtin(traced, name = "__init__")]
fn init(cx: Cx, this: Set, iterable: Option<Value>) -> Result<()> {
    if this.length() > 0 {
        this.clear();
    }
    if let Some(iterable) = iterable { this.update(cx, iterable) } else { Ok(()) }
}

#[builtin(static_method, name = "__new__")]
fn new_frozen(cx: Cx, class: Class, iterable: Option<Value>) -> Result<FrozenSet> {
    let record = class.record_as(Type::FrozenSet.class())?;
    if let Some(same) = iterable.and_then(FrozenSet::exactly).filter(|_| record.is_default()) {
        return Ok(same);
    }
    Ok(FrozenSet::new_as(record, if let Some(iterable) = iterable { copy_of(cx, iterable)? } else { Set::empty() }))
}

#[builtin(name = "__hash__")]
fn hash(this: FrozenSet) -> i64 {
    this.hash()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: AnySet) -> Result<Str> {
    let name = type_name(this.value);
    let (open, close) = match this.members.length() {
        0 => (format!("{name}("), ")"),
        _ if Set::exactly(this.value).is_some() => ("{".into(), "}"),
        _ => (format!("{name}({{"), "})"),
    };
    show(cx, this.value, keys(this.members), 1, [open, close.into(), format!("{name}(...)")])
}

#[builtin(traced, name = "__len__")]
fn size(this: AnySet) -> usize {
    this.members.length()
}

#[builtin(traced, name = "__contains__")]
fn has(cx: Cx, this: AnySet, key: Value) -> Result<bool> {
    this.members.contains(cx, searchable(key))
}

#[object]
struct SetIterator {
    /// `None` once it is exhausted.
    set: Option<Set>,
    place: usize,
    remaining: usize,
    #[immutable]
    expected_length: usize,
}

builtin_handles!(SetIterator "set_iterator");

#[builtin(traced, name = "__iter__")]
fn iter(this: AnySet) -> SetIterator {
    SetIterator::new(Some(this.members), 0, this.members.length(), this.members.length())
}

#[builtin(traced, name = "__next__")]
fn next(this: SetIterator) -> Result<Value> {
    let Some(set) = this.set() else { return Ok(EXHAUSTED) };
    if set.length() != this.expected_length() {
        return Err(Type::RuntimeError.fixed_error("Set changed size during iteration"));
    }
    let Some((place, key, _)) = set.next_member(this.place()) else {
        this.set_set(None);
        return Ok(EXHAUSTED);
    };
    this.set_place(place);
    this.set_remaining(this.remaining().wrapping_sub(1));
    Ok(key)
}

#[builtin(name = "__length_hint__")]
fn members_left(this: SetIterator) -> usize {
    this.set().filter(|set| set.length() == this.expected_length()).map_or(0, |set| this.remaining().min(set.length()))
}

#[builtin(name = "__reduce__")]
fn reduce_iterator(cx: Cx, this: SetIterator) -> Result<Tuple> {
    let copy = SetIterator::new(this.set(), this.place(), this.remaining(), this.expected_length());
    let rest = List::collect(cx, copy.value())?;
    reduction_by("iter", &[rest.value()], None)
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: AnySet) -> Result<Tuple> {
    let items = List::collect(cx, this.value)?;
    let state = crate::call_named(cx, this.value, "__getstate__", Vec::new())?;
    Ok(Tuple::new(&[class_of(this.value).value(), Tuple::new(&[items.value()]).value(), state]))
}

#[builtin(traced)]
fn add(cx: Cx, this: Set, key: Value) -> Result<()> {
    this.add(cx, key)
}

#[builtin]
fn remove(cx: Cx, this: Set, key: Value) -> Result<()> {
    if this.discard(cx, searchable(key))? { Ok(()) } else { Err(Type::KeyError.error_with(key)) }
}

#[builtin]
fn discard(cx: Cx, this: Set, key: Value) -> Result<()> {
    this.discard(cx, searchable(key)).map(drop)
}

#[builtin]
fn pop(this: Set) -> Result<Value> {
    this.pop().ok_or_else(|| Type::KeyError.error("pop from an empty set"))
}

#[builtin]
fn clear(this: Set) {
    this.clear();
}

#[builtin]
fn copy(cx: Cx, this: AnySet) -> Result<Value> {
    if FrozenSet::exactly(this.value).is_some() {
        return Ok(this.value);
    }
    let copied = copy_of(cx, this.value)?;
    Ok(this.wrap(copied))
}

/// Defines the two methods of an operation that takes any number of operands, from a function that makes a set and one that
/// updates it.
macro_rules! methods {
    ($($make:ident, $apply:ident: $method:ident, $update:ident;)*) => {$(
        #[builtin]
        fn $update(cx: Cx, this: Set, others: Args) -> Result<()> {
            for index in 0..others.len() {
                $apply(cx, this, others.get(index))?;
            }
            Ok(())
        }

        #[builtin]
        fn $method(cx: Cx, this: AnySet, others: Args) -> Result<Value> {
            if others.is_empty() {
                return copy_of(cx, this.members.value()).map(|copy| this.wrap(copy));
            }
            let result = $make(cx, this.members, others.get(0))?;
            $update(cx, result, others.slice(1, others.len() - 1)).map(|()| this.wrap(result))
        }
    )*};
}

methods! {
    united, unite: union, update;
    intersected, intersect: intersection, intersection_update;
    subtracted, take_away: difference, difference_update;
}

#[builtin]
fn symmetric_difference(cx: Cx, this: AnySet, other: Value) -> Result<Value> {
    toggled(cx, this.members, other).map(|result| this.wrap(result))
}

#[builtin]
fn symmetric_difference_update(cx: Cx, this: Set, other: Value) -> Result<()> {
    toggle(cx, this, other)
}

macro_rules! operators {
    ($(
        $make:ident, $apply:ident:
        $operator:ident $name:literal, $reflected:ident $reflected_name:literal, $in_place:ident $in_place_name:literal;
    )*) => {
        $(
            #[builtin(name = $name)]
            fn $operator(cx: Cx, this: AnySet, other: Value) -> Result<Value> {
                if Set::members_of(other).is_none() {
                    return Ok(NOT_IMPLEMENTED);
                }
                let result = $make(cx, this.members, other)?;
                Ok(this.wrap(result))
            }

            #[builtin(name = $reflected_name)]
            fn $reflected(cx: Cx, this: AnySet, other: Value) -> Result<Value> {
                if let Some(left) = AnySet::from_value(cx, other)? { $operator(cx, left, this.value) } else { Ok(NOT_IMPLEMENTED) }
            }

            #[builtin(name = $in_place_name)]
            fn $in_place(cx: Cx, this: Set, other: Value) -> Result<Value> {
                if Set::members_of(other).is_none() {
                    return Ok(NOT_IMPLEMENTED);
                }
                $apply(cx, this, other)?;
                Ok(this.value())
            }
        )*
        const OPERATORS: &[Definition] = definitions![$($operator, $reflected),*];
        const IN_PLACE_OPERATORS: &[Definition] = definitions![$($in_place),*];
    };
}

operators! {
    united, unite: or "__or__", or_reflected "__ror__", or_in_place "__ior__";
    intersected, intersect: and "__and__", and_reflected "__rand__", and_in_place "__iand__";
    subtracted, take_away: minus "__sub__", minus_reflected "__rsub__", minus_in_place "__isub__";
    toggled, toggle: xor "__xor__", xor_reflected "__rxor__", xor_in_place "__ixor__";
}

#[builtin]
fn isdisjoint(cx: Cx, this: AnySet, other: Value) -> Result<bool> {
    match Set::members_of(other) {
        Some(larger) if larger.length() > this.members.length() => all_members_are(cx, this.members, larger, false),
        Some(smaller) => all_members_are(cx, smaller, this.members, false),
        None => all_are(cx, other, this.members.value(), false),
    }
}

#[builtin]
fn issubset(cx: Cx, this: AnySet, other: Value) -> Result<bool> {
    let other = as_set(cx, other)?;
    includes(cx, Comparison::LessOrEqual, this.members, other)
}

#[builtin]
fn issuperset(cx: Cx, this: AnySet, other: Value) -> Result<bool> {
    match Set::members_of(other) {
        Some(members) => includes(cx, Comparison::GreaterOrEqual, this.members, members),
        None => all_are(cx, other, this.members.value(), true),
    }
}

#[collects]
#[inline]
fn compare_sets(cx: Cx, operator: Comparison, set: AnySet, other: Value) -> Result<Value> {
    let Some(members) = Set::members_of(other) else { return Ok(NOT_IMPLEMENTED) };
    if let Some((a, b)) = FrozenSet::of(set.value).zip(FrozenSet::of(other))
        && cannot_include(operator, a, b)
    {
        return Ok(FALSE);
    }
    includes(cx, operator, set.members, members).map(from_bool)
}

comparison_methods!(compare_sets, AnySet);
