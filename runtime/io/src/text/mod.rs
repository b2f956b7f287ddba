//! `TextIOWrapper`. Invariant: it holds either text that it has decoded ahead or bytes that it has not passed on, never both.

mod configuring;
mod decoder;
pub(crate) mod newlines;
pub(crate) mod reading;
mod seeking;
pub(crate) mod writing;

use crate::buffered::{self, Buffered};
use crate::finalizing;
use crate::support::{
    add_class, after, ask, attribute, class_name, closed_error, delegated, is_plain, record_with, refuse_pickling,
    shown_attribute,
};
pub(crate) use configuring::{Configuration, WARNS_OF_DEFAULT, text_encoding};
use newlines::Newline;
use sidewinder_builtins::call_named;
use sidewinder_builtins::codecs::Codec;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;

const CHUNK_SIZE: usize = 8 << 10;

/// What is no object.
#[derive(Default)]
struct State {
    /// Encoded, and not yet given to the buffer.
    pending: Vec<u8>,
    /// If it is written without an encoder.
    codec: Option<Codec>,
    newline: Newline,
    chunk_size: usize,
    line_buffering: bool,
    write_through: bool,
    can_seek: bool,
    has_read1: bool,
    /// Whether it keeps what `tell` needs. Iterating does not.
    is_telling: bool,
    /// The decoder's, before it was given the snapshot.
    snapshot_flags: i64,
}

#[object]
pub(crate) struct Wrapper {
    /// Null until it is initialized, and `None` once it is detached.
    buffer: Value,
    encoding: Option<Str>,
    errors: Option<Str>,
    /// Null if it has none.
    pub mode: Value,
    /// Each is `None` if it is not needed.
    decoder: Value,
    encoder: Value,
    decoded: Option<Str>,
    /// How much of `decoded` the program has had.
    used: usize,
    /// All the input that `decoded` came from, since the decoder last had nothing pending.
    snapshot: Option<Bytes>,
    listed_in: Option<WeakList>,
    #[immutable]
    state: Native<RefCell<State>>,
}

sidewinder_core::builtin_handles!(Wrapper "_io.TextIOWrapper");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    newlines::install(cx, module);
    let members = definitions![
        new,
        detach,
        flush,
        close,
        truncate,
        fileno,
        seekable,
        readable,
        writable,
        isatty,
        closed,
        name,
        mode,
        set_mode,
        buffer,
        encoding,
        errors,
        line_buffering,
        write_through,
        seen_newlines,
        chunk_size,
        set_chunk_size,
        repr,
        warn_unclosed,
        refuse_pickling,
        configuring::init,
        configuring::reconfigure,
        reading::read,
        reading::readline,
        reading::next,
        writing::write,
        seeking::seek,
        seeking::tell,
    ];
    add_class(cx, module, "_TextIOBase", ClassSpec::of::<Wrapper>("_io.TextIOWrapper"), members);
}

pub(crate) fn buffer_of(stream: Value) -> Option<Value> {
    Wrapper::of(stream)?.attached().ok()
}

#[collects]
impl Wrapper {
    pub fn blank(record: Record) -> Wrapper {
        let state = Native::new(RefCell::new(State { chunk_size: CHUNK_SIZE, ..State::default() }));
        Wrapper::new_as(record, Value::NULL, None, None, Value::NULL, NONE, NONE, None, 0, None, None, state)
    }

    #[inline]
    pub fn plain(stream: Value) -> Option<Wrapper> {
        Wrapper::of(stream).filter(|_| is_plain(stream))
    }

    #[inline]
    fn with<R>(self, action: impl FnOnce(&mut State) -> R) -> R {
        action(&mut self.state().get().borrow_mut())
    }

    fn initialized(self) -> Result<Value> {
        non_null(self.buffer()).ok_or_else(|| Type::ValueError.error("I/O operation on uninitialized object"))
    }

    fn attached(self) -> Result<Value> {
        present(Some(self.initialized()?)).ok_or_else(|| Type::ValueError.error("underlying buffer has been detached"))
    }

    /// The file at the bottom, if every layer is plain.
    #[inline]
    fn file(self) -> Option<crate::file::FileIO> {
        Buffered::plain(self.buffer())?.file()
    }

    #[inline(always)]
    fn require_open(self, cx: Cx) -> Result<()> {
        if self.file().is_some_and(|file| !file.is_closed()) { Ok(()) } else { self.ask_if_open(cx) }
    }

