//! Reading JSON. Invariant: equal keys of one document are one string, so a long list of records stays small.

use super::{decode_error, strings, text_argument};
use sidewinder_core::prelude::*;

/// An int of no more digits fits a word.
const SHORT_INT_LENGTH: usize = 18;

#[collects]
pub(super) fn install(cx: Cx) -> Class {
    Class::builtin(cx, ClassSpec::of::<JsonScanner>("_json.Scanner").sealed(), definitions![new, scan])
}

#[object]
struct JsonScanner {
    #[immutable]
    is_strict: bool,
    #[immutable]
    object_hook: Value,
    #[immutable]
    pairs_hook: Value,
    #[immutable]
    parse_float: Value,
    #[immutable]
    parse_int: Value,
    #[immutable]
    parse_constant: Value,
}

sidewinder_core::builtin_handles!(JsonScanner "_json.Scanner");

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, _class: Class, #[named] context: Value) -> Result<JsonScanner> {
    let is_strict = is_true(cx, get_attribute(cx, context, Str::interned("strict"))?)?;
    let mut hooks: Vec<Value> = Vec::new();
    for name in ["object_hook", "object_pairs_hook", "parse_float", "parse_int", "parse_constant"] {
        hooks.push(get_attribute(cx, context, Str::interned(name))?);
    }
    Ok(JsonScanner::new(is_strict, hooks[0], hooks[1], hooks[2], hooks[3], hooks[4]))
}

#[builtin(name = "__call__")]
fn scan(cx: Cx, this: JsonScanner, #[named] string: Value, #[named] idx: i64) -> Result<Tuple> {
    let position = usize::try_from(idx).map_err(|_| Type::ValueError.error("idx cannot be negative"))?;
    let mut reader = Reader { scanner: this, document: text_argument(string)?, keys: Dict::empty(), position };
    let value = reader.value(cx)?;
    Ok(Tuple::pair(value, from_length(reader.position)))
}

#[derive(Root)]
struct Reader {
    scanner: JsonScanner,
    document: Str,
    keys: Dict,
    position: usize,
}

#[collects]
impl Reader {
    /// Zero at the end, and for what is not Latin-1.
    #[inline(always)]
    fn byte_at(&self, position: usize) -> u8 {
        if position < self.document.length() { u8::try_from(self.document.code_at(position)).unwrap_or(0) } else { 0 }
    }

    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> bool {
        let is_there = self.byte_at(self.position) == wanted;
        // Not `+= usize::from(is_there)`, which rustc 1.95 miscompiles: see `scripts/audit`.
        if is_there {
            self.position += 1;
        }
        is_there
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let is_there = word.bytes().zip(self.position..).all(|(byte, position)| self.byte_at(position) == byte);
        self.position += if is_there { word.len() } else { 0 };
        is_there
    }

    #[inline]
    fn skip_space(&mut self) {
        while matches!(self.byte_at(self.position), b' ' | b'\t' | b'\n' | b'\r') {
            self.position += 1;
        }
    }

    /// Moves past the digits that come after `skipped` characters, if there are any.
    fn eat_digits(&mut self, skipped: usize) -> bool {
        let count = (self.position + skipped..).take_while(|&position| self.byte_at(position).is_ascii_digit()).count();
        self.position += if count > 0 { skipped + count } else { 0 };
        count > 0
    }

    /// Where there is no value it raises `StopIteration` with the position.
    fn value(&mut self, cx: Cx) -> Result<Value> {
        let start = self.position;
        match self.byte_at(start) {
            b'"' => self.string(cx).map(Str::value),
            b'{' => self.object(cx),
            b'[' => self.array(cx),
            b'n' if self.eat_word("null") => Ok(NONE),
            b't' if self.eat_word("true") => Ok(TRUE),
            b'f' if self.eat_word("false") => Ok(FALSE),
            b'N' | b'I' | b'-' if self.eat_word("NaN") || self.eat_word("Infinity") || self.eat_word("-Infinity") => {
                call_1(cx, self.scanner.parse_constant(), self.document.substring(start..self.position).value())
            }
            _ => self.number(cx),
        }
    }

