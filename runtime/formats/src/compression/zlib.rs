//! `zlib`.

use super::flate::{self, ERROR, Flate};
use super::streams::{CodecStream, DECOMPRESSING, add_class};
use super::{Outcome, pump, small};
use crate::{low_bits, to_bytes};
use libz_rs_sys as library;
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;

const MAX_WINDOW_BITS: i32 = 15;
const DEFAULT_MEMORY_LEVEL: i32 = 8;
const DEFAULT_OPTIONS: [i32; 5] = [-1, library::Z_DEFLATED, MAX_WINDOW_BITS, DEFAULT_MEMORY_LEVEL, 0];

macro_rules! library_constants {
    ($($NAME:ident)*) => { &[$((stringify!($NAME), library::$NAME as i64)),*] };
}

#[builtin(name = "zlib")]
pub(super) fn initialize(cx: Cx, module: Module) {
    const LIBRARY_CONSTANTS: &[(&str, i64)] = library_constants! {
        Z_NO_COMPRESSION Z_BEST_SPEED Z_BEST_COMPRESSION Z_DEFAULT_COMPRESSION Z_DEFAULT_STRATEGY Z_FILTERED
        Z_HUFFMAN_ONLY Z_RLE Z_FIXED Z_NO_FLUSH Z_PARTIAL_FLUSH Z_SYNC_FLUSH Z_FULL_FLUSH Z_FINISH Z_BLOCK Z_TREES
    };
    const DEFAULTS: &[(&str, i64)] = &[
        ("DEFLATED", library::Z_DEFLATED as i64),
        ("MAX_WBITS", MAX_WINDOW_BITS as i64),
        ("DEF_MEM_LEVEL", DEFAULT_MEMORY_LEVEL as i64),
        ("DEF_BUF_SIZE", super::FIRST_OUTPUT_SIZE as i64),
    ];
    ERROR.define(cx, module, Type::Exception);
    module.add_numbers(cx, LIBRARY_CONSTANTS);
    module.add_numbers(cx, DEFAULTS);
    for name in ["ZLIB_VERSION", "ZLIB_RUNTIME_VERSION"] {
        module.add(cx, name, Str::from(flate::version()).value());
    }
    module.define(cx, definitions![adler32, crate::binascii::crc32, compress, decompress, compressobj, decompressobj]);
    add_class(cx, module, "zlib._ZlibDecompressor", DECOMPRESSING, definitions![new_buffered]);
    let deflater =
        Class::builtin(cx, ClassSpec::of::<Deflater>("zlib.Compress").sealed(), definitions![deflate, flush]);
    deflater.define(cx, definitions![copy_deflater, shallow_deflater, deep_deflater]);
    let inflater =
        Class::builtin(cx, ClassSpec::of::<Inflater>("zlib.Decompress").sealed(), definitions![inflate, finish]);
    inflater
        .define(cx, definitions![copy_inflater, shallow_inflater, deep_inflater, eof, unused_data, unconsumed_tail]);
}

#[builtin]
fn adler32(cx: Cx, data: Buffer, value: Option<Value>) -> Result<i64> {
    let start = low_bits(cx, value, 1)?;
    Ok(flate::adler(start, &data.contents()).into())
}

#[builtin]
fn compress(data: Buffer, #[named] level: Option<i64>, #[named] wbits: Option<i64>) -> Result<Bytes> {
    let mut options = DEFAULT_OPTIONS;
    (options[0], options[2]) = (small(level, options[0])?, small(wbits, options[2])?);
    let mut flate = Flate::deflating(options).ok_or_else(|| ERROR.error("Bad compression level"))?;
    to_bytes(&pump(&mut flate, &data.contents(), usize::MAX, true)?.output)
}

#[builtin]
fn decompress(data: Buffer, #[named] wbits: Option<i64>, #[named] bufsize: Option<i64>) -> Result<Bytes> {
    if bufsize.is_some_and(|size| size < 0) {
        return Err(Type::ValueError.error("bufsize must be non-negative"));
    }
    let complaint = || ERROR.error("Error -2 while preparing to decompress data: inconsistent stream state");
    let mut flate = Flate::inflating(small(wbits, MAX_WINDOW_BITS)?, None).ok_or_else(complaint)?;
    let outcome = pump(&mut flate, &data.contents(), usize::MAX, true)?;
    if outcome.has_ended {
        to_bytes(&outcome.output)
    } else {
        Err(flate.error(library::Z_BUF_ERROR, "while decompressing data"))
    }
}

#[object]
struct Deflater {
    #[immutable]
    flate: Native<RefCell<Flate>>,
}

#[object]
struct Inflater {
    #[immutable]
    flate: Native<RefCell<Flate>>,
    has_ended: bool,
    /// What came after the end.
    unused: Bytes,
    /// What a limit on the output left of the latest input.
    tail: Bytes,
}

sidewinder_core::builtin_handles!(Deflater "zlib.Compress", Inflater "zlib.Decompress");

fn invalid_option() -> Exception {
    Type::ValueError.error("Invalid initialization option")
}

