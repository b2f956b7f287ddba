//! `csv.reader`. Invariant: a record is parsed within one call, from as many lines as it takes, so a reader keeps no state
//! but its count of lines.

use super::dialect::{Dialect, Quoting, UNSET};
use super::{ERROR, dialect_from, field_limit};
use crate::builder::TextBuilder;
use sidewinder_builtins::itself;
use sidewinder_core::prelude::*;
use sidewinder_core::with_units;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let class =
        Class::builtin(cx, ClassSpec::of::<CsvReader>("_csv.reader"), definitions![itself, next, dialect, line_num]);
    module.add(cx, "Reader", class.value());
    module.define(cx, definitions![reader]);
}

#[object]
struct CsvReader {
    #[immutable]
    lines: Value,
    #[immutable]
    dialect: Dialect,
    line_count: i64,
}

sidewinder_core::builtin_handles!(CsvReader "_csv.reader");

#[builtin]
fn reader(cx: Cx, iterable: Value, base: Option<Value>, keywords: Keywords) -> Result<CsvReader> {
    Ok(CsvReader::new(iterate(cx, iterable)?, dialect_from(cx, base, keywords)?, 0))
}

#[builtin(getter)]
fn dialect(this: CsvReader) -> Dialect {
    this.dialect()
}

#[builtin(getter)]
fn line_num(this: CsvReader) -> i64 {
    this.line_count()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    BeforeRecord,
    BeforeField,
    Bare,
    /// After an escape character, outside quotes.
    Escaped,
    /// In a bare field, after an escaped line break, so the end of the line does not end it.
    Continued,
    Quoted,
    EscapedInQuotes,
    /// After a quote that either ends the field or is the first of two.
    AfterQuote,
    AfterRecord,
}

sidewinder_gc::root_as_nothing!(State);

#[derive(Root)]
struct Parser {
    dialect: Dialect,
    state: State,
    field: TextBuilder,
    was_quoted: bool,
    limit: i64,
    fields: List,
}

/// Follows the characters of each line.
const LINE_END: u32 = UNSET - 1;

impl Parser {
    #[inline(always)]
    fn keep(&mut self, code: u32, next: State) -> Result<State> {
        if self.field.length() as i64 >= self.limit {
            return Err(ERROR.error(format!("field larger than field limit ({})", self.limit)));
        }
        self.field.push(code);
        Ok(next)
    }

    fn end_field(&mut self) -> Result<()> {
        let (text, is_bare) = (self.field.take(), !std::mem::take(&mut self.was_quoted));
        self.fields.push(match self.dialect.quoting() {
            Quoting::NotNull | Quoting::Strings if is_bare && text.length() == 0 => NONE,
            Quoting::NonNumeric | Quoting::Strings if is_bare && text.length() > 0 => {
                Value::from_f64(sidewinder_text::parse::float(&text.working_codes()?)?)
            }
            _ => text.value(),
        })
    }

    #[inline(always)]
    fn step(&mut self, code: u32) -> Result<State> {
        use State::*;
        let (dialect, is_break) = (self.dialect, matches!(code, 0x0a | 0x0d));
        let is_quote = code == dialect.quote() && dialect.quoting() != Quoting::Never;
        let character = if code == LINE_END { '\n'.into() } else { code };
        match self.state {
            BeforeRecord | AfterRecord if code == LINE_END => Ok(BeforeRecord),
            BeforeRecord | AfterRecord if is_break => Ok(AfterRecord),
            AfterRecord => Err(ERROR
                .error("new-line character seen in unquoted field - do you need to open the file with newline=''?")),
            Escaped => self.keep(character, if is_break { Continued } else { Bare }),
            EscapedInQuotes => self.keep(character, Quoted),
            state @ (Quoted | Continued) if code == LINE_END => Ok(state),
            Quoted if code == dialect.escape() => Ok(EscapedInQuotes),
            Quoted if is_quote => Ok(if dialect.doubles_quotes() { AfterQuote } else { Bare }),
            Quoted => self.keep(code, Quoted),
            AfterQuote if is_quote => self.keep(code, Quoted),
            _ if code == LINE_END => self.end_field().and(Ok(BeforeRecord)),
            _ if is_break => self.end_field().and(Ok(AfterRecord)),
            BeforeRecord | BeforeField if is_quote => {
                self.was_quoted = true;
                Ok(Quoted)
            }
            BeforeRecord | BeforeField if code == 0x20 && dialect.skips_spaces() => Ok(BeforeField),
            _ if code == dialect.delimiter() => self.end_field().and(Ok(BeforeField)),
            AfterQuote if dialect.is_strict() => {
                let (separator, quote) = (Str::character(dialect.delimiter()), Str::character(dialect.quote()));
                Err(ERROR.error(format!("'{separator}' expected after '{quote}'")))
            }
            AfterQuote => self.keep(code, Bare),
            _ if code == dialect.escape() => Ok(Escaped),
            Continued => self.keep(code, Continued),
            BeforeRecord | BeforeField | Bare => self.keep(code, Bare),
        }
    }

    fn read_line<U: Copy + Into<u32>>(&mut self, line: &[U]) -> Result<()> {
        for code in line.iter().map(|&unit| unit.into()).chain([LINE_END]) {
            self.state = self.step(code)?;
        }
        Ok(())
    }

    fn read(&mut self, line: Value) -> Result<()> {
        let Some(text) = Str::of(line) else {
            let found = type_name(line);
            return Err(ERROR.error(format!(
                "iterator should return strings, not {found} (the file should be opened in text mode)"
            )));
        };
        with_units!(text.units(), |units| self.read_line(units))
    }
}

#[builtin(name = "__next__")]
fn next(cx: Cx, this: CsvReader) -> Result<Value> {
    let (state, field, fields) = (State::BeforeRecord, TextBuilder::default(), List::empty());
    let mut parser = Parser { dialect: this.dialect(), state, field, was_quoted: false, limit: field_limit(), fields };
    while let Some(line) = next_item(cx, this.lines())? {
        this.set_line_count(this.line_count() + 1);
        parser.read(line)?;
        if parser.state == State::BeforeRecord {
            return Ok(parser.fields.value());
        }
    }
    if parser.field.length() == 0 && parser.state != State::Quoted {
        Ok(EXHAUSTED)
    } else if parser.dialect.is_strict() {
        Err(ERROR.error("unexpected end of data"))
    } else {
        parser.end_field().and(Ok(parser.fields.value()))
    }
}
