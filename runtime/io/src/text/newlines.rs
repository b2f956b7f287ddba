//! Line ends: finding them, translating them, and `IncrementalNewlineDecoder`.

use super::decoder;
use crate::support::record_with;
use sidewinder_core::prelude::*;

const LF: u32 = b'\n' as u32;
const CR: u32 = b'\r' as u32;
/// In the order of the bits that say which have been seen.
const KINDS: [&str; 3] = ["\r", "\n", "\r\n"];

/// What a `newline` argument says.
#[derive(Clone, Copy, PartialEq, Eq, Default, Data)]
pub(crate) enum Newline {
    /// Any line end is read as a line feed.
    #[default]
    Translated,
    /// Any line end is read as it is.
    Any,
    Feed,
    Return,
    Both,
}

impl Newline {
    pub fn parse(given: Option<Str>) -> Option<Newline> {
        let all = [Newline::Translated, Newline::Any, Newline::Feed, Newline::Return, Newline::Both];
        all.into_iter().find(|newline| newline.text() == given.map(|text| text.to_string()).as_deref())
    }

    pub fn text(self) -> Option<&'static str> {
        [None, Some(""), Some("\n"), Some("\r"), Some("\r\n")][self as usize]
    }

    pub fn is_universal(self) -> bool {
        matches!(self, Newline::Translated | Newline::Any)
    }

    /// The length of the first line, if that ends.
    #[inline]
    pub fn line_length<U>(self, units: &[U], code_of: impl Fn(&U) -> u32) -> Option<usize> {
        let is = |index: usize, code| units.get(index).map(&code_of) == Some(code);
        let find = |one, other| units.iter().map(&code_of).position(|code| code == one || code == other);
        let last = match self {
            Newline::Translated | Newline::Feed => find(LF, LF),
            Newline::Return => find(CR, CR),
            Newline::Any => find(LF, CR).map(|end| end + usize::from(is(end, CR) && is(end + 1, LF))),
            Newline::Both => (1..units.len()).find(|&end| is(end, LF) && is(end - 1, CR)),
        };
        last.map(|last| last + 1)
    }

    /// The same, for the line of `text` that begins at `start`.
    #[inline]
    pub fn line_length_in(self, text: Str, start: usize) -> Option<usize> {
        match (self, text.units()) {
            (Newline::Translated | Newline::Feed, Units::Narrow(units)) => {
                Some(memchr::memchr(b'\n', &units[start..])? + 1)
            }
            (_, Units::Narrow(units)) => self.line_length(&units[start..], |&unit| unit.into()),
            (_, Units::Wide(units)) => self.line_length(&units[start..], |&unit| unit.into()),
            (_, Units::Full(units)) => self.line_length(&units[start..], |&unit| unit),
        }
    }

    /// `text` as it is to be written.
    #[inline]
    pub fn expand(self, text: Str) -> Str {
        if !matches!(self, Newline::Return | Newline::Both) || !has(text, b'\n') {
            return text;
        }
        let ending = [Some(CR), (self == Newline::Both).then_some(LF)];
        let codes = text.codes().flat_map(|code| if code == LF { ending } else { [Some(code), None] });
        Str::from_units(&codes.flatten().collect::<Vec<_>>())
    }
}

#[inline]
pub(super) fn has(text: Str, letter: u8) -> bool {
    match text.units() {
        Units::Narrow(units) => memchr::memchr(letter, units).is_some(),
        Units::Wide(units) => units.contains(&letter.into()),
        Units::Full(units) => units.contains(&letter.into()),
    }
}

/// Returns `text`, with each line end as a line feed if `translates`, and a bit for each kind that it had.
pub(crate) fn survey(text: Str, translates: bool) -> (Str, u8) {
    if !has(text, b'\r') {
        return (text, u8::from(has(text, b'\n')) << 1);
    }
    let (mut seen, mut output, mut codes) = (0, Vec::with_capacity(text.length()), text.codes().peekable());
    while let Some(code) = codes.next() {
        seen |= match code {
            CR if codes.next_if_eq(&LF).is_some() => 4,
            CR => 1,
            _ => u8::from(code == LF) << 1,
        };
        output.push(if code == CR { LF } else { code });
    }
    (if translates { Str::from_units(&output) } else { text }, seen)
}

