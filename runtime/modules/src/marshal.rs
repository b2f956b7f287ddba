//! `marshal`. Data is in CPython's format. A code object is its file's name and then our own bytecode, which only this version
//! of the compiler reads.

use dashu_int::{IBig, UBig, ops::UnsignedAbs};
use rustc_hash::FxHashMap;
use sidewinder_builtins::{call_named, copy_bytes};
use sidewinder_compiler::CodeUnit;
use sidewinder_core::prelude::*;

const VERSION: i64 = 5;
const MAX_DEPTH: usize = 2000;
/// On a type code: later items may refer to this one by its number.
const REFERRED: u8 = 0x80;
const DIGIT_BITS: usize = 15;
const CONSTANTS: [(u8, Value); 4] = [(b'N', NONE), (b'F', FALSE), (b'T', TRUE), (b'.', ELLIPSIS)];

#[builtin(name = "marshal")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![dumps, dump, loads, load, is_code]);
    module.add(cx, "version", from_i64(VERSION));
}

/// A type code, with a length or a number.
const LARGEST_HEADER: usize = 32;

/// Nothing collects while it runs, so addresses identify objects.
struct Writer {
    bytes: Vec<u8>,
    numbers: Option<FxHashMap<u64, usize>>,
    allows_code: bool,
}

impl Writer {
    fn length(&mut self, length: usize) -> Result<()> {
        let length = i32::try_from(length).map_err(|_| Type::ValueError.error("unmarshallable object"))?;
        self.bytes.extend(length.to_le_bytes());
        Ok(())
    }

    fn run(&mut self, bytes: &[u8]) -> Result<()> {
        self.length(bytes.len()).and_then(|()| try_extend(&mut self.bytes, bytes))
    }

    fn items(&mut self, items: &[Value], depth: usize) -> Result<()> {
        items.iter().try_for_each(|&item| self.value(item, depth + 1))
    }

    fn value(&mut self, value: Value, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Type::ValueError.error("object too deeply nested to marshal"));
        }
        make_room(&mut self.bytes, LARGEST_HEADER)?;
        let (start, mut flag) = (self.bytes.len(), 0);
        if let Some(numbers) = self.numbers.as_mut().filter(|_| value.object().is_some() && Class::of(value).is_none())
        {
            if let Some(&number) = numbers.get(&value.bits()) {
                self.bytes.push(b'r');
                return self.length(number);
            }
            numbers.insert(value.bits(), numbers.len());
            flag = REFERRED;
        }
        self.bytes.push(0);
        self.bytes[start] = self.contents(value, depth)? | flag;
        Ok(())
    }

    /// Returns the type code.
    fn contents(&mut self, value: Value, depth: usize) -> Result<u8> {
        let is = |ty: Type| class_of(value) == ty.class();
        let mut sequence =
            |code, items: Vec<Value>| self.length(items.len()).and(self.items(&items, depth)).and(Ok(code));
        if let Some(tuple) = Tuple::exactly(value) {
            return sequence(b'(', tuple.items().to_vec());
        } else if let Some(list) = List::exactly(value) {
            return sequence(b'[', list.to_vec());
        } else if let Some(set) = Set::of(value)
            .or(FrozenSet::of(value).map(FrozenSet::members))
            .filter(|_| is(Type::Set) || is(Type::FrozenSet))
        {
            return sequence(
                if is(Type::Set) { b'<' } else { b'>' },
                set.entries().map(|(key, _)| key).collect::<Vec<_>>(),
            );
        } else if let Some(&(code, _)) = CONSTANTS.iter().find(|constant| constant.1 == value) {
            return Ok(code);
        } else if value == Type::StopIteration.class().value() {
            return Ok(b'S');
        } else if let Some(number) = as_big(value).filter(|_| is(Type::Int)) {
            return Ok(self.integer(number));
        } else if let Some(real) = value.float() {
            self.bytes.extend(real.to_le_bytes());
            return Ok(b'g');
        } else if let Some(complex) = Complex::exactly(value) {
            self.bytes.extend([complex.real(), complex.imaginary()].into_iter().flat_map(f64::to_le_bytes));
            return Ok(b'y');
        } else if let Some(text) = Str::exactly(value) {
            check_scratch(0, text.size_in_bytes() * 2)?;
            return self.run(&encode(text)).and(Ok(b'u'));
        } else if let Some(dict) = Dict::exactly(value) {
            self.items(&dict.to_vec().into_iter().flat_map(<[Value; 2]>::from).collect::<Vec<_>>(), depth)?;
            self.bytes.push(b'0');
            return Ok(b'{');
        } else if let Some(slice) = Slice::of(value) {
            return self.items(&[slice.start(), slice.stop(), slice.step()], depth).and(Ok(b':'));
        } else if let Some(code) = Code::of(value) {
            if !self.allows_code {
                return Err(Type::ValueError.error("marshalling code objects is disallowed"));
            }
            let unit = code.unit().get().clone();
            return self.run(unit.filename.as_bytes()).and(self.run(&unit.to_bytes())).and(Ok(b'c'));
        }
        self.run(&copy_bytes(value).map_err(|_| Type::ValueError.error("unmarshallable object"))?).and(Ok(b's'))
    }

    fn integer(&mut self, number: IBig) -> u8 {
        if let Ok(small) = i32::try_from(&number) {
            self.bytes.extend(small.to_le_bytes());
            return b'i';
        }
        let digits = (&number).unsigned_abs().to_chunks(DIGIT_BITS);
        self.bytes.extend((digits.len() as i32 * if number < IBig::ZERO { -1 } else { 1 }).to_le_bytes());
        self.bytes.extend(digits.iter().flat_map(|digit| u16::try_from(digit).unwrap_or(0).to_le_bytes()));
        b'l'
    }
}

