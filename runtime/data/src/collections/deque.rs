//! The methods of `deque`. Invariant: its count of changes is checked after anything that may run Python code.

use super::deque_iterators::{backwards, forwards, mutated};
use super::ring::Deque;
use sidewinder_builtins::{call_named, class_get_item, comparison_methods, repetitions, show_once};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let class = Class::builtin(cx, ClassSpec::of::<Deque>("collections.deque").weak(), COMPARISONS);
    class.define(cx, definitions![new, init, repr, reduce, footprint, maxlen, class_get_item, forwards, backwards]);
    class.define(cx, definitions![size, item, assign, delete, has, count, index, insert, remove, reverse, rotate]);
    class.define(cx, definitions![append, appendleft, pop, popleft, extend, extendleft, clear, copy, shallow_copy]);
    class.define(cx, definitions![concatenate, extend_in_place, repeat, repeat_reflected, repeat_in_place]);
    class.set_own(cx, Name::Hash.str(), Some(NONE));
    class.list_with(|deque, list| {
        let deque = Deque::of(deque).expect("it is one");
        list.append_all(deque.length(), (0..deque.length()).map(|index| deque.get(index)))
    });
    module.add_class(cx, class);
}

#[builtin(traced, static_method, name = "__new__")]
fn new(class: Class, _rest: Args, _keywords: Keywords) -> Result<Deque> {
    Ok(Deque::empty(record_for::<Deque>(class)?, usize::MAX))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Deque, #[named] iterable: Option<Value>, #[named] maxlen_: Option<Value>) -> Result<()> {
    let limit = match maxlen_.filter(|&limit| limit != NONE) {
        None => Ok(usize::MAX),
        Some(limit) if as_big(limit).is_some() => usize::try_from(to_index(cx, limit)?),
        Some(_) => return Err(Type::TypeError.error("an integer is required")),
    };
    this.set_limit(limit.map_err(|_| Type::ValueError.error("maxlen must be non-negative"))?);
    this.clear();
    if let Some(iterable) = iterable { extend(cx, this, iterable) } else { Ok(()) }
}

#[builtin(getter)]
fn maxlen(this: Deque) -> Option<i64> {
    i64::try_from(this.limit()).ok()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Deque) -> Result<Str> {
    let items = List::collect(cx, this.value())?.to_vec();
    let Some(shown) = show_once(cx, this.value(), items)? else { return Ok(Str::from_text("[...]")) };
    let open = format!("{}([", type_name(this.value()));
    let close = maxlen(this).map_or("])".into(), |limit| format!("], maxlen={limit})"));
    crate::listed(&open, &shown, &close)
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: Deque) -> Result<Tuple> {
    let (state, items) = (call_named(cx, this.value(), "__getstate__", Vec::new())?, iterate(cx, this.value())?);
    let arguments = maxlen(this).map_or(Vec::new(), |limit| vec![Tuple::new(&[]).value(), from_i64(limit)]);
    Ok(super::reduction(this.value(), &arguments, state, items, NONE))
}

#[builtin(name = "__sizeof__")]
fn footprint(this: Deque) -> usize {
    this.object().size() + this.storage().object().size()
}

#[builtin(traced, name = "__len__")]
fn size(this: Deque) -> usize {
    this.length()
}

#[traced]
#[inline(always)]
fn position_of(cx: Cx, deque: Deque, key: Value) -> Result<usize> {
    let number = if let Some(number) = key.int() { number } else { index_in(cx, key)? };
    match position_in(deque.length(), number) {
        Some(position) => Ok(position),
        None => Err(Type::IndexError.fixed_error("deque index out of range")),
    }
}

#[residual]
fn index_in(cx: Cx, key: Value) -> Result<i64> {
    if class_of(key).special(Name::Index).is_none() {
        return Err(Type::TypeError.error_about("sequence index must be integer, not '{}'", key));
    }
    sidewinder_builtins::index_of(cx, key, "deque")
}