/// What a `newlines` attribute says for these bits.
pub(crate) fn describe(seen: u8) -> Value {
    let kinds: Vec<_> =
        (0..KINDS.len()).filter(|bit| seen >> bit & 1 != 0).map(|bit| Str::from_text(KINDS[bit]).value()).collect();
    if kinds.len() > 1 { Tuple::new(&kinds).value() } else { kinds.first().copied().unwrap_or(NONE) }
}

#[object]
pub(super) struct NewlineDecoder {
    /// Null until it is initialized, and `None` if the input is text.
    inner: Value,
    translates: bool,
    /// A carriage return at the end is held back, since a line feed may follow.
    holds_return: bool,
    seen: u8,
}

sidewinder_core::builtin_handles!(NewlineDecoder "_io.IncrementalNewlineDecoder");

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new, init, decode, getstate, setstate, reset, newlines];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<NewlineDecoder>("_io.IncrementalNewlineDecoder"), members));
}

impl NewlineDecoder {
    pub fn around(inner: Value, translates: bool) -> NewlineDecoder {
        NewlineDecoder::new(inner, translates, false, 0)
    }

    fn checked_inner(self) -> Result<Option<Value>> {
        let complaint = || Type::ValueError.error("IncrementalNewlineDecoder.__init__() not called");
        Ok(present(Some(non_null(self.inner()).ok_or_else(complaint)?)))
    }
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<NewlineDecoder> {
    Ok(NewlineDecoder::new_as(record_with::<NewlineDecoder>(class)?, Value::NULL, false, false, 0))
}

#[builtin(name = "__init__")]
fn init(this: NewlineDecoder, #[named] decoder: Value, #[named] translate: bool, #[named] errors: Option<Value>) {
    // Only the inner decoder meets faults.
    _ = errors;
    this.set_inner(decoder);
    this.set_translates(translate);
    this.set_holds_return(false);
    this.set_seen(0);
}

#[builtin]
pub(super) fn decode(
    cx: Cx,
    this: NewlineDecoder,
    #[named] input: Value,
    #[named] final_: Option<bool>,
) -> Result<Str> {
    let is_final = final_ == Some(true);
    let mut text = match this.checked_inner()? {
        Some(inner) => decoder::decode(cx, inner, input, is_final)?,
        None => decoder::checked_text(input)?,
    };
    if this.holds_return() && (is_final || text.length() > 0) {
        text = Str::concatenate(&[Str::character(CR), text])?;
        this.set_holds_return(false);
    }
    if !is_final && text.codes().next_back() == Some(CR) {
        text = text.substring(0..text.length() - 1);
        this.set_holds_return(true);
    }
    let (text, seen) = survey(text, this.translates());
    this.set_seen(this.seen() | seen);
    Ok(text)
}

#[builtin]
pub(super) fn getstate(cx: Cx, this: NewlineDecoder) -> Result<Tuple> {
    let (pending, flags) = match this.checked_inner()? {
        Some(inner) => decoder::state(cx, inner)?,
        None => (Bytes::new(&[]), 0),
    };
    Ok(Tuple::pair(pending.value(), from_i64(flags << 1 | i64::from(this.holds_return()))))
}

#[builtin]
pub(super) fn setstate(cx: Cx, this: NewlineDecoder, state: Value) -> Result<()> {
    let inner = this.checked_inner()?;
    let state = Tuple::of(state).ok_or_else(|| Type::TypeError.error("state argument must be a tuple"))?;
    if state.len() != 2 {
        return Err(Type::TypeError.error("setstate(): illegal state argument"));
    }
    let flags = to_index(cx, state.get(1))?;
    this.set_holds_return(flags & 1 != 0);
    if let Some(inner) = inner { decoder::restore(cx, inner, state.get(0), flags >> 1) } else { Ok(()) }
}

#[builtin]
pub(super) fn reset(cx: Cx, this: NewlineDecoder) -> Result<()> {
    this.set_seen(0);
    this.set_holds_return(false);
    if let Some(inner) = this.checked_inner()? { decoder::reset(cx, inner) } else { Ok(()) }
}

#[builtin(getter)]
pub(super) fn newlines(this: NewlineDecoder) -> Result<Value> {
    this.checked_inner().and(Ok(describe(this.seen())))
}
