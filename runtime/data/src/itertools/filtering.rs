//! The iterators that leave items out: `compress`, `dropwhile`, `takewhile`, `filterfalse` and `islice`.

use super::add_iterator;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    add_iterator(
        cx,
        module,
        ClassSpec::of::<Compress>("itertools.compress"),
        definitions![new_compress, next_selected],
    );
    add_iterator(cx, module, ClassSpec::of::<DropWhile>("itertools.dropwhile"), definitions![new_drop, next_undropped]);
    add_iterator(cx, module, ClassSpec::of::<TakeWhile>("itertools.takewhile"), definitions![new_take, next_taken]);
    add_iterator(
        cx,
        module,
        ClassSpec::of::<FilterFalse>("itertools.filterfalse"),
        definitions![new_false, next_false],
    );
    add_iterator(cx, module, ClassSpec::of::<Stretch>("itertools.islice"), definitions![new_stretch, next_in_stretch]);
}

sidewinder_core::builtin_handles! {
    Compress "itertools.compress", DropWhile "itertools.dropwhile", TakeWhile "itertools.takewhile",
    FilterFalse "itertools.filterfalse", Stretch "itertools.islice",
}

#[object]
struct Compress {
    #[immutable]
    source: Value,
    #[immutable]
    selectors: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_compress(cx: Cx, class: Class, #[named] data: Value, #[named] selectors: Value) -> Result<Compress> {
    Ok(Compress::new_as(record_for::<Compress>(class)?, iterate(cx, data)?, iterate(cx, selectors)?))
}

#[builtin(name = "__next__")]
fn next_selected(cx: Cx, this: Compress) -> Result<Value> {
    while let Some(item) = next_item(cx, this.source())? {
        let Some(selector) = next_item(cx, this.selectors())? else { break };
        if is_true(cx, selector)? {
            return Ok(item);
        }
    }
    Ok(EXHAUSTED)
}

#[object]
struct DropWhile {
    /// Null once it has failed.
    test: Value,
    #[immutable]
    source: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_drop(cx: Cx, class: Class, predicate: Value, iterable: Value) -> Result<DropWhile> {
    Ok(DropWhile::new_as(record_for::<DropWhile>(class)?, predicate, iterate(cx, iterable)?))
}

#[builtin(traced, name = "__next__")]
fn next_undropped(cx: Cx, this: DropWhile) -> Result<Value> {
    if let Some(test) = non_null(this.test()) { drop_items(cx, this, test) } else { advance(cx, this.source()) }
}

#[residual]
fn drop_items(cx: Cx, this: DropWhile, test: Value) -> Result<Value> {
    while let Some(item) = next_item(cx, this.source())? {
        if !is_true(cx, call_1(cx, test, item)?)? {
            this.set_test(Value::NULL);
            return Ok(item);
        }
    }
    Ok(EXHAUSTED)
}

#[object]
struct TakeWhile {
    /// Null once it has failed.
    test: Value,
    #[immutable]
    source: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_take(cx: Cx, class: Class, predicate: Value, iterable: Value) -> Result<TakeWhile> {
    Ok(TakeWhile::new_as(record_for::<TakeWhile>(class)?, predicate, iterate(cx, iterable)?))
}

#[builtin(traced, name = "__next__")]
fn next_taken(cx: Cx, this: TakeWhile) -> Result<Value> {
    let Some(test) = non_null(this.test()) else { return Ok(EXHAUSTED) };
    let Some(item) = next_item(cx, this.source())? else { return Ok(EXHAUSTED) };
    if is_true(cx, call_1(cx, test, item)?)? {
        return Ok(item);
    }
    this.set_test(Value::NULL);
    Ok(EXHAUSTED)
}

#[object]
struct FilterFalse {
    #[immutable]
    test: Value,
    #[immutable]
    source: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_false(cx: Cx, class: Class, function: Value, iterable: Value) -> Result<FilterFalse> {
    Ok(FilterFalse::new_as(record_for::<FilterFalse>(class)?, function, iterate(cx, iterable)?))
}

#[builtin(name = "__next__")]
fn next_false(cx: Cx, this: FilterFalse) -> Result<Value> {
    while let Some(item) = next_item(cx, this.source())? {
        if !is_true(cx, if this.test() == NONE { item } else { call_1(cx, this.test(), item)? })? {
            return Ok(item);
        }
    }
    Ok(EXHAUSTED)
}

#[object]
struct Stretch {
    /// Null once it has ended or failed.
    source: Value,
    /// How many items it has taken.
    position: i64,
    /// The position of the next one to give.
    wanted: i64,
    #[immutable]
    stop: i64,
    #[immutable]
    step: i64,
}

/// `None` if it is no integer of the right size.
#[traced]
fn limit(cx: Cx, argument: Option<Value>, default: i64, least: i64) -> Option<i64> {
    let Some(argument) = super::given(argument) else { return Some(default) };
    let number = to_index(cx, argument).ok()?;
    if number >= least { Some(number) } else { None }
}

#[builtin(traced, static_method, name = "__new__")]
fn new_stretch(
    cx: Cx,
    class: Class,
    iterable: Value,
    first: Value,
    second: Option<Value>,
    step: Option<Value>,
) -> Result<Stretch> {
    let Some(stop) = limit(cx, Some(second.unwrap_or(first)), i64::MAX, 0) else {
        let complaint = "Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.";
        return Err(Type::ValueError.fixed_error(complaint));
    };
    let Some(start) = limit(cx, if second.is_some() { Some(first) } else { None }, 0, 0) else {
        let complaint = "Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.";
        return Err(Type::ValueError.fixed_error(complaint));
    };
    let Some(step) = limit(cx, step, 1, 1) else {
        return Err(Type::ValueError.fixed_error("Step for islice() must be a positive integer or None."));
    };
    Ok(Stretch::new_as(record_for::<Stretch>(class)?, iterate(cx, iterable)?, 0, start, stop, step))
}

#[builtin(traced, name = "__next__")]
fn next_in_stretch(cx: Cx, this: Stretch) -> Result<Value> {
    let Some(source) = non_null(this.source()) else { return Ok(EXHAUSTED) };
    let outcome = take_wanted(cx, this, source);
    if let Ok(Some(item)) = outcome {
        this.set_position(this.position() + 1);
        this.set_wanted(this.wanted().checked_add(this.step()).unwrap_or(i64::MAX).min(this.stop()));
        return Ok(item);
    }
    this.set_source(Value::NULL);
    Ok(outcome?.unwrap_or(EXHAUSTED))
}

#[traced]
fn take_wanted(cx: Cx, this: Stretch, source: Value) -> Result<Option<Value>> {
    if this.position() < this.wanted() && !skip_unwanted(cx, this, source)? || this.position() >= this.stop() {
        return Ok(None);
    }
    next_item(cx, source)
}

/// Says whether there were enough.
#[residual]
fn skip_unwanted(cx: Cx, this: Stretch, source: Value) -> Result<bool> {
    while this.position() < this.wanted() {
        if next_item(cx, source)?.is_none() {
            return Ok(false);
        }
        this.set_position(this.position() + 1);
    }
    Ok(true)
}
