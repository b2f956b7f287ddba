//! `BufferedReader`, `BufferedWriter` and `BufferedRandom`, which share one layout.
//!
//! Invariant: a stream holds either input that it has read ahead or output that it has not written, never both. Whoever may
//! call the raw stream holds the lock.

pub(crate) mod pair;
mod raw;
pub(crate) mod reading;
pub(crate) mod writing;

use crate::base::{check_readable, check_seekable, check_writable};
use crate::file::{self, FileIO};
use crate::support::{
    add_class, after, ask, attribute, class_name, delegated, is_plain, record_with, refuse_pickling, shown_attribute,
    unsupported_operation,
};
use crate::{DEFAULT_BUFFER_SIZE, finalizing};
use sidewinder_builtins::call_named;
use sidewinder_calls::{Handlers, Lock};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;

/// How long a program that is ending waits for a daemon thread to finish with a stream, in seconds.
const PATIENCE_AT_END: f64 = 1.0;

#[derive(Default)]
struct Buffers {
    input: Vec<u8>,
    /// How much of `input` the program has had.
    used: usize,
    output: Vec<u8>,
}

impl Buffers {
    fn ahead(&self) -> &[u8] {
        &self.input[self.used..]
    }
}

#[object]
pub(crate) struct Buffered {
    /// Null until it is initialized, and `None` once it is detached.
    raw: Value,
    size: usize,
    can_read: bool,
    can_write: bool,
    #[immutable]
    buffers: Native<RefCell<Buffers>>,
    #[immutable]
    lock: Lock,
    /// What a raw stream of another class reads into, or `None`.
    scratch: Value,
    listed_in: Option<WeakList>,
}

sidewinder_core::builtin_handles!(Buffered "_io._BufferedIOBase");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let shared = definitions![
        new,
        close,
        detach,
        flush,
        seek,
        tell,
        truncate,
        seekable,
        fileno,
        isatty,
        closed,
        name,
        mode,
        raw_stream,
        repr,
        warn_unclosed,
        refuse_pickling,
    ];
    let reader = add_class(cx, module, "_BufferedIOBase", ClassSpec::of::<Buffered>("_io.BufferedReader"), shared);
    reader.define(cx, definitions![init_reader, readable]);
    reader.define(cx, reading::METHODS);
    let writer = add_class(cx, module, "_BufferedIOBase", ClassSpec::of::<Buffered>("_io.BufferedWriter"), shared);
    writer.define(cx, definitions![init_writer, writable, writing::write]);
    let random = add_class(cx, module, "_BufferedIOBase", ClassSpec::of::<Buffered>("_io.BufferedRandom"), shared);
    random.define(cx, definitions![init_random, readable, writable, writing::write]);
    random.define(cx, reading::METHODS);
}

pub(crate) fn is_only_reader(stream: Value) -> bool {
    Buffered::plain(stream).is_some_and(|stream| !stream.can_write() && FileIO::plain(stream.raw()).is_some())
}

#[collects]
impl Buffered {
    pub fn blank(record: Record) -> Buffered {
        Buffered::new_as(
            record,
            Value::NULL,
            0,
            false,
            false,
            Native::new(RefCell::default()),
            Lock::unowned(),
            NONE,
            None,
        )
    }

    pub fn attach(self, raw: Value, size: usize, can_read: bool, can_write: bool) {
        self.with(|buffers| *buffers = Buffers::default());
        self.set_raw(raw);
        self.set_size(size);
        self.set_can_read(can_read);
        self.set_can_write(can_write);
    }

    #[inline]
    pub fn plain(stream: Value) -> Option<Buffered> {
        Buffered::of(stream).filter(|_| is_plain(stream))
    }

    /// Its raw stream, if that is a plain file.
    #[inline]
    pub fn file(self) -> Option<FileIO> {
        FileIO::plain(self.raw())
    }

    #[inline]
    fn with<R>(self, action: impl FnOnce(&mut Buffers) -> R) -> R {
        action(&mut self.buffers().get().borrow_mut())
    }

