//! The named tuples that native modules return, such as `os.stat_result`. Invariant: an instance's one slot has a tuple of
//! all its fields, and the instance itself is a tuple of the first of those.

use sidewinder_core::prelude::*;

/// The names of all the fields, among a class's members. A field that has only a position has `None`.
const FIELDS: &str = "_field_names";
const VISIBLE_COUNT: &str = "n_sequence_fields";

#[object]
struct Field {
    #[immutable]
    owner: Class,
    #[immutable]
    index: usize,
}

sidewinder_core::builtin_handles!(Field "member_descriptor");

#[collects]
pub(super) fn install(cx: Cx) {
    Class::builtin(cx, ClassSpec::of::<Field>("member_descriptor").sealed(), definitions![get, set]);
}

/// `fields` are separated by spaces, with `_` for one that has no name. Those after a `|` are not among the tuple's items.
#[collects]
pub fn structure_class(cx: Cx, name: &'static str, fields: &'static str) -> Class {
    let members = definitions![new, repr, reduce, replace];
    let class = Class::builtin(cx, ClassSpec::derived(name, Type::Tuple).sealed().with_slots(1), members);
    let all: Vec<&'static str> = fields.split_whitespace().filter(|&field| field != "|").collect();
    let visible = fields.split_whitespace().take_while(|&field| field != "|").count();
    for index in 0..all.len() {
        if all[index] != "_" {
            class.set_own(cx, Str::interned(all[index]), Some(Field::new(class, index).value()));
        }
    }
    let names: Vec<Value> =
        all.iter().map(|&field| if field == "_" { NONE } else { Str::interned(field).value() }).collect();
    let matched: Vec<Value> = names[..visible].iter().copied().filter(|&field| field != NONE).collect();
    let attributes: Vec<(Str, Value)> = vec![
        (Str::interned(FIELDS), Tuple::new(&names).value()),
        (Str::interned("n_fields"), from_length(all.len())),
        (Str::interned(VISIBLE_COUNT), from_length(visible)),
        (Str::interned("n_unnamed_fields"), from_length(visible - matched.len())),
        (Name::MatchArgs.str(), Tuple::new(&matched).value()),
    ];
    for (attribute, value) in attributes {
        class.set_own(cx, attribute, Some(value));
    }
    class
}

/// The names of its fields, and how many are visible.
fn shape_of(class: Class) -> Result<(Vec<Value>, usize)> {
    let own = |name| class.dict().get_name(Str::interned(name)).filter(|_| class.is_builtin());
    let shape = own(FIELDS).and_then(Tuple::of).zip(own(VISIBLE_COUNT).and_then(Value::int));
    let (names, visible) =
        shape.ok_or_else(|| Type::TypeError.error(format!("{} is no struct sequence", class.name())))?;
    Ok((names.items().to_vec(), visible as usize))
}

/// An instance of what [`structure_class`] made, from all its fields.
pub fn structure(class: Class, fields: &[Value]) -> Result<Tuple> {
    let instance = Tuple::new_as(class.instance_record(), &fields[..shape_of(class)?.1]);
    set_slot(instance.value(), 0, Tuple::new(fields).value());
    Ok(instance)
}

/// With the hidden ones, if `value` is a structure.
pub fn structure_fields(value: Tuple) -> Vec<Value> {
    let all = shape_of(class_of(value.value())).ok().and_then(|_| Tuple::of(slot(value.value(), 0)));
    all.unwrap_or(value).items().to_vec()
}

#[builtin(traced, name = "__get__")]
fn get(this: Field, instance: Value, _owner: Option<Value>) -> Result<Value> {
    if instance == NONE {
        return Ok(this.value());
    } else if class_of(instance) == this.owner()
        && let Some(all) = Tuple::of(slot(instance, 0))
    {
        return Ok(all.get(this.index()));
    }
    Err(Type::TypeError.error_about("descriptor doesn't apply to a '{}' object", instance))
}

#[builtin(name = "__set__")]
fn set(_field: Field, _instance: Value, _value: Value) -> Result<()> {
    Err(Type::AttributeError.error("readonly attribute"))
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, class: Class, #[named] sequence: Value, #[named] dict: Option<Dict>) -> Result<Tuple> {
    if !is_iterable(sequence) {
        return Err(Type::TypeError.error("constructor requires a sequence"));
    }
    let mut fields = List::collect(cx, sequence)?.to_vec();
    let (names, visible) = shape_of(class)?;
    let (name, given) = (super::class::full_name(class), fields.len());
    if !(visible..=names.len()).contains(&given) {
        let (bound, limit) = if given < visible { ("an at least", visible) } else { ("an at most", names.len()) };
        let bound = if visible == names.len() { "a" } else { bound };
        return Err(Type::TypeError.error(format!("{name}() takes {bound} {limit}-sequence ({given}-sequence given)")));
    }
    let named: Vec<_> = names[given..].iter().map(|&field| dict?.get_name(Str::of(field)?)).collect();
    if named.iter().flatten().count() < dict.map_or(0, Dict::length) {
        return Err(Type::TypeError.error(format!("{name}() got duplicate or unexpected field name(s)")));
    }
    fields.extend(named.into_iter().map(|value| value.unwrap_or(NONE)));
    structure(class, &fields)
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Tuple) -> Result<Str> {
    let names: Vec<Str> = shape_of(class_of(this.value()))?.0.into_iter().filter_map(Str::of).collect();
    let mut parts: Vec<String> = Vec::new();
    for index in 0..this.len() {
        let shown = to_repr(cx, this.get(index))?;
        parts.push(format!("{}={shown}", names[index]));
    }
    Ok(format!("{}({})", super::class::full_name(class_of(this.value())), parts.join(", ")).into())
}

#[builtin(name = "__reduce__")]
fn reduce(this: Tuple) -> Result<Tuple> {
    let (class, hidden) = (class_of(this.value()), Dict::empty());
    for (name, value) in shape_of(class)?.0.into_iter().zip(structure_fields(this)).skip(this.len()) {
        Str::of(name).into_iter().for_each(|name| hidden.append_name(name, value));
    }
    Ok(Tuple::pair(class.value(), Tuple::pair(Tuple::new(this.items()).value(), hidden.value()).value()))
}

#[builtin(name = "__replace__")]
fn replace(this: Tuple, changes: Keywords) -> Result<Tuple> {
    let (class, mut fields) = (class_of(this.value()), structure_fields(this));
    let (names, _) = shape_of(class)?;
    for (name, value) in changes.to_vec() {
        let index = names.iter().position(|&field| Str::of(field).is_some_and(|field| field.equals(name)));
        fields[index.ok_or_else(|| Type::TypeError.error(format!("got unexpected field name(s): ['{name}']")))?] =
            value;
    }
    structure(class, &fields)
}
