//! Making and filling the objects that a pickle describes.

use super::UNPICKLING_ERROR;
use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;

pub(super) fn keywords_of(dict: Dict) -> Result<Vec<(Str, Value)>> {
    let named: Option<_> = dict.to_vec().into_iter().map(|(key, value)| Some((Str::of(key)?, value))).collect();
    named.ok_or_else(|| Type::TypeError.error("keywords must be strings"))
}

/// `parts` are a class, a tuple of arguments, and perhaps a dict of more.
#[collects]
pub(super) fn make_new(cx: Cx, parts: Vec<Value>, instruction: &'static str) -> Result<Value> {
    let new = if Class::of(parts[0]).is_some() { Some(get_attribute(cx, parts[0], Name::New.str())?) } else { None };
    let complaint = |index: usize, what: &str| {
        UNPICKLING_ERROR.error(format!("{instruction} {what}, not {}", type_name(parts[index])))
    };
    let new = new.ok_or_else(|| complaint(0, "class argument must be a type"))?;
    let positional = Tuple::of(parts[1]).ok_or_else(|| complaint(1, "args argument must be a tuple"))?;
    let named = parts.get(2).map_or(Some(Dict::empty()), |&given| Dict::of(given));
    let named = keywords_of(named.ok_or_else(|| complaint(2, "kwargs argument must be a dict"))?)?;
    let all: Vec<Value> = [&parts[..1], positional.items()].concat();
    call_with(cx, new, all, named)
}

/// As for a class of Python 2, whose `__init__` is passed over unless it asks for arguments.
#[collects]
pub(super) fn make_instance(cx: Cx, class: Value, arguments: Vec<Value>) -> Result<Value> {
    if arguments.is_empty()
        && Class::of(class).is_some()
        && find_attribute(cx, class, Str::interned("__getinitargs__"))?.is_none()
    {
        return call_named(cx, class, "__new__", vec![class]);
    }
    call_with(cx, class, arguments, Vec::new())
}

#[collects]
pub(super) fn add_items(cx: Cx, target: Value, items: Vec<Value>, is_set: bool) -> Result<()> {
    if let Some(list) = List::exactly(target).filter(|_| !is_set) {
        return items.into_iter().try_for_each(|item| list.push(item));
    } else if let Some(set) = Set::of(target).filter(|_| is_set) {
        return set.update(cx, Tuple::new(&items).value());
    } else if !is_set
        && !items.is_empty()
        && let Some(extend) = find_attribute(cx, target, Str::interned("extend"))?
    {
        return call_1(cx, extend, List::from_slice(&items).value()).map(drop);
    }
    for item in items {
        call_named(cx, target, if is_set { "add" } else { "append" }, vec![item])?;
    }
    Ok(())
}

/// `items` are keys and values in turn.
#[collects]
pub(super) fn assign_items(cx: Cx, target: Value, items: Vec<Value>, instruction: &'static str) -> Result<()> {
    if !items.len().is_multiple_of(2) {
        return Err(UNPICKLING_ERROR.error(format!("odd number of items for {instruction}")));
    }
    for index in (0..items.len()).step_by(2) {
        set_item(cx, target, items[index], items[index + 1])?;
    }
    Ok(())
}

/// Without a `__setstate__`, the state is the instance's dict, or that and its slots.
#[collects]
pub(super) fn restore(cx: Cx, instance: Value, state: Value) -> Result<()> {
    if let Some(method) = find_attribute(cx, instance, Str::interned("__setstate__"))? {
        return call_1(cx, method, state).map(drop);
    }
    let pair = Tuple::of(state).filter(|pair| pair.len() == 2);
    let (attributes, slots) = pair.map_or((state, None), |pair| (pair.get(0), Some(pair.get(1))));
    if attributes != NONE {
        let entries = Dict::of(attributes).ok_or_else(|| UNPICKLING_ERROR.error("state is not a dictionary"))?;
        for (key, value) in entries.to_vec() {
            store(cx, instance, key, value)?;
        }
    }
    let Some(slots) = slots else { return Ok(()) };
    let entries = Dict::of(slots).ok_or_else(|| UNPICKLING_ERROR.error("slot state is not a dictionary"))?;
    for (name, value) in keywords_of(entries)? {
        set_attribute(cx, instance, name.intern(), value)?;
    }
    Ok(())
}

/// `instance.__dict__[key] = value`. Asking for that dict would cost the instance its shape, and with it its speed.
#[collects]
fn store(cx: Cx, instance: Value, key: Value, value: Value) -> Result<()> {
    let (class, name) = (class_of(instance), Str::exactly(key).map(Str::intern));
    let has_own_dict = class.has_dict() && class.special(Name::Dict).and_then(Accessor::of).is_some();
    match name {
        Some(name) if has_own_dict && class.lookup(name).is_none() => set_attribute_plainly(cx, instance, name, value),
        _ => set_item(cx, get_attribute(cx, instance, Name::Dict.str())?, name.map_or(key, Str::value), value),
    }
}
