//! The guest's objects and builtins. Between them they use each kind of field, and each kind of effect on a trace.

use crate::interpreter::{OUT_OF_RANGE, Outcome, WRONG_TYPE, call};
use sidewinder_gc::{Record, Value};
use sidewinder_metainterp::{Args, Frame, Function, call_depth, function, object, residual, set_call_limit, traced};

const MAX_ARRAY_LENGTH: usize = 1000;

#[object]
pub struct Pair {
    #[immutable]
    first: Value,
    pub rest: Value,
}

#[object]
struct Tuple {
    #[immutable]
    parts: [Value],
}

#[object]
pub struct Vector {
    /// How often it has been written, modulo 256.
    writes: u8,
    pub items: [Value],
}

/// Its slots come from the record of a `Shape`.
#[object]
pub struct Instance {
    previous: Option<Shape>,
}

#[object(old)]
pub struct Shape {
    #[immutable]
    pub of_instances: Record,
}

pub const SLOT_COUNT: usize = 3;

pub fn all() -> Vec<(&'static str, Function<(Args,), Outcome>)> {
    vec![
        ("pair", function!(pair(arguments) without cx)),
        ("first", function!(first(arguments) without cx)),
        ("rest", function!(rest(arguments) without cx)),
        ("set-rest", function!(set_rest(arguments) without cx)),
        ("set-rest-opaquely", function!(set_rest_opaquely(arguments) without cx)),
        ("tuple", function!(tuple(arguments) without cx)),
        ("vector", function!(vector(arguments) without cx)),
        ("at", function!(at(arguments) without cx)),
        ("put", function!(put(arguments) without cx)),
        ("reverse", function!(reverse(arguments) without cx)),
        ("shape", function!(shape(arguments) without cx)),
        ("instance", function!(instance(arguments) without cx)),
        ("reshape", function!(reshape(arguments) without cx)),
        ("shape-of", function!(shape_of(arguments) without cx)),
        ("same", function!(same(arguments) without cx)),
        ("hash", function!(hash(arguments) without cx)),
        ("apply", function!(apply(arguments))),
        ("relay", function!(relay(arguments))),
        ("collect", function!(collect(arguments))),
        ("depth", function!(depth(arguments))),
        ("limit-calls", function!(limit_calls(arguments))),
    ]
}

#[traced]
pub fn required<T: sidewinder_metainterp::Data>(converted: Option<T>) -> Result<T, Value> {
    match converted {
        Some(content) => Ok(content),
        None => Err(WRONG_TYPE),
    }
}

#[traced]
pub fn index_below(length: usize, index: Value) -> Result<usize, Value> {
    let index = required(index.int())? as usize;
    if index < length { Ok(index) } else { Err(OUT_OF_RANGE) }
}

#[traced]
fn pair(arguments: Args) -> Outcome {
    Ok(Pair::new(arguments.get(0), arguments.get(1)).value())
}

#[traced]
fn first(arguments: Args) -> Outcome {
    Ok(required(Pair::exactly(arguments.get(0)))?.first())
}

#[traced]
fn rest(arguments: Args) -> Outcome {
    Ok(required(Pair::of(arguments.get(0)))?.rest())
}

#[traced]
fn set_rest(arguments: Args) -> Outcome {
    required(Pair::of(arguments.get(0)))?.set_rest(arguments.get(1));
    Ok(arguments.get(1))
}

#[residual(writes(Pair.rest))]
fn set_rest_opaquely(arguments: Args) -> Outcome {
    set_rest(arguments)
}

#[traced]
fn tuple(arguments: Args) -> Outcome {
    Ok(Tuple::from_args(arguments).value())
}

#[traced]
fn vector(arguments: Args) -> Outcome {
    Ok(Vector::new(0, index_below(MAX_ARRAY_LENGTH, arguments.get(0))?).value())
}

#[traced]
fn at(arguments: Args) -> Outcome {
    let (container, index) = (arguments.get(0), arguments.get(1));
    Ok(if let Some(vector) = Vector::of(container) {
        vector.get(index_below(vector.len(), index)?)
    } else if let Some(tuple) = Tuple::of(container) {
        tuple.get(index_below(tuple.len(), index)?)
    } else {
        required(Instance::of(container))?.slot(index_below(SLOT_COUNT, index)?)
    })
}

