//! `BytesIO`. Its contents are a `bytearray`, so a view of them keeps it from changing size.

use super::{abilities, attributes, checked_state, restore, span_from};
use crate::support::{add_class, closed_error, limit, record_with};
use sidewinder_builtins::{ByteArray, view_of};
use sidewinder_calls::{Writable, to_bytes};
use sidewinder_core::prelude::*;
use std::cell::Cell;
use std::ops::Range;

#[object]
struct BytesIO {
    /// `None` once it is closed.
    contents: Option<ByteArray>,
    position: usize,
}

sidewinder_core::builtin_handles!(BytesIO "_io.BytesIO");

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![
        new, init, readable, writable, seekable, isatty, flush, close, closed, getbuffer, getvalue, tell, seek,
        truncate, read, read1, readinto, readline, readlines, next, write, state, set_state,
    ];
    add_class(cx, module, "_BufferedIOBase", ClassSpec::of::<BytesIO>("_io.BytesIO"), members);
}

impl BytesIO {
    fn open(self) -> Result<ByteArray> {
        self.contents().ok_or_else(closed_error)
    }

    fn take(self, most: Option<usize>) -> Result<Vec<u8>> {
        let span = span_from(self.position(), self.open()?.length(), most);
        self.set_position(self.position() + span.len());
        Ok(copy(self.open()?, span))
    }

    fn take_line(self, most: Option<usize>) -> Result<Bytes> {
        let span = span_from(self.position(), self.open()?.length(), most);
        let end = self.open()?.with_cells(span, |cells| cells.iter().position(|cell| cell.get() == b'\n'));
        to_object(self.take(end.map(|end| end + 1).or(most))?)
    }
}

fn copy(contents: ByteArray, span: Range<usize>) -> Vec<u8> {
    contents.with_cells(span, |cells| cells.iter().map(Cell::get).collect())
}

fn to_object(data: Vec<u8>) -> Result<Bytes> {
    Bytes::try_new(&data).ok_or_else(memory_error)
}

abilities!(BytesIO; readable true writable true seekable true isatty false);

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<BytesIO> {
    Ok(BytesIO::new_as(record_with::<BytesIO>(class)?, Some(ByteArray::from_slice(&[])?), 0))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: BytesIO, #[named] initial_bytes: Option<Value>) -> Result<()> {
    let initial = if let Some(data) = present(initial_bytes) { to_bytes(cx, data)? } else { Bytes::new(&[]) };
    close(cx, this)?;
    this.set_contents(Some(ByteArray::from_slice(initial.bytes())?));
    this.set_position(0);
    Ok(())
}

#[builtin]
fn flush(this: BytesIO) -> Result<()> {
    this.open().map(drop)
}

#[builtin]
fn close(cx: Cx, this: BytesIO) -> Result<()> {
    if let Some(contents) = this.contents() {
        contents.require_resizable(cx)?;
    }
    this.set_contents(None);
    Ok(())
}

#[builtin(getter)]
fn closed(this: BytesIO) -> bool {
    this.contents().is_none()
}

#[builtin]
fn getbuffer(cx: Cx, this: BytesIO) -> Result<Value> {
    view_of(cx, this.open()?.value())
}

#[builtin]
fn getvalue(this: BytesIO) -> Result<Bytes> {
    to_object(copy(this.open()?, 0..this.open()?.length()))
}

#[builtin]
fn tell(this: BytesIO) -> Result<i64> {
    this.open().and(Ok(this.position() as i64))
}

#[builtin]
fn seek(this: BytesIO, offset: i64, whence: Option<i64>) -> Result<i64> {
    let base = match (this.open()?, whence.unwrap_or(0)) {
        (_, 0) if offset < 0 => return Err(Type::ValueError.error(format!("negative seek value {offset}"))),
        (_, 0) => 0,
        (_, 1) => this.position(),
        (contents, 2) => contents.length(),
        (_, other) => return Err(Type::ValueError.error(format!("invalid whence ({other}, should be 0, 1 or 2)"))),
    };
    let position =
        offset.checked_add(base as i64).ok_or_else(|| Type::OverflowError.error("new position too large"))?;
    this.set_position(position.max(0) as usize);
    tell(this)
}

#[builtin]
fn truncate(cx: Cx, this: BytesIO, size: Option<Value>) -> Result<i64> {
    let size = if let Some(size) = present(size) { to_index(cx, size)? } else { this.position() as i64 };
    let contents = this.open()?;
    contents.require_resizable(cx)?;
    let kept = usize::try_from(size).map_err(|_| Type::ValueError.error(format!("negative size value {size}")))?;
    contents.resize(cx, kept.min(contents.length())).and(Ok(size))
}

#[builtin]
fn read(cx: Cx, this: BytesIO, size: Option<Value>) -> Result<Bytes> {
    to_object(this.take(limit(cx, size)?)?)
}

#[builtin]
fn read1(cx: Cx, this: BytesIO, size: Option<Value>) -> Result<Bytes> {
    read(cx, this, size)
}

#[builtin]
fn readinto(cx: Cx, this: BytesIO, buffer: Value) -> Result<usize> {
    let target = Writable::of(cx, buffer, "readinto")?;
    target.fill(&this.take(Some(target.size))?)
}

#[builtin]
fn readline(cx: Cx, this: BytesIO, size: Option<Value>) -> Result<Bytes> {
    this.take_line(limit(cx, size)?)
}

#[builtin]
fn readlines(cx: Cx, this: BytesIO, hint: Option<Value>) -> Result<List> {
    let enough = limit(cx, hint)?.filter(|&hint| hint > 0).unwrap_or(usize::MAX);
    let (lines, start) = (List::empty(), this.position());
    while this.position() - start < enough
        && let Some(line) = non_null(next(this)?)
    {
        lines.push(line)?;
    }
    Ok(lines)
}

#[builtin(name = "__next__")]
fn next(this: BytesIO) -> Result<Value> {
    let line = this.take_line(None)?;
    Ok(if line.len() == 0 { EXHAUSTED } else { line.value() })
}

#[builtin]
fn write(cx: Cx, this: BytesIO, data: Value) -> Result<usize> {
    this.open()?;
    let data = to_bytes(cx, data)?;
    let (contents, start) = (this.open()?, this.position());
    contents.require_resizable(cx)?;
    if data.len() > 0 {
        let end = start + data.len();
        if end > contents.length() {
            contents.resize(cx, end)?;
        }
        contents.write(start, data.bytes());
        this.set_position(end);
    }
    Ok(data.len())
}

#[builtin(name = "__getstate__")]
fn state(this: BytesIO) -> Result<Tuple> {
    Ok(Tuple::new(&[getvalue(this)?.value(), from_i64(tell(this)?), attributes(this.value())?]))
}

#[builtin(name = "__setstate__")]
fn set_state(cx: Cx, this: BytesIO, saved: Value) -> Result<()> {
    let parts = checked_state(this.value(), saved, 3)?;
    this.open()?;
    init(cx, this, Some(to_bytes(cx, parts.get(0))?.value()))?;
    this.set_position(restore(cx, this.value(), parts.get(1), parts.get(2))?);
    Ok(())
}
