//! The abstract classes, which define what they can in terms of their other methods.

use crate::support::{add_class, ask, attribute, closed_error, limit, persist, unsupported_operation};
use crate::{DEFAULT_BUFFER_SIZE, finalizing};
use sidewinder_builtins::{ByteArray, call_named};
use sidewinder_calls::{Writable, to_vec};
use sidewinder_core::prelude::*;

const CLOSED: &str = "__IOBase_closed";

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![
        new,
        seek,
        tell,
        truncate,
        flush,
        close,
        closed,
        seekable,
        readable,
        writable,
        check_closed,
        check_seekable,
        check_readable,
        check_writable,
        enter,
        exit,
        fileno,
        isatty,
        readline,
        iter,
        next,
        readlines,
        writelines,
        finalizing::abandon,
    ];
    module
        .add_class(cx, Class::builtin(cx, ClassSpec::derived("_io._IOBase", Type::Object).with_dict().weak(), members));
    let members = definitions![read_raw, readall, readinto_raw, write_raw];
    add_class(cx, module, "_IOBase", ClassSpec::derived("_io._RawIOBase", Type::Object), members);
    let members = definitions![detach, read, read1, readinto, readinto1, write];
    add_class(cx, module, "_IOBase", ClassSpec::derived("_io._BufferedIOBase", Type::Object), members);
    let members = definitions![detach, read, readline_text, write, encoding, newlines, errors];
    add_class(cx, module, "_IOBase", ClassSpec::derived("_io._TextIOBase", Type::Object), members);
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Value> {
    Ok(Instance::new_as(class.record_as(crate::io_class("_IOBase"))?).value())
}

macro_rules! refusals {
    ($($function:ident $name:literal)*; $($raw:ident $raw_name:literal)*; $($inability:ident)*; $($unknown:ident)*) => {
        $(#[builtin(name = $name)]
        fn $function(_stream: Value, _args: Args) -> Result<()> {
            Err(unsupported_operation($name))
        })*

        $(#[builtin(name = $raw_name)]
        fn $raw(_stream: Value, _args: Args) -> Result<()> {
            Err(Type::NotImplementedError.error_with(Value::NULL))
        })*

        $(#[builtin]
        fn $inability(_stream: Value) -> bool {
            false
        })*

        $(#[builtin(getter)]
        fn $unknown(_stream: Value) {})*
    };
}

refusals! {
    seek "seek" truncate "truncate" fileno "fileno" detach "detach" read "read" read1 "read1" write "write"
        readline_text "readline";
    readinto_raw "readinto" write_raw "write";
    seekable readable writable;
    encoding newlines errors
}

macro_rules! checks {
    ($($function:ident $name:literal $ability:literal)*) => {$(
        #[builtin(name = $name)]
        pub(crate) fn $function(cx: Cx, this: Value, _message: Option<Value>) -> Result<bool> {
            if ask(cx, this, $ability)? == TRUE {
                return Ok(true);
            }
            Err(unsupported_operation(concat!("File or stream is not ", $ability, ".")))
        }
    )*};
}

checks!(check_seekable "_checkSeekable" "seekable" check_readable "_checkReadable" "readable" check_writable "_checkWritable" "writable");

#[builtin(name = "_checkClosed")]
pub(crate) fn check_closed(cx: Cx, this: Value, _message: Option<Value>) -> Result<()> {
    let Some(flag) = find_attribute(cx, this, Str::interned("closed"))? else { return Ok(()) };
    if is_true(cx, flag)? { Err(closed_error()) } else { Ok(()) }
}

#[builtin]
fn tell(cx: Cx, this: Value) -> Result<Value> {
    call_named(cx, this, "seek", vec![from_length(0), from_length(1)])
}

#[builtin(getter)]
fn closed(cx: Cx, this: Value) -> Result<bool> {
    Ok(find_attribute(cx, this, Str::interned(CLOSED))?.is_some())
}

#[builtin]
fn flush(cx: Cx, this: Value) -> Result<()> {
    if closed(cx, this)? { Err(closed_error()) } else { Ok(()) }
}

#[builtin]
fn close(cx: Cx, this: Value) -> Result<()> {
    if closed(cx, this)? {
        return Ok(());
    }
    let flushed = ask(cx, this, "flush");
    crate::support::after(flushed, set_attribute(cx, this, Str::interned(CLOSED), TRUE))
}

#[builtin(name = "__enter__")]
fn enter(cx: Cx, this: Value) -> Result<Value> {
    check_closed(cx, this, None).and(Ok(this))
}

#[builtin(name = "__exit__")]
fn exit(cx: Cx, this: Value, _details: Args) -> Result<Value> {
    ask(cx, this, "close")
}

#[builtin]
fn isatty(cx: Cx, this: Value) -> Result<bool> {
    check_closed(cx, this, None).and(Ok(false))
}

fn returned_bytes(method: &str, result: Value) -> Result<Bytes> {
    let complaint = || format!("{method}() should have returned a bytes object, not '{}'", type_name(result));
    Bytes::of(result).ok_or_else(|| Type::OSError.error(complaint()))
}