/// UTF-8, which here may have surrogates.
fn encode(text: Str) -> Vec<u8> {
    let encode_one = |code: u32| match char::from_u32(code) {
        Some(letter) => letter.to_string().into_bytes(),
        None => vec![0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8],
    };
    text.codes().flat_map(encode_one).collect()
}

#[builtin]
fn dumps(value: Value, version: Option<i64>, #[keyword] allow_code: Option<bool>) -> Result<Bytes> {
    let numbers = (version.unwrap_or(VERSION) >= 3).then(FxHashMap::default);
    let mut writer = Writer { bytes: Vec::new(), numbers, allows_code: allow_code.unwrap_or(true) };
    writer.value(value, 0)?;
    Bytes::try_new(&writer.bytes).ok_or_else(memory_error)
}

#[builtin]
fn dump(cx: Cx, value: Value, file: Value, version: Option<i64>, #[keyword] allow_code: Option<bool>) -> Result<Value> {
    call_named(cx, file, "write", vec![dumps(value, version, allow_code)?.value()])
}

#[object]
struct Reader {
    /// The bytes to read, or else the file.
    #[immutable]
    source: Value,
    position: usize,
    /// What can be referred to. One that is still being read is null, unless it is mutable.
    #[immutable]
    numbered: List,
    #[immutable]
    allows_code: bool,
}

fn damaged(what: &str) -> Exception {
    Type::ValueError.error(format!("bad marshal data ({what})"))
}

#[collects]
impl Reader {
    fn take(self, cx: Cx, count: usize) -> Result<Vec<u8>> {
        let start = self.position();
        self.set_position(start + count);
        let taken = match Bytes::of(self.source()) {
            Some(all) => all.bytes().get(start..start + count).map(<[u8]>::to_vec),
            None => Some(copy_bytes(call_named(cx, self.source(), "read", vec![from_length(count)])?)?),
        };
        taken.filter(|taken| taken.len() == count).ok_or_else(|| Type::EOFError.error("marshal data too short"))
    }

    fn word(self, cx: Cx) -> Result<i32> {
        Ok(i32::from_le_bytes(self.take(cx, 4)?.try_into().expect("it took four")))
    }

    fn real(self, cx: Cx) -> Result<f64> {
        Ok(f64::from_le_bytes(self.take(cx, 8)?.try_into().expect("it took eight")))
    }

    /// As versions 0 and 1 write it.
    fn real_in_text(self, cx: Cx) -> Result<f64> {
        let text = self.run(cx, true)?;
        String::from_utf8_lossy(&text).parse().map_err(|_| damaged("invalid float"))
    }

    fn length(self, cx: Cx, is_short: bool) -> Result<usize> {
        if is_short {
            Ok(self.take(cx, 1)?[0].into())
        } else {
            usize::try_from(self.word(cx)?).map_err(|_| damaged("size out of range"))
        }
    }

    fn run(self, cx: Cx, is_short: bool) -> Result<Vec<u8>> {
        let length = self.length(cx, is_short)?;
        self.take(cx, length)
    }

    fn item(self, cx: Cx, depth: usize) -> Result<Value> {
        self.item_or_end(cx, depth)?.ok_or_else(|| Type::TypeError.error("NULL object in marshal data for object"))
    }

    fn item_or_end(self, cx: Cx, depth: usize) -> Result<Option<Value>> {
        if depth > MAX_DEPTH {
            return Err(Type::ValueError.error("recursion limit exceeded"));
        }
        let byte = self.take(cx, 1).map_err(|error| {
            if error.is(Type::EOFError) { Type::EOFError.error("EOF read where object expected") } else { error }
        })?[0];
        let (code, number) = (byte & !REFERRED, self.numbered().length());
        let mutable = match code {
            b'0' => return Ok(None),
            b'[' => List::empty().value(),
            b'{' => Dict::empty().value(),
            _ => Value::NULL,
        };
        if byte & REFERRED != 0 {
            self.numbered().push(mutable)?;
        }
        let value = self.contents(cx, code, mutable, depth + 1)?;
        if byte & REFERRED != 0 {
            self.numbered().set(number, value);
        }
        Ok(Some(value))
    }