    fn attached(self) -> Result<Value> {
        match self.raw() {
            NONE => Err(Type::ValueError.error("raw stream has been detached")),
            raw => non_null(raw).ok_or_else(|| Type::ValueError.error("I/O operation on uninitialized object")),
        }
    }

    pub fn is_closed(self, cx: Cx) -> Result<bool> {
        if let Some(file) = self.file() {
            Ok(file.is_closed())
        } else {
            is_true(cx, attribute(cx, self.attached()?, "closed")?)
        }
    }

    /// Takes the lock of a stream that must be open. [`Buffered::leave`] follows.
    pub fn enter(self, cx: Cx, activity: &'static str) -> Result<()> {
        self.attached()?;
        self.take_lock(cx)?;
        match self.is_closed(cx).map(|closed| closed && self.with(|buffers| buffers.ahead().is_empty())) {
            Ok(false) => Ok(()),
            closed => self.leave(closed.and(Err(Type::ValueError.error(format!("{activity} closed file"))))),
        }
    }

    fn take_lock(self, cx: Cx) -> Result<()> {
        if self.lock().try_take() || self.wait_for_lock(cx)? {
            return Ok(());
        }
        let (is_mine, shown) = (self.lock().is_owned(), to_repr(cx, self.value())?);
        let problem = if is_mine { "reentrant call inside" } else { "a daemon thread is still using" };
        Err(Type::RuntimeError.error(format!("{problem} {shown}")))
    }

    /// Says whether it has taken it. It does not wait for its own thread.
    fn wait_for_lock(self, cx: Cx) -> Result<bool> {
        let patience = if finalizing::is_ending() { PATIENCE_AT_END } else { -1.0 };
        Ok(!self.lock().is_owned() && self.lock().take(cx, patience, Handlers::Later)?)
    }

    pub fn leave<T>(self, outcome: Result<T>) -> Result<T> {
        self.lock().free();
        outcome
    }

    /// Makes the raw stream's position the program's.
    fn settle(self, cx: Cx) -> Result<()> {
        self.drain(cx)?;
        let ahead = self.with(|buffers| buffers.ahead().len());
        if ahead > 0 {
            self.seek_raw(cx, -(ahead as i64), libc::SEEK_CUR.into())?;
        }
        self.forget_input();
        Ok(())
    }

    fn forget_input(self) {
        self.with(|buffers| (buffers.input, buffers.used) = (Vec::new(), 0));
    }

    fn seek_locked(self, cx: Cx, mut target: i64, whence: i64) -> Result<i64> {
        let (held, used) = self.with(|buffers| (buffers.input.len() as i64, buffers.used as i64));
        if used < held && whence <= libc::SEEK_CUR.into() {
            let first = self.tell_raw(cx)? - held;
            let within = if whence == 0 { target.saturating_sub(first) } else { target.saturating_add(used) };
            if first >= 0 && (0..=held).contains(&within) {
                self.with(|buffers| buffers.used = within as usize);
                return Ok(first + within);
            }
        }
        self.drain(cx)?;
        if whence == i64::from(libc::SEEK_CUR) {
            target = target.saturating_sub(held - used);
        }
        let position = self.seek_raw(cx, target, whence)?;
        self.forget_input();
        Ok(position)
    }

