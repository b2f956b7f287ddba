//! `set` and `frozenset`. Each operation visits its operands in CPython's order, which decides the result's own.

use super::resuming::reduction_by;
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

/// The table of either kind of set.
#[traced]
pub(super) fn members(value: Value) -> Option<Set> {
    if let Some(frozen) = FrozenSet::of(value) { Some(frozen.members()) } else { Set::of(value) }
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
        let Some(members) = members(value) else { return Ok(None) };
        Ok(Some(AnySet { value, members }))
    }
}

impl AnySet {
    /// A result is of the receiver's builtin type.
    fn wrap(self, result: Set) -> Value {
        if FrozenSet::of(self.value).is_some() { result.frozen().value() } else { result.value() }
    }
}

#[collects]
fn collect(cx: Cx, iterable: Value) -> Result<Set> {
    let set = Set::empty();
    set.update(cx, iterable).map(|()| set)
}

#[collects]
fn as_set(cx: Cx, iterable: Value) -> Result<Set> {
    if let Some(set) = members(iterable) { Ok(set) } else { collect(cx, iterable) }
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

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Set, iterable: Option<Value>) -> Result<()> {
    if this.length() > 0 {
        clear(this);
    }
    if let Some(iterable) = iterable { this.update(cx, iterable) } else { Ok(()) }
}

#[builtin(static_method, name = "__new__")]
fn new_frozen(cx: Cx, class: Class, iterable: Option<Value>) -> Result<FrozenSet> {
    let record = class.record_as(Type::FrozenSet.class())?;
    if let Some(same) = iterable.and_then(FrozenSet::exactly).filter(|_| record.is_default()) {
        return Ok(same);
    }
    Ok(FrozenSet::new_as(record, if let Some(iterable) = iterable { collect(cx, iterable)? } else { Set::empty() }, 0))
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
    this.take_from(Set::empty());
}

#[builtin]
fn copy(cx: Cx, this: AnySet) -> Result<Value> {
    if FrozenSet::exactly(this.value).is_some() {
        return Ok(this.value);
    }
    let copied = collect(cx, this.value)?;
    Ok(this.wrap(copied))
}

#[collects]
fn unite(cx: Cx, set: Set, other: Value) -> Result<()> {
    set.update(cx, other)
}

/// Walks the smaller of two sets, and the other operand if it is no set.
#[collects]
fn intersect(cx: Cx, set: Set, other: Value) -> Result<()> {
    let (walked, searched) = members(other)
        .filter(|other| other.length() > set.length())
        .map_or((other, set), |larger| (set.value(), larger));
    let (common, iterator) = (Set::empty(), iterate(cx, members(walked).map_or(walked, Set::value))?);
    while let Some(key) = next_item(cx, iterator)? {
        if searched.contains(cx, key)? {
            common.add(cx, key)?;
        }
    }
    set.take_from(common);
    Ok(())
}

#[collects]
fn subtract(cx: Cx, set: Set, other: Value) -> Result<()> {
    let removed: Vec<Value> =
        if let Some(other) = members(other) { keys(other) } else { List::collect(cx, other)?.to_vec() };
    for key in removed {
        set.discard(cx, key)?;
    }
    Ok(())
}

#[collects]
fn toggle(cx: Cx, set: Set, other: Value) -> Result<()> {
    for key in keys(as_set(cx, other)?) {
        if !set.discard(cx, key)? {
            set.add(cx, key)?;
        }
    }
    Ok(())
}

/// Defines an operation's two methods and its operators, from a function that updates a set in place.
macro_rules! operations {
    ($($apply:ident: $method:ident, $update:ident, $operator:ident $name:literal, $reflected:ident $reflected_name:literal, $in_place:ident $in_place_name:literal;)*) => {
        $(
            #[builtin]
            fn $update(cx: Cx, this: Set, others: Args) -> Result<()> {
                for index in 0..others.len() {
                    $apply(cx, this, others.get(index))?;
                }
                Ok(())
            }

            #[builtin]
            fn $method(cx: Cx, this: AnySet, others: Args) -> Result<Value> {
                let result = collect(cx, this.value)?;
                $update(cx, result, others).map(|()| this.wrap(result))
            }

            #[builtin(name = $name)]
            fn $operator(cx: Cx, this: AnySet, other: Value) -> Result<Value> {
                if members(other).is_none() {
                    return Ok(NOT_IMPLEMENTED);
                }
                let result = collect(cx, this.value)?;
                $apply(cx, result, other).map(|()| this.wrap(result))
            }

            #[builtin(name = $reflected_name)]
            fn $reflected(cx: Cx, this: AnySet, other: Value) -> Result<Value> {
                if let Some(left) = AnySet::from_value(cx, other)? { $operator(cx, left, this.value) } else { Ok(NOT_IMPLEMENTED) }
            }

            #[builtin(name = $in_place_name)]
            fn $in_place(cx: Cx, this: Set, other: Value) -> Result<Value> {
                if members(other).is_some() { $apply(cx, this, other).map(|()| this.value()) } else { Ok(NOT_IMPLEMENTED) }
            }
        )*
        const OPERATORS: &[Definition] = definitions![$($operator, $reflected),*];
        const IN_PLACE_OPERATORS: &[Definition] = definitions![$($in_place),*];
    };
}

operations! {
    unite: union, update, or "__or__", or_reflected "__ror__", or_in_place "__ior__";
    intersect: intersection, intersection_update, and "__and__", and_reflected "__rand__", and_in_place "__iand__";
    subtract: difference, difference_update, minus "__sub__", minus_reflected "__rsub__", minus_in_place "__isub__";
    toggle: symmetric_difference, symmetric_difference_update, xor "__xor__", xor_reflected "__rxor__", xor_in_place "__ixor__";
}

/// Whether being in `container` is `expected` of all that `iterable` gives.
#[collects]
fn all_are(cx: Cx, iterable: Value, container: Value, expected: bool) -> Result<bool> {
    let iterator = iterate(cx, iterable)?;
    while let Some(key) = next_item(cx, iterator)? {
        if contains(cx, container, key)? != expected {
            return Ok(false);
        }
    }
    Ok(true)
}

#[builtin]
pub(super) fn isdisjoint(cx: Cx, this: Value, other: Value) -> Result<bool> {
    all_are(cx, other, this, false)
}

#[builtin]
fn issubset(cx: Cx, this: AnySet, other: Value) -> Result<bool> {
    all_are(cx, this.value, as_set(cx, other)?.value(), true)
}

#[builtin]
fn issuperset(cx: Cx, this: AnySet, other: Value) -> Result<bool> {
    all_are(cx, other, this.value, true)
}

/// For sets and the views that act like them.
#[collects]
pub(super) fn compare_by_inclusion(cx: Cx, operator: Comparison, a: Value, b: Value) -> Result<Value> {
    let by_size = if operator == Comparison::NotEqual { Comparison::Equal } else { operator };
    let (inner, outer) =
        if matches!(operator, Comparison::Greater | Comparison::GreaterOrEqual) { (b, a) } else { (a, b) };
    let sizes = length(cx, a)?.cmp(&length(cx, b)?);
    let holds = satisfies(by_size, Some(sizes)) && all_are(cx, inner, outer, true)?;
    Ok(from_bool(holds != (operator == Comparison::NotEqual)))
}

#[collects]
fn compare_sets(cx: Cx, operator: Comparison, set: AnySet, other: Value) -> Result<Value> {
    if members(other).is_some() { compare_by_inclusion(cx, operator, set.value, other) } else { Ok(NOT_IMPLEMENTED) }
}

comparison_methods!(compare_sets, AnySet);
