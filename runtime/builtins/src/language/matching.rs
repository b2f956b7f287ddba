//! What patterns ask of a subject. Invariant: the answers depend on classes and on the pattern's constants, so a trace
//! folds them, and the tuples that carry the parts are never made.

use crate::classes::{MappingProxy, is_instance};
use crate::scalars::bytes::is_binary;
use sidewinder_core::prelude::*;

/// Their one positional pattern matches the subject itself, as does that of `bytes` and `bytearray`.
const SELF_MATCHING: [Type; 8] =
    [Type::Dict, Type::Float, Type::FrozenSet, Type::Int, Type::List, Type::Set, Type::Str, Type::Tuple];

#[collects]
pub(super) fn install(cx: Cx) {
    let view = vm().builtins().get_name(Str::interned("memoryview")).and_then(Class::of);
    for class in [Type::List, Type::Tuple, Type::Range].map(Type::class).into_iter().chain(view).collect::<Vec<_>>() {
        class.mark(cx, SEQUENCE, SEQUENCE);
    }
    Type::Dict.class().mark(cx, MAPPING, MAPPING);
    class_for::<MappingProxy>().mark(cx, MAPPING, MAPPING);
    define_intrinsics! {
        SequenceLength => sequence_length, MatchMapping => match_mapping, MappingRest => mapping_rest,
        MatchClass => match_class,
    }
}

#[builtin(traced)]
fn sequence_length(cx: Cx, subject: Value) -> Result<i64> {
    if class_of(subject).has_mark(SEQUENCE) { length(cx, subject) } else { Ok(-1) }
}

#[derive(Clone, Copy, PartialEq, Eq, Data)]
enum Part {
    Entry,
    Attribute,
}

/// `None` if one is missing.
#[traced]
#[inline]
fn parts_of(cx: Cx, subject: Value, part: Part, keys: Tuple) -> Result<Option<Tuple>> {
    let found = Frame::push(promote(keys.len()));
    let outcome = find_parts(cx, subject, part, keys, found);
    let parts = Tuple::from_args(found.args(0, found.len()));
    found.pop();
    Ok(if outcome? { Some(parts) } else { None })
}

#[traced]
#[inline]
fn find_parts(cx: Cx, subject: Value, part: Part, keys: Tuple, found: Frame) -> Result<bool> {
    #[unroll]
    for index in 0..found.len() {
        let key = keys.get(index);
        let value = if part == Part::Entry {
            find_entry(cx, subject, key)?
        } else if let Some(name) = Str::of(key) {
            find_attribute(cx, subject, name)?
        } else {
            Some(subject)
        };
        let Some(value) = value else { return Ok(false) };
        found.set(index, value);
    }
    Ok(true)
}

/// By `get`, so that looking does not make a `defaultdict` grow.
#[traced]
fn find_entry(cx: Cx, mapping: Value, key: Value) -> Result<Option<Value>> {
    if let Some(dict) = Dict::exactly(mapping) {
        return dict.get(cx, key);
    }
    let absent = Instance::new_as(Type::Object.class().instance_record()).value();
    let value = call_2(cx, get_attribute(cx, mapping, Name::MappingGet.str())?, key, absent)?;
    Ok(if value == absent { None } else { Some(value) })
}

#[builtin(traced)]
fn match_mapping(cx: Cx, subject: Value, keys: Tuple) -> Result<Option<Tuple>> {
    if !class_of(subject).has_mark(MAPPING) || (keys.len() > 0 && length(cx, subject)? < keys.len() as i64) {
        return Ok(None);
    } else if keys.len() > 1 && !is_constant(keys) {
        check_distinct(cx, keys)?;
    }
    parts_of(cx, subject, Part::Entry, keys)
}

/// The compiler has checked a constant tuple of keys.
#[residual]
fn check_distinct(cx: Cx, keys: Tuple) -> Result<()> {
    for index in 1..keys.len() {
        for earlier in 0..index {
            if equal(cx, keys.get(earlier), keys.get(index))? {
                let key = to_repr(cx, keys.get(index))?;
                return Err(Type::ValueError.error(format!("mapping pattern checks duplicate key ({key})")));
            }
        }
    }
    Ok(())
}

#[builtin]
fn mapping_rest(cx: Cx, subject: Value, keys: Tuple) -> Result<Value> {
    let rest = call_1(cx, Type::Dict.class().value(), subject)?;
    for index in 0..keys.len() {
        delete_item(cx, rest, keys.get(index))?;
    }
    Ok(rest)
}

#[builtin(traced)]
fn match_class(cx: Cx, subject: Value, pattern: Value, positional: i64, keywords: Tuple) -> Result<Option<Tuple>> {
    let Some(class) = Class::of(pattern) else {
        return Err(Type::TypeError.fixed_error("called match pattern must be a class"));
    };
    if !is_instance(cx, subject, pattern)? {
        return Ok(None);
    }
    let listed = if positional > 0 { find_attribute(cx, pattern, Name::MatchArgs.str())? } else { None };
    let names = attribute_names(promote(class), listed.unwrap_or(Value::NULL), positional as usize, keywords);
    let Some(names) = Tuple::of(names) else { return Err(Type::TypeError.error_with(names)) };
    parts_of(cx, subject, Part::Attribute, names)
}

/// A tuple of interned names, with `None` for the subject itself; or else a message that says what is wrong. `listed`
/// is the class's `__match_args__`, or null.
#[residual(pure)]
fn attribute_names(class: Class, listed: Value, positional: usize, keywords: Tuple) -> Value {
    let checked = positional_names(class, listed, positional).and_then(|mut names| {
        names.extend(keywords.items());
        match (1..names.len())
            .find(|&index| names[..index].contains(&names[index]))
            .and_then(|index| Str::of(names[index]))
        {
            Some(twice) => Err(format!("{}() got multiple sub-patterns for attribute '{twice}'", class.name())),
            None => Ok(Tuple::new(&names).value()),
        }
    });
    checked.unwrap_or_else(|complaint| Str::from(complaint).value())
}

fn positional_names(class: Class, listed: Value, count: usize) -> std::result::Result<Vec<Value>, String> {
    let matches_itself = || is_binary(class) || SELF_MATCHING.iter().any(|ty| class.is_subclass(ty.class()));
    let offered = match non_null(listed).map(Tuple::exactly) {
        Some(Some(names)) => names.items().to_vec(),
        Some(None) => {
            return Err(format!("{}.__match_args__ must be a tuple (got {})", class.name(), type_name(listed)));
        }
        None => vec![NONE; usize::from(count > 0 && matches_itself())],
    };
    let Some(names) = offered.get(..count) else {
        let plural = if offered.len() == 1 { "" } else { "s" };
        return Err(format!(
            "{}() accepts {} positional sub-pattern{plural} ({count} given)",
            class.name(),
            offered.len()
        ));
    };
    let intern = |&name: &Value| match Str::exactly(name) {
        Some(name) => Ok(name.intern().value()),
        None if listed.is_null() => Ok(name),
        None => Err(format!("__match_args__ elements must be strings (got {})", type_name(name))),
    };
    names.iter().map(intern).collect()
}
