//! The builtins that reduce a container to one answer.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![len, hash, sorted, min, max, sum, any, all]);
}

#[builtin(traced)]
#[inline(always)]
fn len(cx: Cx, object: Value) -> Result<i64> {
    length(cx, object)
}

#[builtin(traced)]
fn hash(cx: Cx, object: Value) -> Result<i64> {
    hash_of(cx, object)
}

#[builtin]
fn sorted(cx: Cx, iterable: Value, #[keyword] key: Option<Value>, #[keyword] reverse: Option<bool>) -> Result<List> {
    let list = List::collect(cx, iterable)?;
    super::lists::sort(cx, list, key, reverse).map(|()| list)
}

#[builtin(traced)]
fn min(cx: Cx, candidates: Args, #[keyword] key: Option<Value>, #[keyword] default: Option<Value>) -> Result<Value> {
    extreme(cx, Comparison::Less, candidates, key, default)
}

#[builtin(traced)]
fn max(cx: Cx, candidates: Args, #[keyword] key: Option<Value>, #[keyword] default: Option<Value>) -> Result<Value> {
    extreme(cx, Comparison::Greater, candidates, key, default)
}

/// The first candidate that no other `beats`.
#[traced]
fn extreme(cx: Cx, beats: Comparison, candidates: Args, key: Option<Value>, default: Option<Value>) -> Result<Value> {
    if candidates.len() < 2 || key.is_some() || default.is_some() {
        return extreme_of_many(cx, beats, candidates, key.unwrap_or(NONE), default);
    }
    let mut best = candidates.get(0);
    #[unroll]
    for index in 1..candidates.len() {
        if holds(cx, beats, candidates.get(index), best)? {
            best = candidates.get(index);
        }
    }
    Ok(best)
}

#[residual]
fn extreme_of_many(cx: Cx, beats: Comparison, candidates: Args, key: Value, default: Option<Value>) -> Result<Value> {
    let name = if beats == Comparison::Less { "min" } else { "max" };
    let iterable = match candidates.len() {
        0 => return Err(Type::TypeError.error(format!("{name} expected at least 1 argument, got 0"))),
        1 => candidates.get(0),
        _ if default.is_some() => {
            return Err(Type::TypeError
                .error(format!("Cannot specify a default for {name}() with multiple positional arguments")));
        }
        _ => Tuple::from_args(candidates).value(),
    };
    let best = if key == NONE { extreme_item(cx, beats, iterable)? } else { extreme_by(cx, beats, iterable, key)? };
    best.or(default).ok_or_else(|| Type::ValueError.error(format!("{name}() iterable argument is empty")))
}

#[collects]
fn extreme_item(cx: Cx, beats: Comparison, iterable: Value) -> Result<Option<Value>> {
    let purpose = if beats == Comparison::Less { Purpose::Min } else { Purpose::Max };
    let consumer = Consumer::start(cx, purpose, Value::NULL, iterable)?;
    while let Some(item) = consumer.next_refused(cx)? {
        if consumer.result().is_null() || holds(cx, beats, item, consumer.result())? {
            consumer.set_result(item);
        }
    }
    Ok(non_null(consumer.result()))
}

#[collects]
fn extreme_by(cx: Cx, beats: Comparison, iterable: Value, key: Value) -> Result<Option<Value>> {
    let (iterator, mut best): (Value, Option<(Value, Value)>) = (iterate(cx, iterable)?, None);
    while let Some(item) = next_item(cx, iterator)? {
        let rank = call_1(cx, key, item)?;
        if if let Some((_, best_rank)) = best { holds(cx, beats, rank, best_rank)? } else { true } {
            best = Some((item, rank));
        }
    }
    Ok(best.map(|(item, _)| item))
}

#[builtin(traced)]
fn sum(cx: Cx, iterable: Value, #[named] start: Option<Value>) -> Result<Value> {
    if start.is_none()
        && let Some(consumer) = Consumer::of_new_generator(Purpose::Sum, from_length(0), iterable)
    {
        let item = consumer.first_yielded(cx)?;
        return if item.is_none() { Ok(corrected_total(consumer)) } else { sum_on(cx, consumer, item) };
    }
    sum_of_any(cx, iterable, start)
}

#[residual]
fn sum_of_any(cx: Cx, iterable: Value, start: Option<Value>) -> Result<Value> {
    let total = start.unwrap_or(from_length(0));
    let consumer = Consumer::start(cx, Purpose::Sum, total, iterable)?;
    if Str::of(total).is_some() {
        return Err(Type::TypeError.error("sum() can't sum strings [use ''.join(seq) instead]"));
    } else if start.is_some() && crate::scalars::bytes::is_binary(class_of(total)) {
        let kind = if Bytes::of(total).is_some() { "bytes" } else { "bytearray" };
        return Err(Type::TypeError.error(format!("sum() can't sum {kind} [use b''.join(seq) instead]")));
    }
    let item = consumer.next_refused(cx)?;
    sum_on(cx, consumer, item)
}

#[residual]
fn sum_on(cx: Cx, consumer: Consumer, first: Option<Value>) -> Result<Value> {
    let mut next = first;
    while let Some(item) = next {
        if !consumer.take(item) {
            let sum = add(cx, corrected_total(consumer), item, false)?;
            consumer.set_result(sum);
            consumer.set_lost(0.0);
        }
        next = consumer.next_refused(cx)?;
    }
    Ok(corrected_total(consumer))
}

#[traced]
fn corrected_total(consumer: Consumer) -> Value {
    let (total, lost) = (consumer.result(), consumer.lost());
    match total.float() {
        Some(x) if lost != 0.0 && lost.is_finite() => Value::from_f64(x + lost),
        _ => total,
    }
}

#[traced]
fn has_item_that_is(cx: Cx, iterable: Value, truth: bool) -> Result<bool> {
    let purpose = if truth { Purpose::Any } else { Purpose::All };
    if let Some(consumer) = Consumer::of_new_generator(purpose, NONE, iterable) {
        let Some(item) = consumer.first_yielded(cx)? else { return Ok(false) };
        if is_true(cx, item)? == truth {
            return Ok(true);
        }
    }
    search_any(cx, purpose, iterable, truth)
}

#[residual]
fn search_any(cx: Cx, purpose: Purpose, iterable: Value, truth: bool) -> Result<bool> {
    let consumer = Consumer::start(cx, purpose, NONE, iterable)?;
    while let Some(item) = consumer.next_refused(cx)? {
        if is_true(cx, item)? == truth {
            return Ok(true);
        }
    }
    Ok(false)
}

#[builtin(traced)]
fn any(cx: Cx, iterable: Value) -> Result<bool> {
    has_item_that_is(cx, iterable, true)
}

#[builtin(traced)]
fn all(cx: Cx, iterable: Value) -> Result<bool> {
    Ok(!has_item_that_is(cx, iterable, false)?)
}
