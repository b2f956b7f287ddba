//! Running a codec, and asking the error handler about each fault. Invariant: one conversion makes at most one exception,
//! which is updated for each fault, so many faults cost no more than their number.

use super::registry::lookup_error;
use crate::classes::exception_fields::field;
use crate::classes::unicode_errors::{place, unicode_error};
use sidewinder_core::prelude::*;

/// A part of the input that cannot be converted.
#[derive(Clone, Copy)]
pub struct Fault {
    pub start: usize,
    pub end: usize,
    pub reason: &'static str,
}

/// Where a decoder stopped for lack of input, or its first fault.
pub type Scanned = std::result::Result<usize, Fault>;

/// Decodes the input from a position on, given whether more will follow.
type Scanner = Box<dyn FnMut(&[u8], usize, bool, &mut Vec<u32>) -> Scanned + Send>;

#[derive(Root)]
pub struct Decoding {
    name: &'static str,
    errors: Option<Str>,
    exception: Option<Exception>,
    /// A handler may replace it.
    pub input: Bytes,
    pub output: Vec<u32>,
}

#[collects]
impl Decoding {
    pub fn new(name: &'static str, input: Bytes, errors: Option<Str>) -> Result<Decoding> {
        check_scratch(input.len(), input.len() * size_of::<u32>())?;
        Ok(Decoding { name, errors, exception: None, input, output: Vec::with_capacity(input.len()) })
    }

    /// Also returns how many bytes it has used.
    pub fn run(mut self, cx: Cx, mut position: usize, is_final: bool, mut scan: Scanner) -> Result<(Str, usize)> {
        let size = self.input.len();
        loop {
            match scan(self.input.bytes(), position, is_final, &mut self.output) {
                Ok(end) => return Ok((Str::from_units(&self.output), if is_final { size } else { end })),
                Err(fault) => position = self.recover(cx, fault)?,
            }
        }
    }

    /// Appends the replacement, and returns where to go on.
    pub fn recover(&mut self, cx: Cx, fault: Fault) -> Result<usize> {
        match self.errors {
            Some(name) if name.is("ignore") => {}
            Some(name) if name.is("replace") => self.output.push(char::REPLACEMENT_CHARACTER.into()),
            _ => return self.ask_handler(cx, fault),
        }
        Ok(fault.end)
    }

    fn ask_handler(&mut self, cx: Cx, fault: Fault) -> Result<usize> {
        let handler = lookup_error(self.errors.unwrap_or_else(|| Str::interned("strict")))?;
        let exception = match self.exception {
            Some(known) => place(cx, known, fault),
            None => unicode_error(Type::UnicodeDecodeError, self.name, self.input.value(), fault),
        };
        self.exception = Some(exception);
        let (replacement, position) =
            ask(cx, handler, exception, "decoding error handler must return (str, int) tuple")?;
        let complaint = || Type::TypeError.error("decoding error handler must return (str, int) tuple");
        self.output.extend(Str::of(replacement).ok_or_else(complaint)?.codes());
        let input = Bytes::of(field(exception, "object"));
        self.input = input.ok_or_else(|| Type::TypeError.error("UnicodeError 'object' attribute must be a bytes"))?;
        resume_at(position, self.input.len())
    }
}

#[collects]
fn ask(cx: Cx, handler: Value, exception: Exception, complaint: &'static str) -> Result<(Value, i64)> {
    let answer = Tuple::of(call_1(cx, handler, exception.value())?).filter(|answer| answer.len() == 2);
    let answer = answer.ok_or_else(|| Type::TypeError.error(complaint))?;
    Ok((answer.get(0), to_index(cx, answer.get(1))?))
}

fn resume_at(position: i64, length: usize) -> Result<usize> {
    let position = if position < 0 { position + length as i64 } else { position };
    let complaint = || Type::IndexError.error(format!("position {position} from error handler out of bounds"));
    usize::try_from(position).ok().filter(|&position| position <= length).ok_or_else(complaint)
}

#[derive(Root)]
pub struct Encoding {
    name: &'static str,
    errors: Option<Str>,
    exception: Option<Exception>,
    pub input: Str,
    pub output: Vec<u8>,
}

#[collects]
impl Encoding {
    pub fn new(name: &'static str, input: Str, errors: Option<Str>) -> Encoding {
        Encoding { name, errors, exception: None, input, output: Vec::with_capacity(input.length()) }
    }

    pub fn describe(&self, fault: Fault) -> Exception {
        unicode_error(Type::UnicodeEncodeError, self.name, self.input.value(), fault)
    }

    /// Returns the replacement, which is a `str` or `bytes`, and where to go on.
    pub fn recover(&mut self, cx: Cx, fault: Fault) -> Result<(Value, usize)> {
        const COMPLAINT: &str = "encoding error handler must return (str/bytes, int) tuple";
        let handler = lookup_error(self.errors.unwrap_or_else(|| Str::interned("strict")))?;
        let exception = match self.exception {
            Some(known) => place(cx, known, fault),
            None => self.describe(fault),
        };
        self.exception = Some(exception);
        let (replacement, position) = ask(cx, handler, exception, COMPLAINT)?;
        if Str::of(replacement).is_none() && Bytes::of(replacement).is_none() {
            return Err(Type::TypeError.error(COMPLAINT));
        }
        Ok((replacement, resume_at(position, self.input.length())?))
    }

    pub fn finish(self) -> Result<Bytes> {
        Bytes::try_new(&self.output).ok_or_else(memory_error)
    }
}

/// An encoding that has no state.
#[derive(Clone, Copy)]
pub struct Repertoire {
    pub name: &'static str,
    pub reason: &'static str,
    /// Appends a character, if it has that.
    pub put: fn(u32, &mut Vec<u8>) -> bool,
    /// The bytes in its smallest character.
    pub unit: usize,
    pub widest_replacement: u32,
}

#[collects]
impl Repertoire {
    /// Encodings of single bytes report a whole run at once.
    pub(super) fn fault(self, text: Str, start: usize) -> Fault {
        let lacks = |&index: &usize| self.unit == 1 && !(self.put)(text.code_at(index), &mut Vec::new());
        Fault { start, end: start + 1 + (start + 1..text.length()).take_while(lacks).count(), reason: self.reason }
    }

    pub fn encode(self, cx: Cx, mut job: Encoding) -> Result<Bytes> {
        let (mut position, keeps_bytes) =
            (0, self.unit == 1 && job.errors.is_some_and(|name| name.is("surrogateescape")));
        while position < job.input.length() {
            make_room(&mut job.output, size_of::<u32>())?;
            let code = job.input.code_at(position);
            let is_byte = keeps_bytes && (0xdc80..=0xdcff).contains(&code);
            job.output.extend(is_byte.then_some(code as u8));
            if is_byte || (self.put)(code, &mut job.output) {
                position += 1;
                continue;
            }
            let fault = self.fault(job.input, position);
            let (replacement, next) = job.recover(cx, fault)?;
            if !self.put_replacement(replacement, &mut job.output) {
                return Err(job.describe(fault));
            }
            position = next;
        }
        job.finish()
    }

    fn put_replacement(self, replacement: Value, output: &mut Vec<u8>) -> bool {
        if let Some(bytes) = Bytes::of(replacement) {
            output.extend_from_slice(bytes.bytes());
            return bytes.len().is_multiple_of(self.unit);
        }
        Str::of(replacement)
            .is_some_and(|text| text.codes().all(|code| code <= self.widest_replacement && (self.put)(code, output)))
    }
}
