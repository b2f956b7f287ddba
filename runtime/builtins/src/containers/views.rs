//! The views of a dict, and their iterators.

use super::resuming::reduction_by;
use super::{comparison_methods, itself, show};
use crate::classes::MappingProxy;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(super) enum Part {
    Keys,
    Values,
    Items,
}

#[traced]
impl Part {
    #[inline(always)]
    fn of(self, key: Value, value: Value) -> Value {
        match self {
            Part::Keys => key,
            Part::Values => value,
            Part::Items => Tuple::pair(key, value).value(),
        }
    }
}

/// One layout serves six classes, which differ only in name.
#[object]
pub(super) struct DictIterator {
    /// `None` once it is exhausted.
    dict: Option<Dict>,
    position: usize,
    remaining: usize,
    #[immutable]
    expected_length: usize,
    #[immutable]
    part: Part,
    #[immutable]
    is_backwards: bool,
}

builtin_handles!(DictIterator "dict_keyiterator");

const ITERATOR_NAMES: [&str; 6] = [
    "dict_keyiterator",
    "dict_valueiterator",
    "dict_itemiterator",
    "dict_reversekeyiterator",
    "dict_reversevalueiterator",
    "dict_reverseitemiterator",
];

#[residual(pure)]
fn iterator_record(part: Part, is_backwards: bool) -> Record {
    let classes = vm().extensions().get_name(Name::Iter.str()).and_then(Tuple::of).expect("they are installed");
    Class::of(classes.get(part as usize + 3 * usize::from(is_backwards))).expect("they are classes").instance_record()
}

#[traced]
impl DictIterator {
    pub fn over(dict: Dict, part: Part, is_backwards: bool) -> Value {
        let position = if is_backwards { dict.used() } else { 0 };
        DictIterator::new_as(
            iterator_record(part, is_backwards),
            Some(dict),
            position,
            dict.length(),
            dict.length(),
            part,
            is_backwards,
        )
        .value()
    }
}

#[builtin(traced, name = "__next__")]
fn next(this: DictIterator) -> Result<Value> {
    let Some(dict) = this.dict() else { return Ok(EXHAUSTED) };
    if dict.length() != this.expected_length() {
        return Err(Type::RuntimeError.fixed_error("dictionary changed size during iteration"));
    }
    let entry =
        if this.is_backwards() { dict.previous_entry(this.position()) } else { dict.next_entry(this.position()) };
    let Some((position, key, value)) = entry else {
        this.set_dict(None);
        return Ok(EXHAUSTED);
    };
    if this.remaining() == 0 {
        this.set_dict(None);
        return Err(Type::RuntimeError.fixed_error("dictionary keys changed during iteration"));
    }
    this.set_remaining(this.remaining() - 1);
    this.set_position(position);
    Ok(this.part().of(key, value))
}

#[builtin(name = "__length_hint__")]
fn entries_left(this: DictIterator) -> usize {
    this.dict().filter(|dict| dict.length() == this.expected_length()).map_or(0, |_| this.remaining())
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: DictIterator) -> Result<Tuple> {
    let (dict, position, remaining, length) = (this.dict(), this.position(), this.remaining(), this.expected_length());
    let copy = DictIterator::new_as(this.record(), dict, position, remaining, length, this.part(), this.is_backwards());
    let rest = List::collect(cx, copy.value())?;
    reduction_by("iter", &[rest.value()], None)
}

#[inline(always)]
fn append_part(dict: Dict, part: Part, list: List) -> Result<()> {
    list.append_all(dict.length(), dict.pairs().map(|(key, value)| part.of(key, value)))
}

macro_rules! views {
    ($($View:ident $name:literal $Part:ident in $module:ident;)*) => {$(
        #[object]
        pub(super) struct $View {
            #[immutable]
            dict: Dict,
        }

        builtin_handles!($View $name);

        mod $module {
            use super::*;

            #[builtin(traced, name = "__iter__")]
            fn iter(this: $View) -> Value {
                DictIterator::over(this.dict(), Part::$Part, false)
            }

            #[builtin(name = "__reversed__")]
            fn reversed(this: $View) -> Value {
                DictIterator::over(this.dict(), Part::$Part, true)
            }

            #[builtin(name = "__len__")]
            fn size(this: $View) -> usize {
                this.dict().length()
            }

            #[builtin(getter)]
            fn mapping(this: $View) -> MappingProxy {
                MappingProxy::new(this.dict().value())
            }

            pub fn append_items(view: Value, list: List) -> Result<()> {
                append_part($View::of(view).expect("it is one").dict(), Part::$Part, list)
            }

            pub const METHODS: &[Definition] = definitions![iter, reversed, size, repr, mapping];
        }
    )*};
}

views! {
    DictKeys "dict_keys" Keys in keys;
    DictValues "dict_values" Values in values;
    DictItems "dict_items" Items in items;
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Value) -> Result<Str> {
    show(cx, this, List::collect(cx, this)?.to_vec(), 1, [format!("{}([", type_name(this)), "])".into(), "...".into()])
}

