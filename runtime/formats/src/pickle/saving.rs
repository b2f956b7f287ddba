//! Saving the builtin types. Invariant: a container is in the memo before its items are saved if it can be filled in later,
//! and otherwise the memo is asked again afterwards, since an item may have led back to it.

use super::PICKLING_ERROR;
use super::opcodes::*;
use super::output::{FRAME_TARGET, Output};
use super::pickler::Pickler;
use crate::{noted, to_bytes};
use dashu_int::IBig;
use sidewinder_builtins::system::import_name;
use sidewinder_builtins::{Buffer, ViewHolder, digit_limit};
use sidewinder_core::prelude::*;

/// How many items one instruction adds to a container, which bounds the reader's stack.
const BATCH_SIZE: usize = 1000;

#[derive(Root)]
pub(super) struct Saver {
    pub pickler: Pickler,
    pub protocol: u8,
    pub output: Output,
    persistent_id: Option<Value>,
    pub reducer: Option<Value>,
    pub dispatch_table: Option<Value>,
}

/// How a container is filled: the instructions for one item and for several, and the values in an item.
#[derive(Clone, Copy)]
pub(super) struct Filling(Option<u8>, u8, usize);

pub(super) const APPENDING: Filling = Filling(Some(APPEND), APPENDS, 1);
pub(super) const ASSIGNING: Filling = Filling(Some(SETITEM), SETITEMS, 2);
const ADDING: Filling = Filling(None, ADDITEMS, 1);

fn memo_key(object: Value) -> Option<Value> {
    Some(from_i64(object.object()?.identity() as i64))
}

/// A surrogate is encoded as any other code point is.
fn utf8(text: Str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.length());
    match text.units() {
        Units::Narrow(narrow) if narrow.is_ascii() => bytes.extend_from_slice(narrow),
        _ => text.codes().for_each(|code| match char::from_u32(code) {
            Some(character) => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None => bytes.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
        }),
    }
    bytes
}

/// As `raw-unicode-escape` has it, and with nothing that could end the line or the file.
fn escaped(text: Str) -> Vec<u8> {
    let escape = |code: u32| match code {
        0x1_0000.. => format!("\\U{code:08x}").into_bytes(),
        0x100.. | 0x00 | 0x0a | 0x0d | 0x1a | 0x5c => format!("\\u{code:04x}").into_bytes(),
        _ => vec![code as u8],
    };
    text.codes().flat_map(escape).collect()
}

/// The fewest bytes that hold it in two's complement.
fn twos_complement(number: &IBig) -> Vec<u8> {
    let is_negative = *number < IBig::ZERO;
    let mut bytes = (if is_negative { !number } else { number.clone() }).into_parts().1.to_le_bytes().into_vec();
    bytes.extend(bytes.last().is_none_or(|&top| top >= 0x80).then_some(0));
    bytes.into_iter().map(|byte| if is_negative { !byte } else { byte }).collect()
}

#[collects]
impl Saver {
    pub fn new(
        pickler: Pickler,
        persistent_id: Option<Value>,
        reducer: Option<Value>,
        dispatch_table: Option<Value>,
    ) -> Saver {
        Saver {
            pickler,
            protocol: pickler.protocol(),
            output: Output::default(),
            persistent_id,
            reducer,
            dispatch_table,
        }
    }

    pub fn run(&mut self, cx: Cx, object: Value) -> Result<()> {
        if self.protocol >= 2 {
            self.output.write(&[PROTO, self.protocol]);
        }
        self.output.has_frames = self.protocol >= 4;
        self.save(cx, object)?;
        self.output.write(&[STOP]);
        self.output.end_frame();
        Ok(())
    }

    /// Ends the frame, and hands all so far to the file if there is one.
    pub fn flush(&mut self, cx: Cx) -> Result<()> {
        self.output.end_frame();
        check_size(self.output.bytes.len())?;
        let Some(write) = non_null(self.pickler.write()) else { return Ok(()) };
        let written = to_bytes(&std::mem::take(&mut self.output.bytes))?;
        call_1(cx, write, written.value()).map(drop)
    }