    fn initialize(self, cx: Cx, raw: Value, size: Option<i64>, can_read: bool, can_write: bool) -> Result<()> {
        self.set_raw(Value::NULL);
        if can_read && can_write {
            check_seekable(cx, raw, None)?;
        }
        if can_read {
            check_readable(cx, raw, None)?;
        }
        if can_write {
            check_writable(cx, raw, None)?;
        }
        let size = size.map_or(Some(DEFAULT_BUFFER_SIZE), |size| usize::try_from(size).ok()).filter(|&size| size > 0);
        let size = size.ok_or_else(|| Type::ValueError.error("buffer size must be strictly positive"))?;
        check_size(size)?;
        self.attach(raw, size, can_read, can_write);
        finalizing::watch(self.value());
        Ok(())
    }
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Buffered> {
    Ok(Buffered::blank(record_with::<Buffered>(class)?))
}

macro_rules! initializers {
    ($($function:ident $can_read:literal $can_write:literal)*) => {$(
        #[builtin(name = "__init__")]
        fn $function(cx: Cx, this: Buffered, #[named] raw: Value, #[named] buffer_size: Option<i64>) -> Result<()> {
            this.initialize(cx, raw, buffer_size, $can_read, $can_write)
        }
    )*};
}

initializers!(init_reader true false init_writer false true init_random true true);

delegated!(Buffered, Buffered::attached; methods seekable readable writable fileno isatty; getters closed name mode);

#[builtin(getter, name = "raw")]
fn raw_stream(this: Buffered) -> Option<Value> {
    non_null(this.raw())
}

#[builtin]
pub(crate) fn flush(cx: Cx, this: Buffered) -> Result<()> {
    if !this.can_write() {
        return ask(cx, this.attached()?, "flush").map(drop);
    }
    this.enter(cx, "flush of")?;
    this.leave(this.settle(cx))
}

#[builtin]
pub(crate) fn close(cx: Cx, this: Buffered) -> Result<()> {
    if this.is_closed(cx)? {
        return Ok(());
    }
    let flushed = if is_only_reader(this.value()) { Ok(NONE) } else { ask(cx, this.value(), "flush") };
    this.take_lock(cx)?;
    let raw = this.raw();
    let outcome = if let Some(plain) = this.file() { file::close(cx, plain) } else { ask(cx, raw, "close").map(drop) };
    this.with(|buffers| *buffers = Buffers::default());
    this.set_scratch(NONE);
    finalizing::unwatch(this.value());
    this.leave(after(flushed, outcome))
}

#[builtin]
fn detach(cx: Cx, this: Buffered) -> Result<Value> {
    let raw = this.attached()?;
    ask(cx, this.value(), "flush")?;
    this.attach(NONE, this.size(), false, false);
    Ok(raw)
}

#[builtin]
fn seek(cx: Cx, this: Buffered, target: Value, whence: Option<i64>) -> Result<i64> {
    let (raw, whence) = (this.attached()?, whence.unwrap_or(0));
    if !(0..=libc::SEEK_HOLE.into()).contains(&whence) {
        return Err(Type::ValueError.error(format!("whence value {whence} unsupported")));
    } else if this.is_closed(cx)? {
        return Err(Type::ValueError.error("seek of closed file"));
    } else if this.file().is_none_or(|plain| !plain.is_regular()) {
        check_seekable(cx, raw, None)?;
    }
    let target = as_big(to_integer(cx, target)?).and_then(|target| i64::try_from(target).ok());
    let target = target.ok_or_else(|| Type::ValueError.error("cannot fit 'int' into an offset-sized integer"))?;
    this.take_lock(cx)?;
    this.leave(this.seek_locked(cx, target, whence))
}

#[builtin]
fn tell(cx: Cx, this: Buffered) -> Result<i64> {
    let position = this.tell_raw(cx)?;
    Ok(position.saturating_add(this.with(|buffers| buffers.output.len() as i64 - buffers.ahead().len() as i64)).max(0))
}

#[builtin]
fn truncate(cx: Cx, this: Buffered, size: Option<Value>) -> Result<Value> {
    this.enter(cx, "truncate of")?;
    let settled = if this.can_write() { this.settle(cx) } else { Err(unsupported_operation("truncate")) };
    this.leave(settled)?;
    call_named(cx, this.raw(), "truncate", vec![size.unwrap_or(NONE)])
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Buffered) -> Result<Str> {
    let shown = shown_attribute(cx, this.value(), "name")?;
    Ok(format!("<{}{shown}>", class_name(this.value())).into())
}

#[builtin(name = "_dealloc_warn")]
fn warn_unclosed(cx: Cx, this: Buffered, source: Value) -> Result<()> {
    _ = call_named(cx, this.attached()?, "_dealloc_warn", vec![source]);
    Ok(())
}
