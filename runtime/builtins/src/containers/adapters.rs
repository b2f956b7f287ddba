//! The iterators that wrap others, and `iter` and `next`. Each step is traced, so a loop sees through them.

use super::itself;
use super::resuming::{position_from, reduction, reduction_by};
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![iter, next]);
    let members = definitions![itself, previous_in_list, left_in_list, reduce_reversed_list, resume_reversed_list];
    Class::builtin(cx, ClassSpec::of::<ReversedList>("list_reverseiterator").sealed(), members);
    let members = definitions![itself, next_result, reduce_repeated];
    Class::builtin(cx, ClassSpec::of::<Repeated>("callable_iterator").sealed(), members);
    let reversing =
        definitions![itself, new_reversed, previous_by_index, left_by_index, reduce_reversed, resume_reversed];
    let classes = [
        Class::builtin(
            cx,
            ClassSpec::of::<Enumerate>("enumerate"),
            definitions![itself, new_enumerate, next_numbered, reduce_enumerate],
        ),
        Class::builtin(
            cx,
            ClassSpec::of::<Zip>("zip"),
            definitions![itself, new_zip, next_zipped, reduce_zip, resume_zip],
        ),
        Class::builtin(
            cx,
            ClassSpec::of::<Map>("map"),
            definitions![itself, new_map, next_mapped, reduce_map, resume_map],
        ),
        Class::builtin(
            cx,
            ClassSpec::of::<Filter>("filter"),
            definitions![itself, new_filter, next_kept, reduce_filter],
        ),
        Class::builtin(cx, ClassSpec::of::<Reversed>("reversed"), reversing),
    ];
    classes[0].define(cx, definitions![crate::class_get_item]);
    for class in classes {
        builtins.add_class(cx, class);
    }
}

builtin_handles! {
    Enumerate "enumerate", Zip "zip", Map "map", Filter "filter", Reversed "reversed",
    ReversedList "list_reverseiterator", Repeated "callable_iterator",
}

#[builtin(traced)]
fn iter(cx: Cx, source: Value, sentinel: Option<Value>) -> Result<Value> {
    match sentinel {
        None => iterate(cx, source),
        Some(_) if class_of(source).special(Name::Call).is_none() => {
            Err(Type::TypeError.fixed_error("iter(v, w): v must be callable"))
        }
        Some(sentinel) => Ok(Repeated::new(source, sentinel).value()),
    }
}

#[builtin(traced)]
fn next(cx: Cx, iterator: Value, default: Option<Value>) -> Result<Value> {
    if let Some(default) = default { Ok(next_item(cx, iterator)?.unwrap_or(default)) } else { advance(cx, iterator) }
}

#[object]
struct Repeated {
    /// Null once it has returned the sentinel.
    function: Value,
    #[immutable]
    sentinel: Value,
}

#[builtin(name = "__next__")]
fn next_result(cx: Cx, this: Repeated) -> Result<Value> {
    let Some(function) = non_null(this.function()) else { return Ok(EXHAUSTED) };
    let result = match call_0(cx, function) {
        // The function may have drained this iterator itself.
        Ok(_) if this.function().is_null() => return Ok(EXHAUSTED),
        Err(stop) if stop.is(Type::StopIteration) => this.sentinel(),
        outcome => outcome?,
    };
    if !equal(cx, this.sentinel(), result)? {
        return Ok(result);
    }
    this.set_function(Value::NULL);
    Ok(EXHAUSTED)
}

#[builtin(name = "__reduce__")]
fn reduce_repeated(this: Repeated) -> Result<Tuple> {
    match non_null(this.function()) {
        Some(function) => reduction_by("iter", &[function, this.sentinel()], None),
        None => reduction_by("iter", &[Tuple::new(&[]).value()], None),
    }
}

