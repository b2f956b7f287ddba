//! The iterators that give neighbours together: `groupby`, `batched` and `pairwise`.

use super::add_iterator;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    add_iterator(cx, module, ClassSpec::of::<GroupBy>("itertools.groupby"), definitions![new_groups, next_group]);
    add_iterator(cx, module, ClassSpec::of::<Grouper>("itertools._grouper").sealed(), definitions![next_in_group]);
    add_iterator(cx, module, ClassSpec::of::<Batched>("itertools.batched"), definitions![new_batches, next_batch]);
    add_iterator(cx, module, ClassSpec::of::<Pairwise>("itertools.pairwise"), definitions![new_pairs, next_pair]);
}

sidewinder_core::builtin_handles! {
    GroupBy "itertools.groupby", Grouper "itertools._grouper", Batched "itertools.batched", Pairwise "itertools.pairwise",
}

#[object]
struct GroupBy {
    #[immutable]
    source: Value,
    #[immutable]
    key_function: Value,
    /// That of the latest group, or null.
    group_key: Value,
    /// An item that has been read and not given, and its key. Both are null if there is none.
    item: Value,
    key: Value,
    /// The only one that still gives items.
    grouper: Option<Grouper>,
}

#[object]
struct Grouper {
    #[immutable]
    parent: GroupBy,
    #[immutable]
    key: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_groups(cx: Cx, class: Class, #[named] iterable: Value, #[named] key: Option<Value>) -> Result<GroupBy> {
    let (record, source) = (record_for::<GroupBy>(class)?, iterate(cx, iterable)?);
    Ok(GroupBy::new_as(record, source, key.unwrap_or(NONE), Value::NULL, Value::NULL, Value::NULL, None))
}

/// Says whether there was another item.
#[traced]
fn read_item(cx: Cx, groups: GroupBy) -> Result<bool> {
    let Some(item) = next_item(cx, groups.source())? else { return Ok(false) };
    groups.set_key(if groups.key_function() == NONE { item } else { call_1(cx, groups.key_function(), item)? });
    groups.set_item(item);
    Ok(true)
}

#[builtin(name = "__next__")]
fn next_group(cx: Cx, this: GroupBy) -> Result<Value> {
    this.set_grouper(None);
    loop {
        if let Some(key) = non_null(this.key())
            && (this.group_key().is_null() || !equal(cx, this.group_key(), key)?)
        {
            let grouper = Grouper::new(this, key);
            this.set_group_key(key);
            this.set_grouper(Some(grouper));
            return Ok(Tuple::pair(key, grouper.value()).value());
        } else if !read_item(cx, this)? {
            return Ok(EXHAUSTED);
        }
    }
}

#[builtin(traced, name = "__next__")]
fn next_in_group(cx: Cx, this: Grouper) -> Result<Value> {
    let groups = this.parent();
    if groups.grouper() != Some(this)
        || groups.item().is_null() && !read_item(cx, groups)?
        || !equal(cx, this.key(), groups.key())?
    {
        return Ok(EXHAUSTED);
    }
    let item = groups.item();
    groups.set_item(Value::NULL);
    groups.set_key(Value::NULL);
    Ok(item)
}

#[object]
struct Batched {
    /// Null once it has ended or failed.
    source: Value,
    #[immutable]
    size: usize,
    #[immutable]
    is_strict: bool,
}

#[builtin(static_method, name = "__new__")]
fn new_batches(
    cx: Cx,
    class: Class,
    #[named] iterable: Value,
    #[named] n: i64,
    #[keyword] strict: Option<bool>,
) -> Result<Batched> {
    if n < 1 {
        return Err(Type::ValueError.error("n must be at least one"));
    }
    Ok(Batched::new_as(record_for::<Batched>(class)?, iterate(cx, iterable)?, n as usize, strict == Some(true)))
}

#[builtin(name = "__next__")]
fn next_batch(cx: Cx, this: Batched) -> Result<Value> {
    let Some(source) = non_null(this.source()) else { return Ok(EXHAUSTED) };
    let outcome = read_batch(cx, this, source);
    if !outcome.is_ok_and(|batch| batch != EXHAUSTED) {
        this.set_source(Value::NULL);
    }
    outcome
}

#[collects]
fn read_batch(cx: Cx, batches: Batched, source: Value) -> Result<Value> {
    let batch = List::empty();
    while batch.length() < batches.size()
        && let Some(item) = next_item(cx, source)?
    {
        batch.push(item)?;
    }
    match batch.length() {
        0 => Ok(EXHAUSTED),
        size if size < batches.size() && batches.is_strict() => {
            Err(Type::ValueError.error("batched(): incomplete batch"))
        }
        _ => Ok(batch.to_tuple()?.value()),
    }
}

#[object]
struct Pairwise {
    /// Null once it has ended or failed.
    source: Value,
    /// Null before the first item.
    previous: Value,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_pairs(cx: Cx, class: Class, iterable: Value) -> Result<Pairwise> {
    Ok(Pairwise::new_as(record_for::<Pairwise>(class)?, iterate(cx, iterable)?, Value::NULL))
}

/// Makes the next item the previous one, and returns it.
#[traced]
fn shift(cx: Cx, pairs: Pairwise) -> Result<Value> {
    let outcome = if let Some(source) = non_null(pairs.source()) { next_item(cx, source) } else { Ok(None) };
    if let Ok(Some(item)) = outcome {
        pairs.set_previous(item);
        return Ok(item);
    }
    pairs.set_source(Value::NULL);
    pairs.set_previous(Value::NULL);
    Ok(outcome?.unwrap_or(EXHAUSTED))
}

#[builtin(traced, name = "__next__")]
fn next_pair(cx: Cx, this: Pairwise) -> Result<Value> {
    let first = if this.previous().is_null() { shift(cx, this)? } else { this.previous() };
    let second = shift(cx, this)?;
    Ok(if second == EXHAUSTED { EXHAUSTED } else { Tuple::pair(first, second).value() })
}