#[builtin(traced, name = "__getitem__")]
fn item(cx: Cx, this: Deque, key: Value) -> Result<Value> {
    Ok(this.get(position_of(cx, this, key)?))
}

#[builtin(traced, name = "__setitem__")]
fn assign(cx: Cx, this: Deque, key: Value, value: Value) -> Result<()> {
    this.set(position_of(cx, this, key)?, value);
    Ok(())
}

#[builtin(name = "__delitem__")]
fn delete(cx: Cx, this: Deque, key: Value) -> Result<()> {
    position_of(cx, this, key).map(|position| this.remove(position))
}

/// The first position from `start` and before `stop`. A deque that changes meanwhile raises `if_changed`.
#[collects]
fn find(cx: Cx, deque: Deque, sought: Value, start: usize, stop: usize, if_changed: Type) -> Result<Option<usize>> {
    let changes = deque.changes();
    for position in start..stop.min(deque.length()) {
        let matches = equal(cx, deque.get(position), sought)?;
        if deque.changes() != changes && !(matches && if_changed == Type::RuntimeError) {
            return Err(mutated(if_changed));
        } else if matches {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: Deque, sought: Value) -> Result<bool> {
    Ok(find(cx, this, sought, 0, usize::MAX, Type::RuntimeError)?.is_some())
}

#[builtin]
fn count(cx: Cx, this: Deque, sought: Value) -> Result<usize> {
    let (changes, mut total, mut next) = (this.changes(), 0, 0);
    while let Some(position) = find(cx, this, sought, next, usize::MAX, Type::RuntimeError)? {
        if this.changes() != changes {
            return Err(mutated(Type::RuntimeError));
        }
        (total, next) = (total + 1, position + 1);
    }
    Ok(total)
}

#[builtin]
fn index(cx: Cx, this: Deque, sought: Value, start: Option<Value>, stop: Option<Value>) -> Result<usize> {
    let span = Slice::new(start.unwrap_or(NONE), stop.unwrap_or(NONE), NONE).bounds(cx)?.within(this.length());
    let first = span.start as usize;
    let found = find(cx, this, sought, first, first + span.count, Type::RuntimeError)?;
    found.ok_or_else(|| Type::ValueError.error("deque.index(x): x not in deque"))
}

#[builtin]
fn remove(cx: Cx, this: Deque, sought: Value) -> Result<()> {
    let found = find(cx, this, sought, 0, usize::MAX, Type::IndexError)?;
    found.map(|position| this.remove(position)).ok_or_else(|| Type::ValueError.error("deque.remove(x): x not in deque"))
}

#[builtin]
fn insert(this: Deque, position: i64, value: Value) -> Result<()> {
    let length = this.length() as i64;
    if this.length() == this.limit() {
        return Err(Type::IndexError.error("deque already at its maximum size"));
    }
    this.insert(if position < 0 { (position + length).max(0) } else { position.min(length) } as usize, value)
}

#[builtin]
fn reverse(this: Deque) {
    this.reverse();
}

#[builtin(traced)]
fn rotate(this: Deque, n: Option<i64>) {
    this.rotate(n.unwrap_or(1));
}

#[builtin(traced)]
fn append(this: Deque, value: Value) -> Result<()> {
    this.push_right(value)
}

#[builtin(traced)]
fn appendleft(this: Deque, value: Value) -> Result<()> {
    this.push_left(value)
}

#[traced]
#[inline(always)]
fn nonempty(deque: Deque) -> Result<Deque> {
    if deque.length() == 0 { Err(Type::IndexError.fixed_error("pop from an empty deque")) } else { Ok(deque) }
}

#[builtin(traced)]
fn pop(this: Deque) -> Result<Value> {
    Ok(nonempty(this)?.pop_right())
}

#[builtin(traced)]
fn popleft(this: Deque) -> Result<Value> {
    Ok(nonempty(this)?.pop_left())
}

#[collects]
fn push_each(cx: Cx, deque: Deque, iterable: Value, is_left: bool) -> Result<()> {
    let source = if iterable == deque.value() { List::collect(cx, iterable)?.value() } else { iterable };
    let iterator = iterate(cx, source)?;
    while let Some(value) = next_item(cx, iterator)? {
        if is_left { deque.push_left(value)? } else { deque.push_right(value)? }
    }
    Ok(())
}

#[builtin]
fn extend(cx: Cx, this: Deque, iterable: Value) -> Result<()> {
    push_each(cx, this, iterable, false)
}

#[builtin]
fn extendleft(cx: Cx, this: Deque, iterable: Value) -> Result<()> {
    push_each(cx, this, iterable, true)
}

#[builtin]
fn clear(this: Deque) {
    this.clear();
}

#[builtin]
fn copy(cx: Cx, this: Deque) -> Result<Deque> {
    let class = class_of(this.value());
    if class.is_builtin() {
        let same = Deque::empty(class.instance_record(), this.limit());
        return (0..this.length()).try_for_each(|position| same.push_right(this.get(position))).and(Ok(same));
    }
    let arguments: Vec<Value> = [this.value()].into_iter().chain(maxlen(this).map(from_i64)).collect();
    let made = call_with(cx, class.value(), arguments, Vec::new())?;
    let complaint = || format!("{}() must return a deque, not {}", class.name(), type_name(made));
    Deque::of(made).ok_or_else(|| Type::TypeError.error(complaint()))
}

#[builtin(name = "__copy__")]
fn shallow_copy(cx: Cx, this: Deque) -> Result<Deque> {
    copy(cx, this)
}

#[builtin(name = "__add__")]
fn concatenate(cx: Cx, this: Deque, other: Value) -> Result<Value> {
    if Deque::of(other).is_none() {
        return Err(sidewinder_builtins::cannot_concatenate("deque", other));
    }
    extend_in_place(cx, copy(cx, this)?, other)
}

#[builtin(name = "__iadd__")]
fn extend_in_place(cx: Cx, this: Deque, iterable: Value) -> Result<Value> {
    extend(cx, this, iterable).map(|()| this.value())
}

#[builtin(name = "__mul__")]
fn repeat(cx: Cx, this: Deque, times: Value) -> Result<Value> {
    repeat_in_place(cx, copy(cx, this)?, times)
}

#[builtin(name = "__rmul__")]
fn repeat_reflected(cx: Cx, this: Deque, times: Value) -> Result<Value> {
    repeat(cx, this, times)
}

#[builtin(name = "__imul__")]
fn repeat_in_place(cx: Cx, this: Deque, times: Value) -> Result<Value> {
    let Some(times) = repetitions(cx, times)? else { return Err(sidewinder_builtins::cannot_repeat(times)) };
    let items = this.to_vec();
    let length = items.len().saturating_mul(times).min(this.limit());
    check_size(length.saturating_mul(size_of::<Value>()))?;
    this.clear();
    items.iter().rev().cycle().take(length).try_for_each(|&value| this.push_left(value)).and(Ok(this.value()))
}

#[collects]
fn compare_deques(cx: Cx, operator: Comparison, deque: Deque, other: Value) -> Result<Value> {
    let Some(operand) = Deque::of(other) else { return Ok(NOT_IMPLEMENTED) };
    let _deeper = deeper()?;
    if matches!(operator, Comparison::Equal | Comparison::NotEqual)
        && (deque == operand || deque.length() != operand.length())
    {
        return Ok(from_bool((deque == operand) == (operator == Comparison::Equal)));
    }
    let (left, right) = (iterate(cx, deque.value())?, iterate(cx, other)?);
    loop {
        let (mine, theirs) = (next_item(cx, left)?, next_item(cx, right)?);
        let Some((x, y)) = mine.zip(theirs) else {
            return Ok(from_bool(satisfies(operator, Some(mine.is_some().cmp(&theirs.is_some())))));
        };
        if !equal(cx, x, y)? {
            return holds(cx, operator, x, y).map(from_bool);
        }
    }
}

comparison_methods!(compare_deques, Deque);
