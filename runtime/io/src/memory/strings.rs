//! `StringIO`. Invariant: line ends are translated as they are written, and the storage beyond its length is zeros.

use super::{abilities, attributes, checked_state, restore, span_from};
use crate::support::{add_class, is_plain, limit, record_with};
use crate::text::newlines::{Newline, describe, survey};
use sidewinder_core::prelude::*;
use sidewinder_core::with_units;
use std::cell::Cell;
use std::ops::Range;

#[object]
struct CodeStorage {
    codes: [u32],
}

#[object]
struct StringIO {
    /// `None` unless it is open.
    storage: Option<CodeStorage>,
    is_initialized: bool,
    length: usize,
    position: usize,
    newline: Newline,
    /// A bit for each kind of line end.
    seen: u8,
}

sidewinder_core::builtin_handles!(StringIO "_io.StringIO");

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![
        new,
        init,
        readable,
        writable,
        seekable,
        close,
        closed,
        line_buffering,
        newlines,
        getvalue,
        tell,
        seek,
        truncate,
        read,
        readline,
        next,
        write,
        state,
        set_state,
    ];
    add_class(cx, module, "_TextIOBase", ClassSpec::of::<StringIO>("_io.StringIO"), members);
}

impl StringIO {
    fn open(self) -> Result<CodeStorage> {
        self.storage()
            .ok_or_else(|| closed(self).err().unwrap_or_else(|| Type::ValueError.error("I/O operation on closed file")))
    }

    fn copy(self, span: Range<usize>) -> Result<Str> {
        let storage = self.open()?;
        let codes = storage.codes().cells()[span].iter().map(Cell::get);
        Ok(match codes.clone().fold(0, |all, code| all | code) {
            ..0x100 => Str::from_units(&codes.map(|code| code as u8).collect::<Vec<_>>()),
            _ => Str::from_units(&codes.collect::<Vec<_>>()),
        })
    }

    fn take(self, most: Option<usize>) -> Result<Str> {
        let text = self.copy(span_from(self.position(), self.length(), most))?;
        self.set_position(self.position() + text.length());
        Ok(text)
    }

    fn take_line(self, most: Option<usize>) -> Result<Str> {
        let storage = self.open()?;
        let cells = &storage.codes().cells()[span_from(self.position(), self.length(), most)];
        self.take(self.newline().line_length(cells, Cell::get).or(most))
    }

    fn put(self, text: Str) -> Result<()> {
        let (mut storage, start) = (self.open()?, self.position());
        let end = start + text.length();
        if end > storage.len() {
            let capacity = end.max(storage.len() * 2).max(32);
            let grown = CodeStorage::try_new(capacity).ok_or_else(memory_error)?;
            grown.copy_from(0, storage, 0, self.length());
            storage = grown;
            self.set_storage(Some(grown));
        }
        with_units!(text.units(), |units| widen(units, &storage.codes().cells()[start..end]));
        self.set_position(end);
        self.set_length(self.length().max(end));
        Ok(())
    }
}

fn widen<U: Copy + Into<u32>>(units: &[U], cells: &[Cell<u32>]) {
    cells.iter().zip(units).for_each(|(cell, &unit)| cell.set(unit.into()));
}

abilities!(StringIO; readable true writable true seekable true);

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<StringIO> {
    Ok(StringIO::new_as(record_with::<StringIO>(class)?, None, false, 0, 0, Newline::Feed, 0))
}

fn text_or_none(name: &str, given: Value) -> Result<Option<Str>> {
    let complaint = || Type::TypeError.error(format!("{name} must be str or None, not {}", type_name(given)));
    present(Some(given)).map(|given| Str::of(given).ok_or_else(complaint)).transpose()
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: StringIO, #[named] initial_value: Option<Value>, #[named] newline: Option<Value>) -> Result<()> {
    let ending =
        if let Some(given) = newline { Newline::parse(text_or_none("newline", given)?) } else { Some(Newline::Feed) };
    let Some(ending) = ending else {
        let shown = to_repr(cx, newline.unwrap_or(NONE))?;
        return Err(Type::ValueError.error(format!("illegal newline value: {shown}")));
    };
    let initial = text_or_none("initial_value", initial_value.unwrap_or(NONE))?;
    this.set_storage(Some(CodeStorage::new(0)));
    this.set_is_initialized(true);
    this.set_length(0);
    this.set_position(0);
    this.set_newline(ending);
    this.set_seen(0);
    initial.map(|text| write(this, text.value())).transpose()?;
    this.set_position(0);
    Ok(())
}

