//! `BufferedRWPair`: a reader and a writer as one stream.

use crate::io_class;
use crate::support::{add_class, after, ask, attribute, delegated, record_with, refuse_pickling};
use sidewinder_core::prelude::*;

#[object]
struct Pair {
    /// Both are null until it is initialized.
    reader: Value,
    writer: Value,
}

sidewinder_core::builtin_handles!(Pair "_io.BufferedRWPair");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![
        new,
        init,
        read,
        peek,
        read1,
        readinto,
        readinto1,
        write,
        readable,
        writable,
        flush,
        closed,
        close,
        isatty,
        refuse_pickling,
    ];
    add_class(cx, module, "_BufferedIOBase", ClassSpec::of::<Pair>("_io.BufferedRWPair"), members);
}

fn reader(pair: Pair) -> Result<Value> {
    non_null(pair.reader()).ok_or_else(|| Type::ValueError.error("I/O operation on uninitialized object"))
}

fn writer(pair: Pair) -> Result<Value> {
    reader(pair).and(Ok(pair.writer()))
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Pair> {
    Ok(Pair::new_as(record_with::<Pair>(class)?, Value::NULL, Value::NULL))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Pair, source: Value, sink: Value, buffer_size: Option<i64>) -> Result<()> {
    let size = from_i64(buffer_size.unwrap_or(crate::DEFAULT_BUFFER_SIZE as i64));
    crate::base::check_writable(cx, sink, None)?;
    let input = call_2(cx, io_class("BufferedReader").value(), source, size)?;
    this.set_writer(call_2(cx, io_class("BufferedWriter").value(), sink, size)?);
    this.set_reader(input);
    Ok(())
}

macro_rules! with_arguments {
    ($($side:ident $method:ident)*) => {$(
        #[builtin]
        fn $method(cx: Cx, this: Pair, args: Args) -> Result<Value> {
            call(cx, attribute(cx, $side(this)?, stringify!($method))?, args, None)
        }
    )*};
}

with_arguments!(reader read reader peek reader read1 reader readinto reader readinto1 reader readable writer write);
delegated!(Pair, writer; methods writable flush; getters closed);

#[builtin]
fn close(cx: Cx, this: Pair) -> Result<Value> {
    after(ask(cx, writer(this)?, "close"), ask(cx, reader(this)?, "close"))
}

#[builtin]
fn isatty(cx: Cx, this: Pair) -> Result<Value> {
    let answer = ask(cx, writer(this)?, "isatty")?;
    if answer == FALSE { ask(cx, reader(this)?, "isatty") } else { Ok(answer) }
}