#[builtin]
#[allow(non_snake_case, reason = "it is the keyword's name")]
fn compressobj(
    #[named] level: Option<i64>,
    #[named] method: Option<i64>,
    #[named] wbits: Option<i64>,
    #[named] memLevel: Option<i64>,
    #[named] strategy: Option<i64>,
    #[named] zdict: Option<Buffer>,
) -> Result<Deflater> {
    let mut options = DEFAULT_OPTIONS;
    for (option, given) in options.iter_mut().zip([level, method, wbits, memLevel, strategy]) {
        *option = small(given, *option)?;
    }
    let mut flate = Flate::deflating(options).ok_or_else(invalid_option)?;
    if let Some(dictionary) = zdict {
        flate.set_dictionary(&dictionary.contents()).map_err(|_| Type::ValueError.error("Invalid dictionary"))?;
    }
    Ok(Deflater::new(Native::new(RefCell::new(flate))))
}

fn inflating(window_bits: Option<i64>, dictionary: Option<Buffer>) -> Result<Flate> {
    Flate::inflating(small(window_bits, MAX_WINDOW_BITS)?, dictionary.map(Buffer::to_vec)).ok_or_else(invalid_option)
}

#[builtin]
fn decompressobj(#[named] wbits: Option<i64>, #[named] zdict: Option<Buffer>) -> Result<Inflater> {
    Ok(Inflater::new(Native::new(RefCell::new(inflating(wbits, zdict)?)), false, Bytes::new(&[]), Bytes::new(&[])))
}

#[builtin(static_method, name = "__new__")]
fn new_buffered(_class: Class, #[named] wbits: Option<i64>, #[named] zdict: Option<Buffer>) -> Result<CodecStream> {
    Ok(CodecStream::over("_ZlibDecompressor", inflating(wbits, zdict)?, 0))
}

#[builtin(name = "compress")]
fn deflate(this: Deflater, data: Buffer) -> Result<Bytes> {
    to_bytes(&pump(&mut *this.flate().get().borrow_mut(), &data.contents(), usize::MAX, false)?.output)
}

#[builtin]
fn flush(this: Deflater, mode: Option<i64>) -> Result<Bytes> {
    let (holder, mode) = (this.flate(), small(mode, library::Z_FINISH)?);
    if mode == library::Z_NO_FLUSH {
        return to_bytes(&[]);
    }
    let mut flate = holder.get().borrow_mut();
    flate.flush = mode;
    let outcome = pump(&mut *flate, &[], usize::MAX, true)?;
    if outcome.has_ended {
        flate.close();
    }
    to_bytes(&outcome.output)
}

impl Inflater {
    fn run(self, input: &[u8], limit: usize) -> Result<Bytes> {
        let Outcome { output, consumed, has_ended } = match self.has_ended() {
            true => Outcome { output: Vec::new(), consumed: 0, has_ended: true },
            false => pump(&mut *self.flate().get().borrow_mut(), input, limit, false)?,
        };
        let (tail, excess) = input[consumed..].split_at(if has_ended { 0 } else { input.len() - consumed });
        self.set_has_ended(has_ended);
        self.set_tail(to_bytes(tail)?);
        self.set_unused(to_bytes(&[self.unused().bytes(), excess].concat())?);
        to_bytes(&output)
    }
}

#[builtin(name = "decompress")]
fn inflate(this: Inflater, data: Buffer, #[named] max_length: Option<i64>) -> Result<Bytes> {
    match max_length.unwrap_or(0) {
        ..0 => Err(Type::ValueError.error("max_length must be non-negative")),
        limit => this.run(&data.contents(), if limit == 0 { usize::MAX } else { limit as usize }),
    }
}

#[builtin(name = "flush")]
fn finish(this: Inflater, length: Option<i64>) -> Result<Bytes> {
    if length.is_some_and(|length| length <= 0) {
        return Err(Type::ValueError.error("length must be greater than zero"));
    }
    let rest = this.run(this.tail().bytes(), usize::MAX)?;
    if this.has_ended() {
        this.flate().get().borrow_mut().close();
    }
    Ok(rest)
}

#[builtin(getter)]
fn eof(this: Inflater) -> bool {
    this.has_ended()
}

#[builtin(getter)]
fn unused_data(this: Inflater) -> Bytes {
    this.unused()
}

#[builtin(getter)]
fn unconsumed_tail(this: Inflater) -> Bytes {
    this.tail()
}

fn duplicate(flate: Native<RefCell<Flate>>) -> Result<Native<RefCell<Flate>>> {
    let copy =
        flate.get().borrow_mut().duplicate().ok_or_else(|| Type::ValueError.error("Inconsistent stream state"))?;
    Ok(Native::new(RefCell::new(copy)))
}

macro_rules! copying {
    ($($Stream:ident: $copy:ident $shallow:ident $deep:ident = |$this:ident| $made:expr;)*) => {$(
        #[builtin(name = "copy")]
        fn $copy($this: $Stream) -> Result<$Stream> {
            Ok($made)
        }

        #[builtin(name = "__copy__")]
        fn $shallow($this: $Stream) -> Result<$Stream> {
            $copy($this)
        }

        #[builtin(name = "__deepcopy__")]
        fn $deep($this: $Stream, _memo: Value) -> Result<$Stream> {
            $copy($this)
        }
    )*};
}

copying! {
    Deflater: copy_deflater shallow_deflater deep_deflater = |this| Deflater::new(duplicate(this.flate())?);
    Inflater: copy_inflater shallow_inflater deep_inflater =
        |this| Inflater::new(duplicate(this.flate())?, this.has_ended(), this.unused(), this.tail());
}