#[object]
struct Enumerate {
    #[immutable]
    source: Value,
    number: Value,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_enumerate(cx: Cx, class: Class, #[named] iterable: Value, #[named] start: Option<Value>) -> Result<Enumerate> {
    let start = start.unwrap_or(from_length(0));
    let number = if start.int().is_some() { start } else { to_integer(cx, start)? };
    Ok(Enumerate::new_as(record_for::<Enumerate>(class)?, iterate(cx, iterable)?, number))
}

#[builtin(traced, name = "__next__")]
fn next_numbered(cx: Cx, this: Enumerate) -> Result<Value> {
    let Some(item) = non_null(advance(cx, this.source())?) else { return Ok(EXHAUSTED) };
    let number = this.number();
    this.set_number(add(cx, number, from_length(1), false)?);
    Ok(Tuple::pair(number, item).value())
}

#[builtin(name = "__reduce__")]
fn reduce_enumerate(this: Enumerate) -> Tuple {
    reduction(class_of(this.value()).value(), &[this.source(), this.number()], None)
}

#[object]
struct Zip {
    #[immutable]
    sources: Tuple,
    is_strict: bool,
}

#[traced]
fn iterate_each(cx: Cx, iterables: Args) -> Result<Tuple> {
    let iterators = Frame::push(iterables.len());
    #[catch]
    let outcome: Result<Tuple> = {
        #[unroll]
        for index in 0..iterables.len() {
            iterators.set(index, iterate(cx, iterables.get(index))?);
        }
        Tuple::from_args(iterators.args(0, iterators.len()))
    };
    iterators.pop();
    outcome
}

/// Fills `items` from `sources`, and says whether they all had one.
#[traced]
fn advance_each(cx: Cx, sources: Tuple, items: Frame, strict_name: Option<&'static str>) -> Result<bool> {
    #[unroll]
    for index in 0..items.len() {
        match next_item(cx, sources.get(index))? {
            Some(item) => items.set(index, item),
            None => {
                return if let Some(name) = strict_name {
                    require_all_ended(cx, sources, index, name)
                } else {
                    Ok(false)
                };
            }
        }
    }
    Ok(items.len() > 0)
}

#[residual]
fn require_all_ended(cx: Cx, sources: Tuple, ended: usize, name: &'static str) -> Result<bool> {
    let (mut culprit, mut comparison) = (ended, "shorter");
    if ended == 0 {
        (culprit, comparison) = (1, "longer");
        while culprit < sources.len() && next_item(cx, sources.get(culprit))?.is_none() {
            culprit += 1;
        }
    }
    let earlier = if culprit == 1 { "argument 1".into() } else { format!("arguments 1-{culprit}") };
    if culprit == sources.len() {
        Ok(false)
    } else {
        Err(Type::ValueError.error(format!("{name}() argument {} is {comparison} than {earlier}", culprit + 1)))
    }
}

#[builtin(traced, static_method, name = "__new__")]
fn new_zip(cx: Cx, class: Class, iterables: Args, #[keyword] strict: Option<bool>) -> Result<Zip> {
    Ok(Zip::new_as(record_for::<Zip>(class)?, iterate_each(cx, iterables)?, strict.unwrap_or(false)))
}

#[builtin(traced, name = "__next__")]
fn next_zipped(cx: Cx, this: Zip) -> Result<Value> {
    let items = Frame::push(this.sources().len());
    #[catch]
    let outcome: Result<Value> =
        match advance_each(cx, this.sources(), items, if this.is_strict() { Some("zip") } else { None })? {
            true => Tuple::from_args(items.args(0, items.len())).value(),
            false => EXHAUSTED,
        };
    items.pop();
    outcome
}

#[builtin(name = "__reduce__")]
fn reduce_zip(this: Zip) -> Tuple {
    reduction(class_of(this.value()).value(), this.sources().items(), this.is_strict().then_some(TRUE))
}

#[builtin(name = "__setstate__")]
fn resume_zip(this: Zip, is_strict: bool) {
    this.set_is_strict(is_strict);
}

#[object]
struct Map {
    #[immutable]
    function: Value,
    #[immutable]
    sources: Tuple,
    is_strict: bool,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_map(cx: Cx, class: Class, arguments: Args, #[keyword] strict: Option<bool>) -> Result<Map> {
    if arguments.len() < 2 {
        return Err(Type::TypeError.fixed_error("map() must have at least two arguments."));
    }
    let sources = iterate_each(cx, arguments.slice(1, arguments.len() - 1))?;
    Ok(Map::new_as(record_for::<Map>(class)?, arguments.get(0), sources, strict.unwrap_or(false)))
}

#[builtin(traced, name = "__next__")]
fn next_mapped(cx: Cx, this: Map) -> Result<Value> {
    let items = Frame::push(this.sources().len());
    #[catch]
    let outcome: Result<Value> =
        match advance_each(cx, this.sources(), items, if this.is_strict() { Some("map") } else { None })? {
            true => call(cx, this.function(), items.args(0, items.len()), None)?,
            false => EXHAUSTED,
        };
    items.pop();
    outcome
}

#[builtin(name = "__reduce__")]
fn reduce_map(this: Map) -> Tuple {
    let arguments = [&[this.function()], this.sources().items()].concat();
    reduction(class_of(this.value()).value(), &arguments, this.is_strict().then_some(TRUE))
}

#[builtin(name = "__setstate__")]
fn resume_map(this: Map, is_strict: bool) {
    this.set_is_strict(is_strict);
}

#[object]
struct Filter {
    #[immutable]
    test: Value,
    #[immutable]
    source: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_filter(cx: Cx, class: Class, test: Value, iterable: Value) -> Result<Filter> {
    Ok(Filter::new_as(record_for::<Filter>(class)?, test, iterate(cx, iterable)?))
}

#[builtin(name = "__next__")]
fn next_kept(cx: Cx, this: Filter) -> Result<Value> {
    while let Some(item) = next_item(cx, this.source())? {
        if is_true(cx, if this.test() == NONE { item } else { call_1(cx, this.test(), item)? })? {
            return Ok(item);
        }
    }
    Ok(EXHAUSTED)
}

#[builtin(name = "__reduce__")]
fn reduce_filter(this: Filter) -> Tuple {
    reduction(class_of(this.value()).value(), &[this.test(), this.source()], None)
}

#[object]
struct Reversed {
    /// Null once it is exhausted.
    sequence: Value,
    remaining: i64,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_reversed(cx: Cx, class: Class, sequence: Value) -> Result<Value> {
    let kind = class_of(sequence);
    match kind.special(Name::Reversed) {
        Some(method) if method != NONE => call_method_0(cx, method, sequence),
        None if kind.special(Name::GetItem).is_some() => {
            Ok(Reversed::new_as(record_for::<Reversed>(class)?, sequence, length(cx, sequence)?).value())
        }
        _ => Err(Type::TypeError.error_about("'{}' object is not reversible", sequence)),
    }
}

#[builtin(traced, name = "__next__")]
fn previous_by_index(cx: Cx, this: Reversed) -> Result<Value> {
    if this.remaining() > 0 {
        this.set_remaining(this.remaining() - 1);
        match get_item(cx, this.sequence(), from_i64(this.remaining())) {
            Err(end) if end.is(Type::IndexError) || end.is(Type::StopIteration) => {}
            outcome => return outcome,
        }
    }
    this.set_remaining(0);
    this.set_sequence(Value::NULL);
    Ok(EXHAUSTED)
}

#[builtin(name = "__length_hint__")]
fn left_by_index(cx: Cx, this: Reversed) -> Result<i64> {
    let Some(sequence) = non_null(this.sequence()) else { return Ok(0) };
    Ok(if length(cx, sequence)? < this.remaining() { 0 } else { this.remaining() })
}

#[builtin(name = "__reduce__")]
fn reduce_reversed(this: Reversed) -> Tuple {
    let (class, sequence) = (class_of(this.value()).value(), non_null(this.sequence()));
    reduction(class, &[sequence.unwrap_or(Tuple::new(&[]).value())], sequence.map(|_| from_i64(this.remaining() - 1)))
}

#[builtin(name = "__setstate__")]
fn resume_reversed(cx: Cx, this: Reversed, state: Value) -> Result<()> {
    let remaining = position_from(state)?.saturating_add(1);
    let Some(sequence) = non_null(this.sequence()) else { return Ok(()) };
    let limit = length(cx, sequence)?;
    this.set_remaining(if this.sequence().is_null() { 0 } else { remaining.clamp(0, limit) });
    Ok(())
}

#[object]
pub(super) struct ReversedList {
    /// `None` once it is exhausted.
    list: Option<List>,
    remaining: usize,
}

#[builtin(traced, name = "__next__")]
fn previous_in_list(this: ReversedList) -> Value {
    let position = this.remaining().wrapping_sub(1);
    if let Some(list) = this.list()
        && position < list.length()
    {
        this.set_remaining(position);
        return list.get(position);
    }
    this.set_list(None);
    EXHAUSTED
}

#[builtin(name = "__length_hint__")]
fn left_in_list(this: ReversedList) -> usize {
    this.list().filter(|list| this.remaining() <= list.length()).map_or(0, |_| this.remaining())
}

#[builtin(name = "__reduce__")]
fn reduce_reversed_list(this: ReversedList) -> Result<Tuple> {
    let position = this.list().map(|_| from_i64(this.remaining() as i64 - 1));
    reduction_by("reversed", &[this.list().unwrap_or_else(List::empty).value()], position)
}

#[builtin(name = "__setstate__")]
fn resume_reversed_list(this: ReversedList, state: Value) -> Result<()> {
    let remaining = position_from(state)?.saturating_add(1).max(0) as usize;
    this.set_remaining(remaining.min(this.list().map_or(0, List::length)));
    Ok(())
}
