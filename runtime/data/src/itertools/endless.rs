//! The iterators that need not end: `count`, `cycle` and `repeat`.

use super::add_iterator;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    add_iterator(
        cx,
        module,
        ClassSpec::of::<Count>("itertools.count"),
        definitions![new_count, next_number, show_count],
    );
    add_iterator(cx, module, ClassSpec::of::<Cycle>("itertools.cycle"), definitions![new_cycle, next_in_cycle]);
    let members = definitions![new_repeat, next_repetition, repetitions_left, show_repeat];
    add_iterator(cx, module, ClassSpec::of::<Repeat>("itertools.repeat"), members);
}

sidewinder_core::builtin_handles!(Count "itertools.count", Cycle "itertools.cycle", Repeat "itertools.repeat");

#[object]
struct Count {
    number: Value,
    #[immutable]
    step: Value,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_count(class: Class, #[named] start: Option<Value>, #[named] step: Option<Value>) -> Result<Count> {
    let (start, step) = (start.unwrap_or(from_length(0)), step.unwrap_or(from_length(1)));
    let first = if start.int().is_some() && step.int().is_some() { start } else { first_number(start, step)? };
    Ok(Count::new_as(record_for::<Count>(class)?, first, step))
}

fn is_one(step: Value) -> bool {
    as_big(step).is_some_and(|step| step.is_one())
}

#[residual(writes())]
fn first_number(start: Value, step: Value) -> Result<Value> {
    if !sidewinder_builtins::is_number(start) || !sidewinder_builtins::is_number(step) {
        return Err(Type::TypeError.error("a number is required"));
    }
    as_big(start).filter(|_| is_one(step)).map_or(Ok(start), |start| from_big(&start))
}

#[builtin(traced, name = "__next__")]
fn next_number(cx: Cx, this: Count) -> Result<Value> {
    let number = this.number();
    this.set_number(add(cx, number, this.step(), false)?);
    Ok(number)
}

#[builtin(name = "__repr__")]
fn show_count(cx: Cx, this: Count) -> Result<Str> {
    let (name, number) = (type_name(this.value()), to_repr(cx, this.number())?);
    if is_one(this.step()) {
        return Ok(format!("{name}({number})").into());
    }
    let step = to_repr(cx, this.step())?;
    Ok(format!("{name}({number}, {step})").into())
}

#[object]
struct Cycle {
    /// Null after the first round.
    source: Value,
    #[immutable]
    saved: List,
    index: usize,
}

#[builtin(static_method, name = "__new__")]
fn new_cycle(cx: Cx, class: Class, iterable: Value) -> Result<Cycle> {
    Ok(Cycle::new_as(record_for::<Cycle>(class)?, iterate(cx, iterable)?, List::empty(), 0))
}

#[builtin(traced, name = "__next__")]
fn next_in_cycle(cx: Cx, this: Cycle) -> Result<Value> {
    if let Some(source) = non_null(this.source()) {
        if let Some(item) = next_item(cx, source)? {
            this.saved().push(item)?;
            return Ok(item);
        }
        this.set_source(Value::NULL);
    }
    let (index, length) = (this.index(), this.saved().length());
    if index >= length {
        return Ok(EXHAUSTED);
    }
    // Without a branch, so that the end of a round leaves no trace.
    this.set_index((index + 1) * (index + 1 < length) as usize);
    Ok(this.saved().get(index))
}

#[object]
struct Repeat {
    #[immutable]
    item: Value,
    /// Negative if there is no end.
    remaining: i64,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_repeat(class: Class, #[named] object_: Value, #[named] times: Option<i64>) -> Result<Repeat> {
    let remaining = if let Some(times) = times { times.max(0) } else { -1 };
    Ok(Repeat::new_as(record_for::<Repeat>(class)?, object_, remaining))
}

#[builtin(traced, name = "__next__")]
fn next_repetition(this: Repeat) -> Value {
    if this.remaining() > 0 {
        this.set_remaining(this.remaining() - 1);
    } else if this.remaining() == 0 {
        return EXHAUSTED;
    }
    this.item()
}

#[builtin(name = "__length_hint__")]
fn repetitions_left(this: Repeat) -> Result<i64> {
    Some(this.remaining()).filter(|&left| left >= 0).ok_or_else(|| Type::TypeError.error("len() of unsized object"))
}

#[builtin(name = "__repr__")]
fn show_repeat(cx: Cx, this: Repeat) -> Result<Str> {
    let item = to_repr(cx, this.item())?;
    let times = if this.remaining() < 0 { String::new() } else { format!(", {}", this.remaining()) };
    Ok(format!("{}({item}{times})", type_name(this.value())).into())
}
