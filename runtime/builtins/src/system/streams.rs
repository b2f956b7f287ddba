//! `print`, `sys.stdout` and `sys.stderr`. Invariant: the two streams reach the system in the order they were written,
//! since only standard output is buffered, and it is flushed before standard error is written.

use super::os::{encode, os_error};
use super::{extension, sys, sys_attribute};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};

const BUFFER_SIZE: usize = 8 << 10;
const OUTPUT: &str = "standard output";

#[object]
struct Stream {
    /// Standard error has none.
    #[immutable]
    buffer: Option<Native<RefCell<Vec<u8>>>>,
    #[immutable]
    is_terminal: bool,
}

sidewinder_core::builtin_handles!(Stream "TextIOWrapper");

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let members = definitions![write, writelines, flush, isatty, fileno, encoding];
    Class::builtin(cx, ClassSpec::of::<Stream>("TextIOWrapper").sealed(), members);
    let output = Stream::new(Some(Native::new(RefCell::default())), io::stdout().is_terminal()).value();
    let errors = Stream::new(None, io::stderr().is_terminal()).value();
    vm().extensions().insert_name(cx, Str::interned(OUTPUT), output);
    sys().add(cx, "stdout", output);
    sys().add(cx, "__stdout__", output);
    sys().add(cx, "stderr", errors);
    sys().add(cx, "__stderr__", errors);
    builtins.define(cx, definitions![print]);
}

impl Stream {
    fn output() -> Stream {
        extension(OUTPUT).and_then(Stream::of).expect("the builtins are installed")
    }

    /// What cannot be written stays pending. It bypasses Rust's own buffer, which would hide how far it got.
    fn drain(self) -> io::Result<()> {
        let Some(buffer) = self.buffer() else { return Ok(()) };
        let mut pending = buffer.get().borrow_mut();
        while !pending.is_empty() {
            let written = rustix::io::retry_on_intr(|| rustix::io::write(io::stdout(), &pending))?;
            pending.drain(..written);
        }
        Ok(())
    }

    /// Drops what is pending, so that a failure is reported once.
    #[collects]
    fn fail(self, cx: Cx, error: io::Error) -> Exception {
        if let Some(buffer) = self.buffer() {
            buffer.get().take();
        }
        os_error(error, &[])
    }
}

fn write_unbuffered(text: &str) -> io::Result<()> {
    // If standard output fails, its own next flush says so.
    _ = Stream::output().drain();
    io::stderr().write_all(text.as_bytes())
}

#[builtin]
fn write(cx: Cx, this: Stream, text: Str) -> Result<usize> {
    let outcome = if let Some(buffer) = this.buffer() {
        encode(text, &mut buffer.get().borrow_mut())?;
        let ends_line = this.is_terminal() && text.codes().any(|code| code == 0x0a || code == 0x0d);
        let is_full = buffer.get().borrow().len() >= BUFFER_SIZE;
        if ends_line || is_full { this.drain() } else { Ok(()) }
    } else {
        write_unbuffered(&text.to_string())
    };
    match outcome {
        Ok(()) => Ok(text.length()),
        Err(error) => Err(this.fail(cx, error)),
    }
}

#[builtin]
fn writelines(cx: Cx, this: Stream, lines: Value) -> Result<()> {
    let (iterator, name) = (iterate(cx, lines)?, Str::interned("write"));
    let method = get_attribute(cx, this.value(), name)?;
    while let Some(line) = next_item(cx, iterator)? {
        call_1(cx, method, line)?;
    }
    Ok(())
}

#[builtin]
fn flush(cx: Cx, this: Stream) -> Result<()> {
    match this.drain() {
        Ok(()) => Ok(()),
        Err(error) => Err(this.fail(cx, error)),
    }
}

#[builtin]
fn isatty(this: Stream) -> bool {
    this.is_terminal()
}

#[builtin]
fn fileno(this: Stream) -> i64 {
    if this.buffer().is_some() { 1 } else { 2 }
}

#[builtin(getter)]
fn encoding(_this: Stream) -> Str {
    Str::interned("utf-8")
}

#[collects]
fn write_to(cx: Cx, file: Value, object: Value) -> Result<()> {
    if let Some(stream) = Stream::of(file) {
        write(cx, stream, to_str(cx, object)?)?;
    } else {
        let method = get_attribute(cx, file, Str::interned("write"))?;
        call_1(cx, method, to_str(cx, object)?.value())?;
    }
    Ok(())
}

#[collects]
fn flush_file(cx: Cx, file: Value) -> Result<()> {
    call_0(cx, get_attribute(cx, file, Str::interned("flush"))?).map(drop)
}

fn separator(name: &str, given: Option<Value>, default: char) -> Result<Value> {
    match given {
        None | Some(NONE) => Ok(Str::character(default.into()).value()),
        Some(text) if Str::of(text).is_some() => Ok(text),
        Some(other) => Err(Type::TypeError.error(format!("{name} must be None or a string, not {}", type_name(other)))),
    }
}

#[builtin]
fn print(
    cx: Cx,
    objects: Args,
    #[keyword] sep: Option<Value>,
    #[keyword] end: Option<Value>,
    #[keyword] file: Option<Value>,
    #[keyword] flush_: Option<bool>,
) -> Result<()> {
    let file = file.filter(|&file| file != NONE).map_or_else(|| sys_attribute("stdout"), Ok)?;
    if file == NONE {
        return Ok(());
    }
    let (sep, end) = (separator("sep", sep, ' ')?, separator("end", end, '\n')?);
    for index in 0..objects.len() {
        if index > 0 {
            write_to(cx, file, sep)?;
        }
        write_to(cx, file, objects.get(index))?;
    }
    write_to(cx, file, end)?;
    if flush_ == Some(true) { flush_file(cx, file) } else { Ok(()) }
}

/// Flushes `sys.stdout`, and the real standard output in case that has been replaced.
#[collects]
pub fn flush_output(cx: Cx) -> Result<()> {
    let replaced = match sys_attribute("stdout") {
        Ok(file) if file != NONE => flush_file(cx, file),
        _ => Ok(()),
    };
    flush(cx, Stream::output()).and(replaced)
}

/// Writes to `sys.stderr`, or failing that to the real standard error.
#[collects]
pub fn write_error(cx: Cx, text: String) {
    if write_to(cx, sys_attribute("stderr").unwrap_or(NONE), Str::from_text(&text).value()).is_err() {
        // There is nowhere left to report a failure.
        _ = write_unbuffered(&text);
    }
}
