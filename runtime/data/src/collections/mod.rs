//! `_collections`.

mod default_dict;
mod deque;
mod deque_iterators;
mod ring;
mod tuple_getter;

use sidewinder_core::prelude::*;

#[builtin(name = "_collections")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    default_dict::install(cx, module);
    deque::install(cx, module);
    deque_iterators::install(cx, module);
    tuple_getter::install(cx, module);
    module.define(cx, definitions![count_elements]);
}

#[builtin(name = "_count_elements")]
fn count_elements(cx: Cx, mapping: Value, iterable: Value) -> Result<()> {
    let iterator = iterate(cx, iterable)?;
    let is_inherited = |name| class_of(mapping).special(name) == Type::Dict.class().special(name);
    if let Some(dict) = Dict::of(mapping).filter(|_| is_inherited(Name::MappingGet) && is_inherited(Name::SetItem)) {
        while let Some(key) = next_item(cx, iterator)? {
            if dict.try_count(key) {
                continue;
            }
            let hash = hash_key(cx, key, "dict key")?;
            let count = non_null(dict.get_hashed(cx, key, hash)?).unwrap_or(from_length(0));
            dict.insert_hashed(cx, key, hash, add(cx, count, from_length(1), false)?)?;
        }
        return Ok(());
    }
    let get = get_attribute(cx, mapping, Name::MappingGet.str())?;
    while let Some(key) = next_item(cx, iterator)? {
        let count = call_2(cx, get, key, from_length(0))?;
        set_item(cx, mapping, key, add(cx, count, from_length(1), false)?)?;
    }
    Ok(())
}

/// What a `__reduce__` returns for a container that is made from `arguments`, and then filled.
fn reduction(container: Value, arguments: &[Value], state: Value, items: Value, entries: Value) -> Tuple {
    let parts = [class_of(container).value(), Tuple::new(arguments).value(), state, items, entries];
    Tuple::new(&parts[..parts.len() - usize::from(entries == NONE)])
}
