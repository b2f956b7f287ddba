//! Trimming, padding and translating `bytes` and `bytearray`. They are padded as Latin-1 strings are.

use super::binary::{Binary, fixed};
use crate::scalars::strings::editing as text;
use crate::scalars::strings::spans::{Text, trimmed};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![strip, lstrip, rstrip, ljust, rjust, center, zfill, expandtabs, translate, maketrans];

macro_rules! trimmers {
    ($($name:ident $ends:expr),*) => {$(
        #[builtin]
        fn $name(this: Binary, unwanted: Option<Value>) -> Result<Value> {
            let unwanted = unwanted.filter(|&given| given != NONE).map(Binary::like).transpose()?;
            this.part(trimmed(this, unwanted, $ends))
        }
    )*};
}

trimmers!(strip [true, true], lstrip [true, false], rstrip [false, true]);

fn from_latin1(model: Binary, text: Str) -> Result<Value> {
    model.holding(&text.narrow(0..text.length()).expect("it was made of bytes"))
}

fn fill_character(method: &str, fill: Value) -> Result<Value> {
    const WANTED: &str = "argument 2 must be a byte string of length 1";
    Err(Type::TypeError.error(match Binary::of(fill) {
        Some(byte) if byte.size() == 1 => return Ok(byte.to_latin1().value()),
        Some(other) => format!("{method}(): {WANTED}, not a {} object of length {}", other.kind(), other.size()),
        None if fill == NONE => format!("{method}() {WANTED}, not None"),
        None => format!("{method}() {WANTED}, not {}", type_name(fill)),
    }))
}

macro_rules! padders {
    ($($name:ident)*) => {$(
        #[builtin]
        fn $name(this: Binary, width: i64, fill: Option<Value>) -> Result<Value> {
            let fill = fill.map(|fill| fill_character(stringify!($name), fill)).transpose()?;
            from_latin1(this, text::$name(this.to_latin1(), width, fill)?)
        }
    )*};
}

padders!(ljust rjust center);

#[builtin]
fn zfill(this: Binary, width: i64) -> Result<Value> {
    from_latin1(this, text::zfill(this.to_latin1(), width)?)
}

#[builtin]
fn expandtabs(this: Binary, #[named] tabsize: Option<i64>) -> Result<Value> {
    from_latin1(this, text::expandtabs(this.to_latin1(), tabsize)?)
}

fn identity_table() -> [u8; 256] {
    std::array::from_fn(|byte| byte as u8)
}

#[builtin]
fn translate(this: Binary, table: Value, #[named] delete: Option<Value>) -> Result<Value> {
    let complaint = |_| Type::ValueError.error("translation table must be 256 characters long");
    let table: [u8; 256] = if table == NONE {
        identity_table()
    } else {
        (*Binary::like(table)?.contents()).try_into().map_err(complaint)?
    };
    let mut images = table.map(Some);
    if let Some(deleted) = delete {
        Binary::like(deleted)?.contents().iter().for_each(|&byte| images[usize::from(byte)] = None);
    }
    check_scratch(this.size(), this.size() * 3)?;
    this.holding(&this.contents().iter().filter_map(|&byte| images[usize::from(byte)]).collect::<Vec<_>>())
}

#[builtin(static_method)]
fn maketrans(sources: Value, images: Value) -> Result<Bytes> {
    let (sources, images, mut table) = (Binary::like(sources)?, Binary::like(images)?, identity_table());
    if sources.size() != images.size() {
        return Err(Type::ValueError.error("maketrans arguments must have same length"));
    }
    (0..sources.size()).for_each(|index| table[usize::from(sources.get(index))] = images.get(index));
    fixed(&table)
}