    fn indexed(&mut self, [text, short, long]: [u8; 3], index: i64) {
        match index {
            _ if self.protocol == 0 => self.output.line(text, index.to_string().as_bytes()),
            ..256 => self.output.numbered(short, index as u64, 1),
            _ => self.output.numbered(long, index as u64, 4),
        }
    }

    pub fn index_of(&self, object: Value) -> Option<i64> {
        Tuple::of(self.pickler.memo().try_get(memo_key(object)?))?.items().first()?.int()
    }

    pub fn recall(&mut self, index: i64) {
        self.indexed([GET, BINGET, LONG_BINGET], index);
    }

    pub fn memoize(&mut self, cx: Cx, object: Value) -> Result<()> {
        let Some(key) = memo_key(object).filter(|_| !self.pickler.is_fast()) else { return Ok(()) };
        let index = self.pickler.memo().length();
        if self.protocol >= 4 {
            self.output.write(&[MEMOIZE])
        } else {
            self.indexed([PUT, BINPUT, LONG_BINPUT], index as i64)
        }
        self.pickler.memo().insert(cx, key, Tuple::pair(from_length(index), object).value())
    }

    pub fn save(&mut self, cx: Cx, object: Value) -> Result<()> {
        if self.output.is_frame_full() {
            self.flush(cx)?;
        }
        let name = if let Some(hook) = self.persistent_id { call_1(cx, hook, object)? } else { NONE };
        if name == NONE {
            return self.save_itself(cx, object);
        } else if self.protocol > 0 {
            return self.save_itself(cx, name).map(|()| self.output.write(&[BINPERSID]));
        }
        let line = utf8(to_str(cx, name)?);
        if !line.is_ascii() {
            return Err(PICKLING_ERROR.error("persistent IDs in protocol 0 must be ASCII strings"));
        }
        self.output.line(PERSID, &line);
        Ok(())
    }

    /// Saves what the memo never holds, and says whether it is that.
    fn atom(&mut self, object: Value) -> Result<bool> {
        let (output, protocol) = (&mut self.output, self.protocol);
        match (object, object.int(), object.float()) {
            (NONE, ..) => output.write(&[PUSH_NONE]),
            (TRUE | FALSE, ..) if protocol >= 2 => output.write(&[if object == TRUE { NEWTRUE } else { NEWFALSE }]),
            (TRUE | FALSE, ..) => output.line(INT, if object == TRUE { b"01" } else { b"00" }),
            (_, Some(n), _) if i32::try_from(n).is_ok() => match n {
                _ if protocol == 0 => output.line(INT, n.to_string().as_bytes()),
                0..0x100 => output.numbered(BININT1, n as u64, 1),
                0x100..0x1_0000 => output.numbered(BININT2, n as u64, 2),
                _ => output.numbered(BININT, n as u64, 4),
            },
            (.., Some(x)) if protocol == 0 => output.line(FLOAT, sidewinder_text::float::repr(x).as_bytes()),
            (.., Some(x)) => output.numbered(BINFLOAT, x.to_bits().swap_bytes(), 8),
            (_, None, _) if BigInt::exactly(object).is_none() => return Ok(false),
            _ => {
                let number = as_big(object).expect("it is an int");
                if protocol < 2 {
                    output.line(LONG, (sidewinder_text::int::repr(&number, digit_limit())? + "L").as_bytes());
                } else {
                    let bytes = twos_complement(&number);
                    let (opcode, size) = if bytes.len() < 256 { (LONG1, 1) } else { (LONG4, 4) };
                    output.numbered(opcode, bytes.len() as u64, size);
                    output.write(&bytes);
                }
            }
        }
        Ok(true)
    }

