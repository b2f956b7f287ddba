//! The stack machine that reads a pickle. Invariant: an instruction sees nothing below the latest mark.

use super::building::{add_items, assign_items, make_instance, make_new, restore};
use super::input::{Input, truncated};
use super::opcodes::*;
use super::unpickler::Unpickler;
use super::{HIGHEST_PROTOCOL, UNPICKLING_ERROR, builtin_named};
use crate::to_bytes;
use dashu_int::{IBig, UBig};
use sidewinder_builtins::system::import_name;
use sidewinder_builtins::{call_named, digit_limit, view_of};
use sidewinder_core::prelude::*;

#[derive(Root)]
pub(super) struct Loader {
    unpickler: Unpickler,
    input: Input,
    /// On the heap, so that a minor collection does not scan all of a long one.
    stack: List,
    /// The length of the stack at each mark.
    marks: Vec<usize>,
}

fn refuse<T>(reason: impl AsRef<str>) -> Result<T> {
    Err(UNPICKLING_ERROR.error(reason))
}

fn codes_of(line: &[u8]) -> Vec<u32> {
    line.iter().map(|&byte| byte.into()).collect()
}

fn decimal(line: &[u8]) -> Result<Value> {
    if line.is_empty() {
        Err(truncated())
    } else {
        from_big(&sidewinder_text::parse::int(&codes_of(line), 10, digit_limit())?)
    }
}

#[collects]
fn decode(cx: Cx, bytes: Bytes, encoding: &'static str, errors: &'static str) -> Result<Value> {
    call_named(cx, bytes.value(), "decode", vec![Str::from_text(encoding).value(), Str::from_text(errors).value()])
}

#[collects]
impl Loader {
    pub fn new(unpickler: Unpickler, input: Input) -> Loader {
        unpickler.set_protocol(0);
        Loader { unpickler, input, stack: List::empty(), marks: Vec::new() }
    }

    fn fence(&self) -> usize {
        self.marks.last().copied().unwrap_or(0)
    }

    /// Where the top `count` values start.
    fn below(&self, count: usize) -> Result<usize> {
        match self.stack.length().checked_sub(count).filter(|&start| start >= self.fence()) {
            Some(start) => Ok(start),
            None => refuse(if self.marks.is_empty() { "unpickling stack underflow" } else { "unexpected MARK found" }),
        }
    }

    fn top(&self) -> Result<Value> {
        Ok(self.stack.get(self.below(1)?))
    }

    fn take_from(&mut self, start: usize) -> Result<Vec<Value>> {
        let taken: Vec<_> = (start..self.stack.length()).map(|index| self.stack.get(index)).collect();
        self.stack.splice(start, taken.len(), 0).and(Ok(taken))
    }

    fn pop_several(&mut self, count: usize) -> Result<Vec<Value>> {
        self.take_from(self.below(count)?)
    }

    fn pop(&mut self) -> Result<Value> {
        let top = self.top()?;
        self.stack.splice(self.stack.length() - 1, 1, 0).and(Ok(top))
    }

    fn pop_mark(&mut self) -> Result<Vec<Value>> {
        self.marks.pop().map_or_else(|| refuse("could not find MARK"), |start| self.take_from(start))
    }

    pub fn run(&mut self, cx: Cx) -> Result<Value> {
        loop {
            if !self.input.has(cx, 1)? {
                return Err(Type::EOFError.error("Ran out of input"));
            }
            let opcode = self.input.number(cx, 1)? as u8;
            if opcode == STOP {
                return self.pop();
            } else if !self.act(cx, opcode)? {
                let made = self.make(cx, opcode)?;
                self.stack.push(made)?;
            }
        }
    }