    fn items(self, cx: Cx, list: List, is_short: bool, depth: usize) -> Result<List> {
        for _ in 0..self.length(cx, is_short)? {
            list.push(self.item(cx, depth)?)?;
        }
        Ok(list)
    }

    fn contents(self, cx: Cx, code: u8, mutable: Value, depth: usize) -> Result<Value> {
        if let Some(list) = List::of(mutable) {
            return self.items(cx, list, false, depth).map(List::value);
        } else if let Some(dict) = Dict::of(mutable) {
            while let Some(key) = self.item_or_end(cx, depth)? {
                dict.insert(cx, key, self.item(cx, depth)?)?;
            }
            return Ok(mutable);
        }
        Ok(match code {
            b'S' => Type::StopIteration.class().value(),
            b'i' => Value::from_i32(self.word(cx)?),
            b'I' => from_i64(i64::from_le_bytes(self.take(cx, 8)?.try_into().expect("it took eight"))),
            b'f' => Value::from_f64(self.real_in_text(cx)?),
            b'x' => Complex::new(self.real_in_text(cx)?, self.real_in_text(cx)?).value(),
            b'l' => {
                let count = self.word(cx)?;
                let bytes = self.take(cx, count.unsigned_abs() as usize * 2)?;
                let digits: Vec<_> =
                    bytes.as_chunks().0.iter().map(|&pair| UBig::from(u16::from_le_bytes(pair))).collect();
                from_big(&(IBig::from(UBig::from_chunks(digits.iter(), DIGIT_BITS)) * count.signum()))?
            }
            b'g' => Value::from_f64(self.real(cx)?),
            b'y' => Complex::new(self.real(cx)?, self.real(cx)?).value(),
            b's' => Bytes::new(&self.run(cx, false)?).value(),
            b'a' | b'A' | b'z' | b'Z' => Str::from_units(&self.run(cx, matches!(code, b'z' | b'Z'))?).value(),
            b'u' | b't' => {
                let bytes = Bytes::new(&self.run(cx, false)?).value();
                call_named(
                    cx,
                    bytes,
                    "decode",
                    ["utf-8", "surrogatepass"].map(|text| Str::interned(text).value()).into(),
                )?
            }
            b'(' | b')' => self.items(cx, List::empty(), code == b')', depth)?.to_tuple()?.value(),
            b'<' | b'>' => {
                let items = self.items(cx, List::empty(), false, depth)?;
                call_1(cx, if code == b'<' { Type::Set } else { Type::FrozenSet }.class().value(), items.value())?
            }
            b':' => Slice::new(self.item(cx, depth)?, self.item(cx, depth)?, self.item(cx, depth)?).value(),
            b'c' if !self.allows_code() => {
                return Err(Type::ValueError.error("unmarshalling code objects is disallowed"));
            }
            b'c' => {
                let (filename, bytes) = (self.run(cx, false)?, self.run(cx, false)?);
                let unit = CodeUnit::from_bytes(bytes.into(), &String::from_utf8_lossy(&filename));
                Code::link(&unit.ok_or_else(|| damaged("code that is damaged, or of another version"))?, Dict::empty())
                    .value()
            }
            b'r' => {
                let number = Some(self.word(cx)? as usize).filter(|&number| number < self.numbered().length());
                number
                    .and_then(|number| non_null(self.numbered().get(number)))
                    .ok_or_else(|| damaged("invalid reference"))?
            }
            _ => CONSTANTS.iter().find(|constant| constant.0 == code).ok_or_else(|| damaged("unknown type code"))?.1,
        })
    }
}

#[builtin]
fn loads(cx: Cx, bytes: Value, #[keyword] allow_code: Option<bool>) -> Result<Value> {
    load(cx, Bytes::new(&copy_bytes(bytes)?).value(), allow_code)
}

#[builtin]
fn load(cx: Cx, file: Value, #[keyword] allow_code: Option<bool>) -> Result<Value> {
    Reader::new(file, 0, List::empty(), allow_code.unwrap_or(true)).item(cx, 0)
}

/// Whether `loads` would make a code object of these bytes.
#[builtin(name = "_is_code")]
fn is_code(bytes: Value) -> Result<bool> {
    fn split_run(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (&length, rest) = bytes.split_first_chunk()?;
        rest.split_at_checked(u32::from_le_bytes(length) as usize)
    }
    let bytes = copy_bytes(bytes)?;
    let contents = bytes.split_first().filter(|(code, _)| *code & !REFERRED == b'c');
    Ok(contents
        .and_then(|(_, contents)| split_run(split_run(contents)?.1))
        .is_some_and(|(unit, _)| CodeUnit::is_intact(unit)))
}