    fn save_itself(&mut self, cx: Cx, object: Value) -> Result<()> {
        if self.atom(object)? {
            return Ok(());
        } else if let Some(index) = self.index_of(Str::exactly(object).map_or(object, Str::value)) {
            self.recall(index);
            return Ok(());
        } else if let Some(text) = Str::exactly(object) {
            return self.text(cx, text);
        }
        let (_deeper, class) = (deeper()?, class_of(object));
        if let Some(tuple) = Tuple::exactly(object) {
            self.tuple(cx, tuple)
        } else if let Some(list) = List::exactly(object) {
            self.output.write(if self.protocol == 0 { &[MARK, LIST] } else { &[EMPTY_LIST] });
            self.memoize(cx, object)?;
            self.fill(cx, object, list.to_vec(), APPENDING)
        } else if let Some(dict) = Dict::exactly(object) {
            self.output.write(if self.protocol == 0 { &[MARK, DICT] } else { &[EMPTY_DICT] });
            self.memoize(cx, object)?;
            let length = dict.length();
            self.fill(cx, object, dict.to_vec().into_iter().flat_map(<[Value; 2]>::from).collect(), ASSIGNING)?;
            if dict.length() == length {
                Ok(())
            } else {
                Err(Type::RuntimeError.error("dictionary changed size during iteration"))
            }
        } else if class == Type::Set.class() || class == Type::FrozenSet.class() {
            self.set(cx, object)
        } else if let Some(contents) = Buffer::of_binary(object).filter(|_| class.is_builtin()) {
            self.binary(cx, object, contents.to_vec(), Bytes::of(object).is_none())
        } else if let Some(holder) = ViewHolder::of(object) {
            self.buffer(cx, holder)
        } else {
            self.save_by_reduction(cx, object)
        }
    }

    /// Bytes after their count. `opcodes` are for a count of one byte, four and eight, where the protocol has them.
    fn counted(&mut self, cx: Cx, opcodes: [Option<u8>; 3], payload: Vec<u8>) -> Result<()> {
        let length = payload.len() as u64;
        let fitting = opcodes
            .into_iter()
            .zip([1, 4, 8])
            .find_map(|(opcode, size)| (length <= u64::MAX >> (64 - 8 * size)).then_some((opcode?, size)));
        let complaint = || {
            Type::OverflowError.error("serializing an object larger than 4 GiB requires pickle protocol 4 or higher")
        };
        let (opcode, size) = fitting.ok_or_else(complaint)?;
        if payload.len() < FRAME_TARGET {
            self.output.numbered(opcode, length, size);
            self.output.write(&payload);
            return Ok(());
        }
        self.output.end_frame();
        self.output.bytes.extend([&[opcode], &length.to_le_bytes()[..size]].concat());
        self.flush(cx)?;
        // With room for what follows, or that would double the buffer.
        make_room(&mut self.output.bytes, payload.len() + FRAME_TARGET)?;
        self.output.bytes.extend(payload);
        self.flush(cx)
    }

    fn text(&mut self, cx: Cx, text: Str) -> Result<()> {
        check_scratch(0, text.size_in_bytes() * 2)?;
        let since_4 = |opcode| (self.protocol >= 4).then_some(opcode);
        let opcodes = [since_4(SHORT_BINUNICODE), Some(BINUNICODE), since_4(BINUNICODE8)];
        if self.protocol == 0 {
            self.output.line(UNICODE, &escaped(text))
        } else {
            self.counted(cx, opcodes, utf8(text))?
        }
        self.memoize(cx, text.value())
    }

    fn binary(&mut self, cx: Cx, object: Value, contents: Vec<u8>, is_mutable: bool) -> Result<()> {
        if self.protocol >= if is_mutable { 5 } else { 3 } {
            let fixed = [Some(SHORT_BINBYTES), Some(BINBYTES), (self.protocol >= 4).then_some(BINBYTES8)];
            self.counted(cx, if is_mutable { [None, None, Some(BYTEARRAY8)] } else { fixed }, contents)?;
            return self.memoize(cx, object);
        }
        let (maker, arguments): (Value, Vec<Value>) = if contents.is_empty() {
            (class_of(object).value(), Vec::new())
        } else if is_mutable {
            (class_of(object).value(), vec![to_bytes(&contents)?.value()])
        } else {
            (
                import_name(cx, "_codecs", "encode")?,
                vec![Str::from_units(&contents).value(), Str::interned("latin1").value()],
            )
        };
        self.save_call(cx, maker, Tuple::new(&arguments), Some(object))
    }