    #[inline(always)]
    fn string(&mut self, cx: Cx) -> Result<Str> {
        match strings::read(self.document, self.position + 1, self.scanner.is_strict()) {
            Ok((text, after)) => {
                self.position = after;
                Ok(text)
            }
            Err((message, position)) => Err(decode_error(cx, message, self.document, position)),
        }
    }

    fn number(&mut self, cx: Cx) -> Result<Value> {
        let start = self.position;
        let is_negative = self.eat(b'-');
        if !self.eat(b'0') && !self.eat_digits(0) {
            return Err(Type::StopIteration.error_with(from_length(start)));
        }
        let whole_end = self.position;
        if self.byte_at(self.position) == b'.' {
            self.eat_digits(1);
        }
        if matches!(self.byte_at(self.position), b'e' | b'E') {
            self.eat_digits(1 + usize::from(matches!(self.byte_at(self.position + 1), b'+' | b'-')));
        }
        let (end, is_int) = (self.position, self.position == whole_end);
        let parser = if is_int { self.scanner.parse_int() } else { self.scanner.parse_float() };
        if is_int && parser == Type::Int.class().value() && end - start <= SHORT_INT_LENGTH {
            let digits =
                (start + usize::from(is_negative)..end).map(|position| i64::from(self.byte_at(position) - b'0'));
            let magnitude = digits.fold(0, |number, digit| number * 10 + digit);
            return Ok(from_i64(if is_negative { -magnitude } else { magnitude }));
        } else if !is_int && parser == Type::Float.class().value() {
            let numeral: String = (start..end).map(|position| char::from(self.byte_at(position))).collect();
            return Ok(Value::from_f64(numeral.parse().expect("Rust reads every float of JSON")));
        }
        call_1(cx, parser, self.document.substring(start..end).value())
    }

    /// After an item: says whether another follows, and moves to it.
    #[inline(always)]
    fn has_more(&mut self, cx: Cx, closer: u8, trailing_comma: &'static str) -> Result<bool> {
        self.skip_space();
        let comma = self.position;
        if self.eat(closer) {
            return Ok(false);
        } else if !self.eat(b',') {
            return Err(decode_error(cx, "Expecting ',' delimiter", self.document, comma));
        }
        self.skip_space();
        if self.eat(closer) { Err(decode_error(cx, trailing_comma, self.document, comma)) } else { Ok(true) }
    }

    /// Moves past an opening bracket, and says whether there is an item.
    fn enter(&mut self, closer: u8) -> bool {
        self.position += 1;
        self.skip_space();
        !self.eat(closer)
    }

    fn array(&mut self, cx: Cx) -> Result<Value> {
        let (_deeper, items, mut goes_on) = (deeper()?, List::empty(), self.enter(b']'));
        while goes_on {
            items.push(self.value(cx)?)?;
            goes_on = self.has_more(cx, b']', "Illegal trailing comma before end of array")?;
        }
        Ok(items.value())
    }

    /// With the colon after it.
    fn key(&mut self, cx: Cx) -> Result<Value> {
        if self.byte_at(self.position) != b'"' {
            let message = "Expecting property name enclosed in double quotes";
            return Err(decode_error(cx, message, self.document, self.position));
        }
        let key = self.string(cx)?;
        self.skip_space();
        if !self.eat(b':') {
            return Err(decode_error(cx, "Expecting ':' delimiter", self.document, self.position));
        }
        self.skip_space();
        Ok(self.keys.get_name(key).unwrap_or_else(|| {
            self.keys.append_name(key, key.value());
            key.value()
        }))
    }

    fn object(&mut self, cx: Cx) -> Result<Value> {
        let pairs = (self.scanner.pairs_hook() != NONE).then(List::empty);
        let (_deeper, entries, mut goes_on) = (deeper()?, Dict::empty(), self.enter(b'}'));
        while goes_on {
            let key = self.key(cx)?;
            let value = self.value(cx)?;
            match pairs {
                Some(pairs) => pairs.push(Tuple::pair(key, value).value())?,
                None => entries.insert(cx, key, value)?,
            }
            goes_on = self.has_more(cx, b'}', "Illegal trailing comma before end of object")?;
        }
        match pairs {
            Some(pairs) => call_1(cx, self.scanner.pairs_hook(), pairs.value()),
            None if self.scanner.object_hook() == NONE => Ok(entries.value()),
            None => call_1(cx, self.scanner.object_hook(), entries.value()),
        }
    }
}