#[traced]
fn put(arguments: Args) -> Outcome {
    let (container, index, item) = (arguments.get(0), arguments.get(1), arguments.get(2));
    if let Some(vector) = Vector::of(container) {
        vector.set(index_below(vector.len(), index)?, item);
        vector.set_writes(vector.writes().wrapping_add(1));
    } else {
        required(Instance::of(container))?.set_slot(index_below(SLOT_COUNT, index)?, item);
    }
    Ok(item)
}

#[residual]
fn reverse(arguments: Args) -> Outcome {
    let vector = required(Vector::of(arguments.get(0)))?;
    vector.items().copy_from_slice(&vector.items().iter().rev().collect::<Vec<_>>());
    Ok(vector.value())
}

#[residual(writes())]
fn shape(_arguments: Args) -> Outcome {
    let record = Record::new::<Instance>(SLOT_COUNT as u8).ok_or(OUT_OF_RANGE)?;
    let shape = Shape::new(record).value();
    record.set_data(shape);
    Ok(shape)
}

#[traced]
fn instance(arguments: Args) -> Outcome {
    Ok(Instance::new_as(required(Shape::of(arguments.get(0)))?.of_instances(), None).value())
}

/// Returns the shape that the last `reshape` took away, or zero.
#[traced]
fn reshape(arguments: Args) -> Outcome {
    let (instance, shape) = (required(Instance::of(arguments.get(0)))?, required(Shape::of(arguments.get(1)))?);
    let earlier = instance.previous();
    instance.set_previous(Shape::of(instance.record().data()));
    instance.object().set_record(shape.of_instances());
    Ok(if let Some(earlier) = earlier { earlier.value() } else { Value::from_i32(0) })
}

#[traced]
fn shape_of(arguments: Args) -> Outcome {
    Ok(required(arguments.get(0).object())?.record().data())
}

#[traced]
fn same(arguments: Args) -> Outcome {
    Ok(Value::from_i32(arguments.get(0).is(arguments.get(1)) as i32))
}

/// A small int for any value. Every NaN has the same one, since Rust leaves their bits open.
#[traced]
fn hash(arguments: Args) -> Outcome {
    let value = arguments.get(0);
    let bits = match (value.int(), value.float()) {
        (Some(n), _) => n as u64,
        (_, Some(x)) if !x.is_nan() => x.to_bits(),
        _ => value.is_null() as u64 + 2 * Pair::of(value).is_some() as u64,
    };
    Ok(Value::from_small_i64((bits % 1_000_003) as i64))
}

#[residual]
fn apply(cx: Cx, arguments: Args) -> Outcome {
    call(cx, arguments.get(0), arguments.slice(1, arguments.len() - 1))
}

/// Like `apply`, but traced, and through a frame of its own.
#[traced]
fn relay(cx: Cx, arguments: Args) -> Outcome {
    let copies = Frame::push(arguments.len() - 1);
    #[unroll]
    for index in 0..copies.len() {
        copies.set(index, arguments.get(index + 1));
    }
    let outcome = call(cx, arguments.get(0), copies.args(0, copies.len()));
    copies.pop();
    outcome
}

#[residual]
fn collect(cx: Cx, _arguments: Args) -> Outcome {
    cx.collect();
    Ok(Value::from_i32(0))
}

#[residual]
fn depth(cx: Cx, _arguments: Args) -> Outcome {
    Ok(Value::from_small_i64(call_depth()))
}

#[residual]
fn limit_calls(cx: Cx, arguments: Args) -> Outcome {
    set_call_limit(required(arguments.get(0).int())?);
    Ok(arguments.get(0))
}

/// The depth cuts cycles off.
pub fn render(value: Value, depth: usize) -> String {
    let list = |name: &str, parts: &mut dyn Iterator<Item = Value>| match depth {
        0 => "..".to_string(),
        _ => format!("({name}{})", parts.map(|part| format!(" {}", render(part, depth - 1))).collect::<String>()),
    };
    if value.int().is_some() || value.float().is_some() {
        format!("{value:?}")
    } else if let Some(pair) = Pair::of(value) {
        list("pair", &mut [pair.first(), pair.rest()].into_iter())
    } else if let Some(tuple) = Tuple::of(value) {
        list("tuple", &mut tuple.parts().iter().copied())
    } else if let Some(vector) = Vector::of(value) {
        list(&format!("vector/{}", vector.writes()), &mut vector.items().iter())
    } else if let Some(instance) = Instance::of(value) {
        list("instance", &mut (0..SLOT_COUNT).map(|index| instance.slot(index)))
    } else {
        if value.is_null() { "null" } else { "opaque" }.to_string()
    }
}