    fn buffer(&mut self, cx: Cx, holder: ViewHolder) -> Result<()> {
        if self.protocol < 5 {
            return Err(PICKLING_ERROR.error("PickleBuffer can only be pickled with protocol >= 5"));
        } else if get_attribute(cx, holder.view(), Str::interned("contiguous"))? != TRUE {
            return Err(
                PICKLING_ERROR.error("PickleBuffer can not be pickled when pointing to a non-contiguous buffer")
            );
        }
        let is_readonly = get_attribute(cx, holder.view(), Str::interned("readonly"))? == TRUE;
        if let Some(callback) = non_null(self.pickler.buffer_callback())
            && !is_true(cx, call_1(cx, callback, holder.value())?)?
        {
            self.output.write(&[NEXT_BUFFER, READONLY_BUFFER][..1 + usize::from(is_readonly)]);
            return Ok(());
        }
        let contents = Buffer::of(cx, holder.view())?.to_vec();
        self.binary(cx, holder.value(), contents, !is_readonly)
    }

    /// `first` is the number of the first item, and `width` the values in each.
    fn save_each(&mut self, cx: Cx, container: Value, values: Vec<Value>, first: usize, width: usize) -> Result<()> {
        for index in 0..values.len() {
            let Err(error) = self.save(cx, values[index]) else { continue };
            let place = match width {
                2 if index % 2 == 0 => return Err(error),
                2 => repr_of(cx, values[index - 1]),
                _ => (first + index).to_string(),
            };
            return Err(noted(cx, error, container, format!("item {place}")));
        }
        Ok(())
    }

    pub fn fill(&mut self, cx: Cx, container: Value, values: Vec<Value>, filling: Filling) -> Result<()> {
        let Filling(for_one, for_several, width) = filling;
        let single = for_one.filter(|_| self.protocol == 0 || values.len() == width);
        let step = if single.is_some() { width } else { BATCH_SIZE * width };
        for start in (0..values.len()).step_by(step) {
            self.output.write(&[MARK][..usize::from(single.is_none())]);
            self.save_each(cx, container, values[start..values.len().min(start + step)].to_vec(), start, width)?;
            self.output.write(&[single.unwrap_or(for_several)]);
        }
        Ok(())
    }

    /// For what cannot be filled in later. `opcode` builds it from the items, which follow a mark if it `is_marked`.
    fn immutable(&mut self, cx: Cx, object: Value, items: Vec<Value>, opcode: u8, is_marked: bool) -> Result<()> {
        let count = items.len();
        self.output.write(&[MARK][..usize::from(is_marked)]);
        self.save_each(cx, object, items, 0, 1)?;
        let Some(index) = self.index_of(object) else {
            self.output.write(&[opcode]);
            return self.memoize(cx, object);
        };
        self.output.write(&if is_marked && self.protocol > 0 {
            vec![POP_MARK]
        } else {
            vec![POP; count + usize::from(is_marked)]
        });
        self.recall(index);
        Ok(())
    }

    fn tuple(&mut self, cx: Cx, tuple: Tuple) -> Result<()> {
        let items: Vec<Value> = tuple.items().to_vec();
        match items.len() {
            0 => self.output.write(if self.protocol == 0 { &[MARK, TUPLE] } else { &[EMPTY_TUPLE] }),
            count @ ..=3 if self.protocol >= 2 => {
                self.immutable(cx, tuple.value(), items, TUPLE1 + count as u8 - 1, false)?
            }
            _ => self.immutable(cx, tuple.value(), items, TUPLE, true)?,
        }
        Ok(())
    }

    fn set(&mut self, cx: Cx, object: Value) -> Result<()> {
        let members = List::collect(cx, object)?;
        if self.protocol < 4 {
            return self.save_call(cx, class_of(object).value(), Tuple::new(&[members.value()]), Some(object));
        } else if Set::of(object).is_none() {
            return self.immutable(cx, object, members.to_vec(), FROZENSET, true);
        }
        self.output.write(&[EMPTY_SET]);
        self.memoize(cx, object)?;
        self.fill(cx, object, members.to_vec(), ADDING)
    }
}

#[collects]
pub(super) fn repr_of(cx: Cx, value: Value) -> String {
    to_repr(cx, value).map_or_else(|_| format!("<{} object>", type_name(value)), |text| text.to_string())
}
