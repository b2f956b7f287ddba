//! The iterators that put items or iterables together: `chain`, `zip_longest`, `accumulate` and `starmap`.

use super::{add_iterator, given};
use sidewinder_builtins::class_get_item;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new_chain, from_iterable, next_chained, class_get_item];
    add_iterator(cx, module, ClassSpec::of::<Chain>("itertools.chain"), members);
    add_iterator(cx, module, ClassSpec::of::<ZipLongest>("itertools.zip_longest"), definitions![new_zip, next_zipped]);
    add_iterator(cx, module, ClassSpec::of::<Accumulate>("itertools.accumulate"), definitions![new_totals, next_total]);
    add_iterator(cx, module, ClassSpec::of::<StarMap>("itertools.starmap"), definitions![new_starmap, next_result]);
}

sidewinder_core::builtin_handles! {
    Chain "itertools.chain", ZipLongest "itertools.zip_longest", Accumulate "itertools.accumulate",
    StarMap "itertools.starmap",
}

#[object]
struct Chain {
    /// Gives the iterables. Null once it has ended or failed.
    sources: Value,
    /// Null between two of them.
    active: Value,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_chain(cx: Cx, class: Class, iterables: Args) -> Result<Chain> {
    from_iterable(cx, class, Tuple::from_args(iterables).value())
}

#[builtin(traced, class_method)]
fn from_iterable(cx: Cx, this: Class, iterable: Value) -> Result<Chain> {
    Ok(Chain::new_as(record_for::<Chain>(this)?, iterate(cx, iterable)?, Value::NULL))
}

#[builtin(traced, name = "__next__")]
fn next_chained(cx: Cx, this: Chain) -> Result<Value> {
    if let Some(active) = non_null(this.active())
        && let Some(item) = next_item(cx, active)?
    {
        return Ok(item);
    }
    first_of_next_source(cx, this)
}

#[residual]
fn first_of_next_source(cx: Cx, this: Chain) -> Result<Value> {
    loop {
        this.set_active(Value::NULL);
        let outcome = next_source(cx, this);
        let Ok(Some(active)) = outcome else {
            this.set_sources(Value::NULL);
            return outcome.and(Ok(EXHAUSTED));
        };
        this.set_active(active);
        if let Some(item) = next_item(cx, active)? {
            return Ok(item);
        }
    }
}

#[collects]
fn next_source(cx: Cx, this: Chain) -> Result<Option<Value>> {
    let Some(sources) = non_null(this.sources()) else { return Ok(None) };
    let Some(iterable) = next_item(cx, sources)? else { return Ok(None) };
    iterate(cx, iterable).map(Some)
}

#[object]
struct ZipLongest {
    /// Null for each that has ended.
    #[immutable]
    sources: Array,
    active_count: usize,
    #[immutable]
    filler: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_zip(cx: Cx, class: Class, iterables: Args, #[keyword] fillvalue: Option<Value>) -> Result<ZipLongest> {
    let sources = Array::new(iterables.len());
    for index in 0..iterables.len() {
        sources.set(index, iterate(cx, iterables.get(index))?);
    }
    Ok(ZipLongest::new_as(record_for::<ZipLongest>(class)?, sources, sources.len(), fillvalue.unwrap_or(NONE)))
}

#[builtin(traced, name = "__next__")]
fn next_zipped(cx: Cx, this: ZipLongest) -> Result<Value> {
    let items = Frame::push(this.sources().len());
    let outcome = fill_row(cx, this, items);
    items.pop();
    if outcome.is_err() {
        this.set_active_count(0);
    }
    outcome
}

#[traced]
fn fill_row(cx: Cx, this: ZipLongest, items: Frame) -> Result<Value> {
    #[unroll]
    for index in 0..items.len() {
        if this.active_count() == 0 {
            break;
        }
        items.set(index, this.filler());
        if let Some(source) = non_null(this.sources().get(index)) {
            if let Some(item) = next_item(cx, source)? {
                items.set(index, item);
            } else if this.active_count() > 0 {
                this.sources().set(index, Value::NULL);
                this.set_active_count(this.active_count() - 1);
            }
        }
    }
    Ok(if this.active_count() == 0 { EXHAUSTED } else { Tuple::from_args(items.args(0, items.len())).value() })
}

#[object]
struct Accumulate {
    #[immutable]
    source: Value,
    /// `None` for adding.
    #[immutable]
    function: Value,
    /// Null before the first item.
    total: Value,
    /// Whether the total is the initial one, and has yet to be given.
    is_fresh: bool,
}

#[builtin(static_method, name = "__new__")]
fn new_totals(
    cx: Cx,
    class: Class,
    #[named] iterable: Value,
    #[named] func: Option<Value>,
    #[keyword] initial: Option<Value>,
) -> Result<Accumulate> {
    let (record, source) = (record_for::<Accumulate>(class)?, iterate(cx, iterable)?);
    let total = given(initial).unwrap_or(Value::NULL);
    Ok(Accumulate::new_as(record, source, func.unwrap_or(NONE), total, !total.is_null()))
}

#[builtin(traced, name = "__next__")]
fn next_total(cx: Cx, this: Accumulate) -> Result<Value> {
    if this.is_fresh() {
        this.set_is_fresh(false);
        return Ok(this.total());
    }
    let Some(item) = next_item(cx, this.source())? else { return Ok(EXHAUSTED) };
    let total = match non_null(this.total()) {
        None => item,
        Some(earlier) if this.function() == NONE => add(cx, earlier, item, false)?,
        Some(earlier) => call_2(cx, this.function(), earlier, item)?,
    };
    this.set_total(total);
    Ok(total)
}

#[object]
struct StarMap {
    #[immutable]
    function: Value,
    #[immutable]
    source: Value,
}

#[builtin(static_method, name = "__new__")]
fn new_starmap(cx: Cx, class: Class, function: Value, iterable: Value) -> Result<StarMap> {
    Ok(StarMap::new_as(record_for::<StarMap>(class)?, function, iterate(cx, iterable)?))
}

#[builtin(traced, name = "__next__")]
fn next_result(cx: Cx, this: StarMap) -> Result<Value> {
    let Some(arguments) = next_item(cx, this.source())? else { return Ok(EXHAUSTED) };
    match Tuple::exactly(arguments) {
        Some(pair) if pair.len() == 2 => call_2(cx, this.function(), pair.get(0), pair.get(1)),
        _ => call_spread(cx, this.function(), arguments),
    }
}

#[residual]
fn call_spread(cx: Cx, function: Value, arguments: Value) -> Result<Value> {
    call_with(cx, function, List::collect(cx, arguments)?.to_vec(), Vec::new())
}