    /// Follows an instruction that pushes nothing, and says whether it is one.
    fn act(&mut self, cx: Cx, opcode: u8) -> Result<bool> {
        match opcode {
            MARK => self.marks.push(self.stack.length()),
            POP if self.marks.last() == Some(&self.stack.length()) => drop(self.marks.pop()),
            POP => drop(self.pop()?),
            POP_MARK => drop(self.pop_mark()?),
            PROTO => match self.input.number(cx, 1)? as u8 {
                known @ ..=HIGHEST_PROTOCOL => self.unpickler.set_protocol(known),
                other => return Err(Type::ValueError.error(format!("unsupported pickle protocol: {other}"))),
            },
            FRAME => {
                let size = self.input.count(cx, 8, "FRAME length")?;
                self.input.has(cx, size)?.then_some(()).ok_or_else(truncated)?;
            }
            MEMOIZE | PUT | BINPUT | LONG_BINPUT => {
                let key = if opcode == MEMOIZE {
                    from_length(self.unpickler.memo().length())
                } else {
                    self.memo_key(cx, opcode)?
                };
                if key.int().is_some_and(|index| index < 0) {
                    return Err(Type::ValueError.error("negative PUT argument"));
                }
                self.unpickler.memo().insert(cx, key, self.top()?)?;
            }
            APPEND | APPENDS | ADDITEMS => {
                let items: Vec<Value> = if opcode == APPEND { self.pop_several(1)? } else { self.pop_mark()? };
                add_items(cx, self.top()?, items, opcode == ADDITEMS)?;
            }
            SETITEM | SETITEMS => {
                let items: Vec<Value> = if opcode == SETITEM { self.pop_several(2)? } else { self.pop_mark()? };
                assign_items(cx, self.top()?, items, "SETITEMS")?;
            }
            BUILD => {
                let state = self.pop()?;
                restore(cx, self.top()?, state)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn memo_key(&mut self, cx: Cx, opcode: u8) -> Result<Value> {
        if matches!(opcode, GET | PUT) {
            let line = self.input.line(cx)?;
            return decimal(&line);
        }
        Ok(from_i64(self.input.number(cx, if matches!(opcode, BINGET | BINPUT) { 1 } else { 4 })? as i64))
    }

    /// What any other instruction pushes.
    fn make(&mut self, cx: Cx, opcode: u8) -> Result<Value> {
        Ok(match opcode {
            PUSH_NONE => NONE,
            NEWTRUE | NEWFALSE => from_bool(opcode == NEWTRUE),
            BININT1 | BININT2 => from_i64(self.input.number(cx, if opcode == BININT1 { 1 } else { 2 })? as i64),
            BININT => Value::from_i32(self.input.number(cx, 4)? as i32),
            BINFLOAT => Value::from_f64(f64::from_bits(self.input.number(cx, 8)?.swap_bytes())),
            EMPTY_TUPLE => Tuple::new(&[]).value(),
            EMPTY_LIST => List::empty().value(),
            EMPTY_DICT => Dict::empty().value(),
            EMPTY_SET => Set::empty().value(),
            DUP => self.top()?,
            TUPLE1..=TUPLE3 => Tuple::new(&self.pop_several(usize::from(opcode - TUPLE1) + 1)?).value(),
            TUPLE => Tuple::new(&self.pop_mark()?).value(),
            LIST => List::from_slice(&self.pop_mark()?).value(),
            FROZENSET => {
                let members = Tuple::new(&self.pop_mark()?);
                call_1(cx, Type::FrozenSet.class().value(), members.value())?
            }
            DICT => {
                let (dict, items) = (Dict::empty().value(), self.pop_mark()?);
                assign_items(cx, dict, items, "DICT").and(Ok(dict))?
            }
            GET | BINGET | LONG_BINGET => {
                let key = self.memo_key(cx, opcode)?;
                let Some(found) = self.unpickler.memo().get(cx, key)? else {
                    return refuse(format!("Memo value not found at index {}", as_big(key).unwrap_or_default()));
                };
                found
            }
            SHORT_BINUNICODE | SHORT_BINBYTES | SHORT_BINSTRING | LONG1 => self.counted(cx, opcode, 1)?,
            BINUNICODE | BINBYTES | BINSTRING | LONG4 => self.counted(cx, opcode, 4)?,
            BINUNICODE8 | BINBYTES8 | BYTEARRAY8 => self.counted(cx, opcode, 8)?,
            INT | LONG | FLOAT | STRING | UNICODE | PERSID => self.written(cx, opcode)?,
            _ => self.make_object(cx, opcode)?,
        })
    }

    /// From bytes that follow a count of `size` bytes.
    fn counted(&mut self, cx: Cx, opcode: u8, size: usize) -> Result<Value> {
        let count = self.input.count(cx, size, "a count in the pickle")?;
        if matches!(opcode, LONG4 | BINSTRING) && i32::try_from(count).is_err() {
            return refuse(format!(
                "{} pickle has negative byte count",
                if opcode == LONG4 { "LONG" } else { "BINSTRING" }
            ));
        }
        let span = self.input.take(cx, count)?;
        let (bytes, is_text) =
            (&self.input.data.bytes()[span], matches!(opcode, SHORT_BINUNICODE | BINUNICODE | BINUNICODE8));
        if is_text && let Ok(text) = str::from_utf8(bytes) {
            return Ok(Str::from_text(text).value());
        } else if matches!(opcode, LONG1 | LONG4) {
            let is_negative = bytes.last().is_some_and(|&top| top >= 0x80);
            return from_big(&(IBig::from(UBig::from_le_bytes(bytes)) - (IBig::from(is_negative) << (8 * count))));
        }
        let copy = to_bytes(bytes)?;
        match opcode {
            _ if is_text => decode(cx, copy, "utf-8", "surrogatepass"),
            SHORT_BINSTRING | BINSTRING => self.old_string(cx, copy.value()),
            BYTEARRAY8 => call_1(cx, builtin_named(cx, "bytearray")?, copy.value()),
            _ => Ok(copy.value()),
        }
    }

    fn old_string(&mut self, cx: Cx, bytes: Value) -> Result<Value> {
        let (encoding, errors) = (self.unpickler.encoding(), self.unpickler.errors());
        if encoding.is("bytes") {
            Ok(bytes)
        } else {
            call_named(cx, bytes, "decode", vec![encoding.value(), errors.value()])
        }
    }

    /// From a line of text.
    fn written(&mut self, cx: Cx, opcode: u8) -> Result<Value> {
        let line = self.input.line(cx)?;
        let quoted = match (opcode, &line[..]) {
            (INT, [b'0', flag @ (b'0' | b'1')]) => return Ok(from_bool(*flag == b'1')),
            (LONG, [digits @ .., b'L']) | (INT | LONG, digits) => return decimal(digits),
            (FLOAT, []) => return Err(truncated()),
            (FLOAT, numeral) => return Ok(Value::from_f64(sidewinder_text::parse::float(&codes_of(numeral))?)),
            (PERSID, name) if !name.is_ascii() => return refuse("persistent IDs in protocol 0 must be ASCII strings"),
            (STRING, [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\'']) => to_bytes(inner)?,
            (STRING, _) => return refuse("the STRING opcode argument must be quoted"),
            (_, whole) => to_bytes(whole)?,
        };
        match opcode {
            UNICODE => decode(cx, quoted, "raw-unicode-escape", "strict"),
            PERSID => self.ask(cx, "persistent_load", vec![Str::from_units(quoted.bytes()).value()]),
            _ => {
                let outcome = call_1(cx, import_name(cx, "_codecs", "escape_decode")?, quoted.value())?;
                let unescaped = get_item(cx, outcome, from_length(0))?;
                self.old_string(cx, unescaped)
            }
        }
    }

    fn ask(&mut self, cx: Cx, method: &'static str, arguments: Vec<Value>) -> Result<Value> {
        call_named(cx, self.unpickler.value(), method, arguments)
    }

    /// From two lines.
    fn global(&mut self, cx: Cx, encoding: &'static str) -> Result<Value> {
        let mut names: Vec<Value> = Vec::new();
        for _ in 0..2 {
            let line = Some(self.input.line(cx)?).filter(|line| !line.is_empty()).ok_or_else(truncated)?;
            names.push(decode(cx, to_bytes(&line)?, encoding, "strict")?);
        }
        self.ask(cx, "find_class", names)
    }

    fn extension(&mut self, cx: Cx, size: usize) -> Result<Value> {
        let number = self.input.number(cx, size)? as i32;
        if number <= 0 {
            return refuse("EXT specifies code <= 0");
        }
        let (code, cache) = (Value::from_i32(number), import_name(cx, "copyreg", "_extension_cache")?);
        if contains(cx, cache, code)? {
            return get_item(cx, cache, code);
        }
        let names = Tuple::of(call_named(cx, import_name(cx, "copyreg", "_inverted_registry")?, "get", vec![code])?);
        let names = names.ok_or_else(|| Type::ValueError.error(format!("unregistered extension code {number}")))?;
        let arguments: Vec<Value> = names.items().to_vec();
        let found = self.ask(cx, "find_class", arguments)?;
        set_item(cx, cache, code, found).and(Ok(found))
    }

    fn make_object(&mut self, cx: Cx, opcode: u8) -> Result<Value> {
        match opcode {
            GLOBAL => self.global(cx, "utf-8"),
            STACK_GLOBAL => {
                let names = self.pop_several(2)?;
                if names.iter().all(|&name| Str::exactly(name).is_some()) {
                    self.ask(cx, "find_class", names)
                } else {
                    refuse("STACK_GLOBAL requires str")
                }
            }
            EXT1 | EXT2 | EXT4 => self.extension(cx, 1 << (opcode - EXT1)),
            BINPERSID => {
                let name = self.pop_several(1)?;
                self.ask(cx, "persistent_load", name)
            }
            REDUCE => {
                let parts = self.pop_several(2)?;
                let arguments =
                    Tuple::of(parts[1]).ok_or_else(|| Type::TypeError.error("argument list must be a tuple"))?;
                let all: Vec<Value> = arguments.items().to_vec();
                call_with(cx, parts[0], all, Vec::new())
            }
            NEWOBJ | NEWOBJ_EX => {
                let parts = self.pop_several(if opcode == NEWOBJ { 2 } else { 3 })?;
                make_new(cx, parts, if opcode == NEWOBJ { "NEWOBJ" } else { "NEWOBJ_EX" })
            }
            INST => {
                let arguments = self.pop_mark()?;
                let class = self.global(cx, "ascii")?;
                make_instance(cx, class, arguments)
            }
            OBJ => {
                let mut arguments = self.pop_mark()?;
                if arguments.is_empty() {
                    refuse("unpickling stack underflow")
                } else {
                    make_instance(cx, arguments.remove(0), arguments)
                }
            }
            NEXT_BUFFER => {
                let Some(buffers) = non_null(self.unpickler.buffers()) else {
                    return refuse("pickle stream refers to out-of-band data but no *buffers* argument was given");
                };
                next_item(cx, buffers)?.map_or_else(|| refuse("not enough out-of-band buffers"), Ok)
            }
            READONLY_BUFFER => {
                let object = self.pop()?;
                let view = view_of(cx, object)?;
                let is_readonly = get_attribute(cx, view, Str::interned("readonly"))? == TRUE;
                if is_readonly { Ok(object) } else { call_named(cx, view, "toreadonly", Vec::new()) }
            }
            _ if (0x20..0x7f).contains(&opcode) && !b"'\\".contains(&opcode) => {
                refuse(format!("invalid load key, '{}'.", char::from(opcode)))
            }
            _ => refuse(format!("invalid load key, '\\x{opcode:02x}'.")),
        }
    }
}
