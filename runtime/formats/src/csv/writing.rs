//! `csv.writer`. Invariant: a row is written with one call, and not at all if a field of it cannot be.

use super::dialect::{Dialect, Quoting, UNSET};
use super::{ERROR, dialect_from};
use crate::builder::TextBuilder;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let class =
        Class::builtin(cx, ClassSpec::of::<CsvWriter>("_csv.writer"), definitions![writerow, writerows, dialect]);
    module.add(cx, "Writer", class.value());
    module.define(cx, definitions![writer]);
}

#[object]
struct CsvWriter {
    #[immutable]
    write: Value,
    #[immutable]
    dialect: Dialect,
}

sidewinder_core::builtin_handles!(CsvWriter "_csv.writer");

#[builtin]
fn writer(cx: Cx, file: Value, base: Option<Value>, keywords: Keywords) -> Result<CsvWriter> {
    let write = find_attribute(cx, file, Str::interned("write"))?
        .filter(|&write| class_of(write).special(Name::Call).is_some());
    let write = write.ok_or_else(|| Type::TypeError.error("argument 1 must have a \"write\" method"))?;
    Ok(CsvWriter::new(write, dialect_from(cx, base, keywords)?))
}

#[builtin(getter)]
fn dialect(this: CsvWriter) -> Dialect {
    this.dialect()
}

/// What a character of a field calls for.
#[derive(PartialEq, Eq)]
enum Need {
    Nothing,
    Quotes,
    Doubling,
    Escape,
}

fn need_of(dialect: Dialect, code: u32) -> Need {
    let is_special = [dialect.delimiter(), dialect.escape(), dialect.quote(), 0x0a, 0x0d].contains(&code)
        || dialect.terminator().codes().any(|ending| ending == code);
    match code {
        _ if !is_special => Need::Nothing,
        _ if dialect.quoting() == Quoting::Never || code == dialect.escape() => Need::Escape,
        _ if code != dialect.quote() => Need::Quotes,
        _ if dialect.doubles_quotes() => Need::Doubling,
        _ => Need::Escape,
    }
}

/// An empty field that would be lost when it is read has to be quoted, for `reason`.
fn require_quotes(dialect: Dialect, field: Value, reason: &str) -> Result<bool> {
    let marks_null = matches!(dialect.quoting(), Quoting::Strings | Quoting::NotNull);
    if dialect.quoting() == Quoting::Never || field == NONE && marks_null { Err(ERROR.error(reason)) } else { Ok(true) }
}

fn add_field(row: &mut TextBuilder, dialect: Dialect, field: Value, text: Str) -> Result<()> {
    let is_plain = text.codes().all(|code| need_of(dialect, code) == Need::Nothing);
    let is_quoted = match dialect.quoting() {
        _ if text.length() == 0 && dialect.delimiter() == 0x20 && dialect.skips_spaces() => require_quotes(
            dialect,
            field,
            "empty field must be quoted if delimiter is a space and skipinitialspace is true",
        )?,
        Quoting::All => true,
        Quoting::NonNumeric if !sidewinder_builtins::is_number(field) => true,
        Quoting::Strings if Str::of(field).is_some() => true,
        Quoting::NotNull if field != NONE => true,
        _ => !is_plain && text.codes().any(|code| matches!(need_of(dialect, code), Need::Quotes | Need::Doubling)),
    };
    is_quoted.then(|| row.push(dialect.quote()));
    if is_plain {
        row.push_str(text);
    }
    for code in text.codes().take(if is_plain { 0 } else { usize::MAX }) {
        match need_of(dialect, code) {
            Need::Escape if dialect.escape() == UNSET => {
                return Err(ERROR.error("need to escape, but no escapechar set"));
            }
            Need::Escape => row.push(dialect.escape()),
            Need::Doubling => row.push(code),
            Need::Nothing | Need::Quotes => {}
        }
        row.push(code);
    }
    is_quoted.then(|| row.push(dialect.quote()));
    Ok(())
}

#[builtin]
fn writerow(cx: Cx, this: CsvWriter, row: Value) -> Result<Value> {
    if !is_iterable(row) {
        return Err(ERROR.error(format!("iterable expected, not {}", type_name(row))));
    }
    let (fields, style) = (iterate(cx, row)?, this.dialect());
    let (mut line, mut last): (TextBuilder, Option<Value>) = (TextBuilder::default(), None);
    while let Some(field) = next_item(cx, fields)? {
        let text = match Str::of(field) {
            Some(text) => text,
            None if field == NONE => Str::from_text(""),
            None => to_str(cx, field)?,
        };
        line.make_room(text.length() + ",\"\"".len())?;
        if last.replace(field).is_some() {
            line.push(style.delimiter());
        }
        add_field(&mut line, style, field, text)?;
    }
    if let Some(only) = last.filter(|_| line.length() == 0) {
        require_quotes(style, only, "single empty field record must be quoted")?;
        (0..2).for_each(|_| line.push(style.quote()));
    }
    line.push_str(style.terminator());
    call_1(cx, this.write(), line.take().value())
}

#[builtin]
fn writerows(cx: Cx, this: CsvWriter, rows: Value) -> Result<()> {
    let iterator = iterate(cx, rows)?;
    while let Some(row) = next_item(cx, iterator)? {
        writerow(cx, this, row)?;
    }
    Ok(())
}