#[builtin(traced, name = "__contains__")]
fn has_key(cx: Cx, this: DictKeys, key: Value) -> Result<bool> {
    Ok(this.dict().get(cx, key)?.is_some())
}

#[builtin(name = "__contains__")]
fn has_item(cx: Cx, this: DictItems, item: Value) -> Result<bool> {
    let Some(pair) = Tuple::of(item).filter(|pair| pair.len() == 2) else { return Ok(false) };
    if let Some(value) = this.dict().get(cx, pair.get(0))? { equal(cx, value, pair.get(1)) } else { Ok(false) }
}

fn is_like_a_set(value: Value) -> bool {
    DictKeys::of(value).is_some() || DictItems::of(value).is_some() || Set::members_of(value).is_some()
}

#[collects]
fn compare_views(cx: Cx, operator: Comparison, view: Value, other: Value) -> Result<Value> {
    if is_like_a_set(other) {
        super::set_algebra::includes_any(cx, operator, view, other).map(from_bool)
    } else {
        Ok(NOT_IMPLEMENTED)
    }
}

comparison_methods!(compare_views, Value);

/// Those of a set, on the two operands made into sets.
macro_rules! set_operators {
    ($($name:ident $python_name:literal, $reflected:ident $reflected_name:literal, $operator:ident;)*) => {
        $(
            #[builtin(name = $python_name)]
            fn $name(cx: Cx, this: Value, other: Value) -> Result<Value> {
                let class = Type::Set.class().value();
                binary(cx, BinaryOperator::$operator, call_1(cx, class, this)?, call_1(cx, class, other)?, false)
            }

            #[builtin(name = $reflected_name)]
            fn $reflected(cx: Cx, this: Value, other: Value) -> Result<Value> {
                $name(cx, other, this)
            }
        )*
        const OPERATORS: &[Definition] = definitions![$($name, $reflected,)* and, and_reflected, isdisjoint];
    };
}

set_operators! {
    or "__or__", or_reflected "__ror__", Or;
    xor "__xor__", xor_reflected "__rxor__", Xor;
    minus "__sub__", minus_reflected "__rsub__", Subtract;
}

/// It goes through the shorter operand, if it can look things up in the longer.
#[builtin(name = "__and__")]
fn and(cx: Cx, this: Value, other: Value) -> Result<Set> {
    let can_search = Set::exactly(other).is_some() || DictKeys::of(other).is_some() || DictItems::of(other).is_some();
    let (walked, searched) =
        if can_search && length(cx, other)? > length(cx, this)? { (this, other) } else { (other, this) };
    let (iterator, common) = (iterate(cx, walked)?, Set::empty());
    while let Some(item) = next_item(cx, iterator)? {
        if contains(cx, searched, item)? {
            common.add(cx, item)?;
        }
    }
    Ok(common)
}

#[builtin(name = "__rand__")]
fn and_reflected(cx: Cx, this: Value, other: Value) -> Result<Set> {
    and(cx, this, other)
}

#[builtin]
fn isdisjoint(cx: Cx, this: Value, other: Value) -> Result<bool> {
    let (walked, searched) =
        if is_like_a_set(other) && length(cx, other)? > length(cx, this)? { (this, other) } else { (other, this) };
    super::set_algebra::all_are(cx, walked, searched, false)
}

#[collects]
pub(super) fn install(cx: Cx) {
    let mut iterators: Vec<Value> = Vec::new();
    for name in ITERATOR_NAMES {
        iterators.push(
            Class::builtin(
                cx,
                ClassSpec::of::<DictIterator>(name).sealed(),
                definitions![itself, next, entries_left, reduce],
            )
            .value(),
        );
    }
    vm().extensions().insert_name(cx, Name::Iter.str(), Tuple::new(&iterators).value());
    Class::builtin(cx, ClassSpec::of::<DictValues>("dict_values").sealed(), values::METHODS)
        .list_with(values::append_items);
    let keys = Class::builtin(cx, ClassSpec::of::<DictKeys>("dict_keys").sealed(), keys::METHODS);
    let items = Class::builtin(cx, ClassSpec::of::<DictItems>("dict_items").sealed(), items::METHODS);
    keys.list_with(keys::append_items);
    items.list_with(items::append_items);
    Type::Dict.class().list_with(|dict, list| append_part(Dict::of(dict).expect("it is one"), Part::Keys, list));
    for class in [Type::Set, Type::FrozenSet] {
        class.class().list_with(|set, list| {
            let members = Set::members_of(set).expect("it is one");
            list.append_all(members.length(), members.entries().map(|(key, _)| key))
        });
    }
    keys.define(cx, definitions![has_key]);
    items.define(cx, definitions![has_item]);
    for class in [keys, items] {
        class.define(cx, COMPARISONS);
        class.define(cx, OPERATORS);
        class.set_own(cx, Name::Hash.str(), Some(NONE));
    }
}