    fn ask_if_open(self, cx: Cx) -> Result<()> {
        let is_closed = match Buffered::plain(self.attached()?).filter(|_| is_plain(self.value())) {
            Some(below) => below.is_closed(cx)?,
            None => is_true(cx, attribute(cx, self.value(), "closed")?)?,
        };
        if is_closed { Err(closed_error()) } else { Ok(()) }
    }

    fn forget_decoded(self) {
        self.set_decoded(None);
        self.set_used(0);
        self.set_snapshot(None);
    }

    fn flush_buffer(self, cx: Cx) -> Result<()> {
        let below = self.attached()?;
        if let Some(plain) = Buffered::plain(below) {
            buffered::flush(cx, plain)
        } else {
            ask(cx, below, "flush").map(drop)
        }
    }
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Wrapper> {
    Ok(Wrapper::blank(record_with::<Wrapper>(class)?))
}

delegated!(Wrapper, Wrapper::attached; methods fileno seekable readable writable isatty; getters closed name);

#[builtin]
pub(crate) fn flush(cx: Cx, this: Wrapper) -> Result<()> {
    this.require_open(cx)?;
    this.with(|state| state.is_telling = state.can_seek);
    this.pass_on(cx)?;
    this.flush_buffer(cx)
}

#[builtin]
fn close(cx: Cx, this: Wrapper) -> Result<Value> {
    if is_true(cx, closed(cx, this)?)? {
        return Ok(NONE);
    }
    let flushed = ask(cx, this.value(), "flush");
    this.forget_decoded();
    finalizing::unwatch(this.value());
    after(flushed, ask(cx, this.attached()?, "close"))
}

#[builtin]
fn detach(cx: Cx, this: Wrapper) -> Result<Value> {
    this.attached()?;
    ask(cx, this.value(), "flush")?;
    let below = this.attached()?;
    this.set_buffer(NONE);
    Ok(below)
}

#[builtin]
fn truncate(cx: Cx, this: Wrapper, size: Option<Value>) -> Result<Value> {
    this.attached()?;
    ask(cx, this.value(), "flush")?;
    call_named(cx, this.attached()?, "truncate", vec![size.unwrap_or(NONE)])
}

#[builtin(getter)]
fn mode(this: Wrapper) -> Result<Value> {
    non_null(this.mode()).ok_or_else(|| no_attribute(this.value(), Str::interned("mode")))
}

#[builtin(setter, name = "mode")]
fn set_mode(this: Wrapper, value: Option<Value>) {
    this.set_mode(value.unwrap_or(Value::NULL));
}

#[builtin(getter)]
fn buffer(this: Wrapper) -> Option<Value> {
    non_null(this.buffer())
}

#[builtin(getter)]
fn encoding(this: Wrapper) -> Option<Str> {
    this.encoding()
}

#[builtin(getter)]
fn errors(this: Wrapper) -> Result<Option<Str>> {
    this.initialized().and(Ok(this.errors()))
}

#[builtin(getter)]
fn line_buffering(this: Wrapper) -> bool {
    this.with(|state| state.line_buffering)
}

#[builtin(getter)]
fn write_through(this: Wrapper) -> bool {
    this.with(|state| state.write_through)
}

#[builtin(getter, name = "newlines")]
fn seen_newlines(this: Wrapper) -> Result<Value> {
    this.initialized()?;
    newlines::NewlineDecoder::of(this.decoder()).map_or(Ok(NONE), newlines::newlines)
}

#[builtin(getter, name = "_CHUNK_SIZE")]
fn chunk_size(this: Wrapper) -> Result<usize> {
    this.attached().and(Ok(this.with(|state| state.chunk_size)))
}

#[builtin(setter, name = "_CHUNK_SIZE")]
fn set_chunk_size(this: Wrapper, size: Option<i64>) -> Result<()> {
    this.attached()?;
    match size {
        Some(size @ 1..) => this.with(|state| state.chunk_size = size as usize),
        Some(_) => return Err(Type::ValueError.error("a strictly positive integer is required")),
        None => return Err(Type::AttributeError.error("cannot delete attribute")),
    }
    Ok(())
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Wrapper) -> Result<Str> {
    this.initialized()?;
    let (named, opened) = (shown_attribute(cx, this.value(), "name")?, shown_attribute(cx, this.value(), "mode")?);
    let encoded = to_repr(cx, this.encoding().into_value())?;
    Ok(format!("<{}{named}{opened} encoding={encoded}>", class_name(this.value())).into())
}

#[builtin(name = "_dealloc_warn")]
fn warn_unclosed(cx: Cx, this: Wrapper, source: Value) -> Result<()> {
    _ = call_named(cx, this.attached()?, "_dealloc_warn", vec![source]);
    Ok(())
}