#[builtin]
fn close(this: StringIO) {
    this.set_storage(None);
}

#[builtin(getter)]
fn closed(this: StringIO) -> Result<bool> {
    let complaint = || Type::ValueError.error("I/O operation on uninitialized object");
    this.is_initialized().then(|| this.storage().is_none()).ok_or_else(complaint)
}

#[builtin(getter)]
fn line_buffering(this: StringIO) -> Result<bool> {
    this.open().and(Ok(false))
}

#[builtin(getter)]
fn newlines(this: StringIO) -> Result<Value> {
    this.open().and(Ok(describe(this.seen())))
}

#[builtin]
fn getvalue(this: StringIO) -> Result<Str> {
    this.copy(0..this.length())
}

#[builtin]
fn tell(this: StringIO) -> Result<i64> {
    this.open().and(Ok(this.position() as i64))
}

#[builtin]
fn seek(this: StringIO, offset: i64, whence: Option<i64>) -> Result<i64> {
    this.open()?;
    this.set_position(match (whence.unwrap_or(0), offset) {
        (0, 0..) => offset as usize,
        (1, 0) => this.position(),
        (2, 0) => this.length(),
        (0, _) => return Err(Type::ValueError.error(format!("Negative seek position {offset}"))),
        (1 | 2, _) => return Err(Type::OSError.error("Can't do nonzero cur-relative seeks")),
        (other, _) => return Err(Type::ValueError.error(format!("Invalid whence ({other}, should be 0, 1 or 2)"))),
    });
    tell(this)
}

#[builtin]
fn truncate(cx: Cx, this: StringIO, size: Option<Value>) -> Result<i64> {
    let size = if let Some(size) = present(size) { to_index(cx, size)? } else { this.position() as i64 };
    let storage = this.open()?;
    let kept = usize::try_from(size).map_err(|_| Type::ValueError.error(format!("Negative size value {size}")))?;
    storage.codes().slice(kept.min(this.length())..this.length()).fill(0);
    this.set_length(kept.min(this.length()));
    Ok(size)
}

#[builtin]
fn read(cx: Cx, this: StringIO, size: Option<Value>) -> Result<Str> {
    this.take(limit(cx, size)?)
}

#[builtin]
fn readline(cx: Cx, this: StringIO, size: Option<Value>) -> Result<Str> {
    this.take_line(limit(cx, size)?)
}

#[builtin(name = "__next__")]
fn next(cx: Cx, this: StringIO) -> Result<Value> {
    if !is_plain(this.value()) {
        return crate::base::next(cx, this.value());
    }
    let line = this.take_line(None)?;
    Ok(if line.length() == 0 { EXHAUSTED } else { line.value() })
}

#[builtin]
fn write(this: StringIO, text: Value) -> Result<usize> {
    let text = Str::of(text).ok_or_else(|| Type::TypeError.error_about("string argument expected, got '{}'", text))?;
    this.open()?;
    let newline = this.newline();
    let (stored, seen) =
        if newline.is_universal() { survey(text, newline == Newline::Translated) } else { (newline.expand(text), 0) };
    this.set_seen(this.seen() | seen);
    if text.length() > 0 { this.put(stored).and(Ok(text.length())) } else { Ok(0) }
}

#[builtin(name = "__getstate__")]
fn state(this: StringIO) -> Result<Tuple> {
    let newline = this.newline().text().map(Str::from_text).into_value();
    Ok(Tuple::new(&[getvalue(this)?.value(), newline, from_i64(tell(this)?), attributes(this.value())?]))
}

#[builtin(name = "__setstate__")]
fn set_state(cx: Cx, this: StringIO, saved: Value) -> Result<()> {
    if this.is_initialized() {
        this.open()?;
    }
    let parts = checked_state(this.value(), saved, 4)?;
    init(cx, this, None, Some(parts.get(1)))?;
    // Its line ends have been translated once already.
    text_or_none("initial_value", parts.get(0))?.map(|text| this.put(text)).transpose()?;
    this.set_position(restore(cx, this.value(), parts.get(2), parts.get(3))?);
    Ok(())
}