#[builtin]
fn readline(cx: Cx, this: Value, size: Option<Value>) -> Result<Bytes> {
    let most = limit(cx, size)?.unwrap_or(usize::MAX);
    let can_peek = find_attribute(cx, this, Str::interned("peek"))?.is_some();
    let mut line: Vec<u8> = Vec::new();
    while line.len() < most && line.last() != Some(&b'\n') {
        let mut wanted = 1;
        if can_peek {
            let ahead = returned_bytes("peek", persist(cx, this, "peek", vec![from_length(1)])?)?;
            wanted =
                memchr::memchr(b'\n', ahead.bytes()).map_or(ahead.len(), |end| end + 1).clamp(1, most - line.len());
        }
        let part = returned_bytes("read", persist(cx, this, "read", vec![from_length(wanted)])?)?;
        if part.len() == 0 {
            break;
        }
        line.extend_from_slice(part.bytes());
    }
    Bytes::try_new(&line).ok_or_else(memory_error)
}

#[builtin(name = "__iter__")]
fn iter(cx: Cx, this: Value) -> Result<Value> {
    enter(cx, this)
}

#[builtin(name = "__next__")]
pub(crate) fn next(cx: Cx, this: Value) -> Result<Value> {
    let line = ask(cx, this, "readline")?;
    Ok(if length(cx, line)? == 0 { EXHAUSTED } else { line })
}

#[builtin]
fn readlines(cx: Cx, this: Value, hint: Option<Value>) -> Result<List> {
    let Some(enough @ 1..) = limit(cx, hint)? else { return List::collect(cx, this) };
    let (lines, iterator, mut total) = (List::empty(), iterate(cx, this)?, 0);
    while total <= enough
        && let Some(line) = next_item(cx, iterator)?
    {
        lines.push(line)?;
        total += length(cx, line)? as usize;
    }
    Ok(lines)
}

#[builtin]
fn writelines(cx: Cx, this: Value, lines: Value) -> Result<()> {
    check_closed(cx, this, None)?;
    let (iterator, method) = (iterate(cx, lines)?, attribute(cx, this, "write")?);
    while let Some(line) = next_item(cx, iterator)? {
        call_1(cx, method, line)?;
    }
    Ok(())
}

#[builtin(name = "read")]
fn read_raw(cx: Cx, this: Value, size: Option<i64>) -> Result<Value> {
    let Some(Ok(size)) = size.map(usize::try_from) else { return ask(cx, this, "readall") };
    let room = ByteArray::from_slice(&[])?;
    room.resize(cx, size)?;
    let Some(count) = present(Some(call_named(cx, this, "readinto", vec![room.value()])?)) else { return Ok(NONE) };
    let count = to_index(cx, count)?;
    let data = to_vec(cx, room.value())?;
    let complaint = || Type::ValueError.error(format!("readinto returned {count} outside buffer size {}", data.len()));
    Ok(Bytes::new(data.get(..count as usize).ok_or_else(complaint)?).value())
}

#[builtin]
fn readall(cx: Cx, this: Value) -> Result<Option<Bytes>> {
    read_to_end(cx, this, vec![from_length(DEFAULT_BUFFER_SIZE)], Vec::new())
}

/// Adds to `all` what `read(*args)` gives. `None` if there is nothing yet.
#[collects]
pub(crate) fn read_to_end(cx: Cx, stream: Value, args: Vec<Value>, mut all: Vec<u8>) -> Result<Option<Bytes>> {
    loop {
        match present(Some(persist(cx, stream, "read", args.clone())?)).map(Bytes::of) {
            None if all.is_empty() => return Ok(None),
            Some(None) => return Err(Type::TypeError.error("read() should return bytes")),
            Some(Some(part)) if part.len() > 0 => try_extend(&mut all, part.bytes())?,
            _ => return Bytes::try_new(&all).map(Some).ok_or_else(memory_error),
        }
    }
}

#[collects]
fn read_into(cx: Cx, stream: Value, buffer: Value, function: &'static str, method: &'static str) -> Result<usize> {
    let target = Writable::of(cx, buffer, function)?;
    let data = Bytes::of(call_named(cx, stream, method, vec![from_length(target.size)])?);
    let data = data.ok_or_else(|| Type::TypeError.error("read() should return bytes"))?;
    if data.len() > target.size {
        let (wanted, got) = (target.size, data.len());
        return Err(
            Type::ValueError.error(format!("read() returned too much data: {wanted} bytes requested, {got} returned"))
        );
    }
    target.fill(data.bytes())
}

#[builtin]
fn readinto(cx: Cx, this: Value, buffer: Value) -> Result<usize> {
    read_into(cx, this, buffer, "readinto", "read")
}

#[builtin]
fn readinto1(cx: Cx, this: Value, buffer: Value) -> Result<usize> {
    read_into(cx, this, buffer, "readinto1", "read1")
}
