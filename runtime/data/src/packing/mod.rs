//! `_struct`. Invariant: a buffer's size is read after the values have been converted, which may run Python code.

mod format;
mod values;

use format::Format;
use sidewinder_builtins::{Buffer, ModuleError, itself};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::sync::Arc;

const ERROR: ModuleError = ModuleError("struct.error");
const CACHE: &str = "struct formats";
const MAX_CACHED: usize = 100;

#[builtin(name = "_struct")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    ERROR.define(cx, module, Type::Exception);
    let class = Class::builtin(cx, ClassSpec::of::<Packer>("_struct.Struct").weak(), METHODS);
    class.define(cx, definitions![new, init, repr, text, size]);
    module.add_class(cx, class);
    let members = definitions![itself, next_unpacked, length_hint];
    Class::builtin(cx, ClassSpec::of::<Unpacker>("_struct.unpack_iterator").sealed(), members);
    module.define(cx, functions::ALL);
}

const METHODS: &[Definition] = definitions![pack, pack_into, unpack, unpack_from, iter_unpack];

#[object]
struct Packer {
    text: Value,
    /// `None` until `__init__` has run.
    parsed: Option<Native<Arc<Format>>>,
}

#[object]
struct Unpacker {
    #[immutable]
    parsed: Native<Arc<Format>>,
    /// A view, so that its object is not resized meanwhile. Null at the end.
    view: Value,
    offset: usize,
}

sidewinder_core::builtin_handles!(Packer "_struct.Struct", Unpacker "_struct.unpack_iterator");

impl Packer {
    fn ready(self) -> Result<Native<Arc<Format>>> {
        self.parsed().ok_or_else(|| Type::RuntimeError.error("Struct object is not initialized"))
    }

    fn format(self) -> Result<Arc<Format>> {
        Ok(self.ready()?.get().clone())
    }
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Packer> {
    Ok(Packer::new_as(record_for::<Packer>(class)?, NONE, None))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Packer, #[named] format: Value) -> Result<()> {
    let encoded = match Str::of(format) {
        Some(_) => sidewinder_builtins::call_named(cx, format, "encode", vec![Str::from_text("ascii").value()])?,
        None => format,
    };
    let complaint = || Type::TypeError.error_about("Struct() argument 1 must be a str or bytes object, not {}", format);
    let bytes = Bytes::of(encoded).ok_or_else(complaint)?;
    this.set_parsed(Some(Native::new(Arc::new(Format::parse(bytes.bytes()).map_err(|reason| ERROR.error(reason))?))));
    this.set_text(Str::from_units(bytes.bytes()).value());
    Ok(())
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Packer) -> Result<Str> {
    this.ready()?;
    let shown = to_repr(cx, this.text())?;
    Ok(format!("{}({shown})", class_of(this.value()).name()).into())
}

#[builtin(getter, name = "format")]
fn text(this: Packer) -> Result<Value> {
    this.ready().and(Ok(this.text()))
}

#[builtin(getter)]
fn size(this: Packer) -> i64 {
    this.parsed().map_or(-1, |parsed| parsed.get().size as i64)
}

#[builtin]
fn pack(cx: Cx, this: Packer, given: Args) -> Result<Bytes> {
    let format = this.format()?;
    let mut packed: Vec<u8> = values::room_for(&format, given, "pack")?;
    values::fill(cx, format, given, &mut packed)?;
    Bytes::try_new(&packed).ok_or_else(memory_error)
}

/// Where `size` bytes at `offset` start. A negative one counts from the end.
fn locate(buffer: Buffer, offset: i64, size: usize, is_packing: bool) -> Result<usize> {
    let (room, wanted, position) = (buffer.size() as i128, size as i128, i128::from(offset));
    let (caller, verb, lack) =
        if is_packing { ("pack_into", "pack", "no space") } else { ("unpack_from", "unpack", "not enough data") };
    let start = if offset < 0 { position + room } else { position };
    Err(ERROR.error(if offset < 0 && position + wanted > 0 {
        format!("{lack} to {verb} {size} bytes at offset {offset}")
    } else if start < 0 {
        format!("offset {offset} out of range for {room}-byte buffer")
    } else if start + wanted > room {
        let least = start + wanted;
        format!(
            "{caller} requires a buffer of at least {least} bytes for {verb}ing {size} bytes at offset {start} \
             (actual buffer size is {room})"
        )
    } else {
        return Ok(start as usize);
    }))
}

#[builtin]
fn pack_into(cx: Cx, this: Packer, args: Args) -> Result<()> {
    let format = this.format()?;
    if args.len() < 2 {
        return Err(
            ERROR.error(format!("pack_into expected {} argument", if args.is_empty() { "buffer" } else { "offset" }))
        );
    }
    let given = args.slice(2, args.len() - 2);
    let mut packed: Vec<u8> = values::room_for(&format, given, "pack_into")?;
    let target = Buffer::writable(cx, args.get(0))?;
    let offset = as_big(to_integer(cx, args.get(1))?).and_then(|offset| i64::try_from(offset).ok());
    let offset = offset.ok_or_else(|| Type::IndexError.error("cannot fit 'int' into an index-sized integer"))?;
    locate(target, offset, packed.len(), true)?;
    let outcome = values::fill(cx, format, given, &mut packed);
    // Converting a value may have resized the buffer.
    locate(target, offset, packed.len(), true).map(|start| target.write(start, &packed)).and(outcome)
}

#[builtin]
fn unpack(this: Packer, buffer: Buffer) -> Result<Tuple> {
    let parsed = this.ready()?;
    if buffer.size() != parsed.get().size {
        return Err(ERROR.error(format!("unpack requires a buffer of {} bytes", parsed.get().size)));
    }
    parsed.get().unpack(&buffer.contents())
}

#[builtin]
fn unpack_from(this: Packer, #[named] buffer: Buffer, #[named] offset: Option<i64>) -> Result<Tuple> {
    let parsed = this.ready()?;
    let start = locate(buffer, offset.unwrap_or(0), parsed.get().size, false)?;
    parsed.get().unpack(&buffer.read(start..start + parsed.get().size))
}

#[builtin]
fn iter_unpack(cx: Cx, this: Packer, buffer: Value) -> Result<Unpacker> {
    let parsed = this.ready()?;
    let stride = parsed.get().size;
    if stride == 0 {
        return Err(ERROR.error("cannot iteratively unpack with a struct of length 0"));
    } else if !Buffer::of(cx, buffer)?.size().is_multiple_of(stride) {
        return Err(ERROR.error(format!("iterative unpacking requires a buffer of a multiple of {stride} bytes")));
    }
    Ok(Unpacker::new(parsed, sidewinder_builtins::view_of(cx, buffer)?, 0))
}

#[builtin(name = "__next__")]
fn next_unpacked(cx: Cx, this: Unpacker) -> Result<Value> {
    if length_hint(cx, this)? == 0 {
        this.set_view(Value::NULL);
        return Ok(EXHAUSTED);
    }
    let (buffer, parsed, start) = (Buffer::of(cx, this.view())?, this.parsed(), this.offset());
    this.set_offset(start + parsed.get().size);
    Ok(parsed.get().unpack(&buffer.read(start..this.offset()))?.value())
}

#[builtin(name = "__length_hint__")]
fn length_hint(cx: Cx, this: Unpacker) -> Result<usize> {
    let Some(view) = non_null(this.view()) else { return Ok(0) };
    let total = Buffer::of(cx, view)?.size();
    Ok(total.saturating_sub(this.offset()) / this.parsed().get().size)
}

/// The module's functions, which find a `Struct` for their format and then do as its methods do.
mod functions {
    use super::{Buffer, CACHE, MAX_CACHED, Packer, Unpacker};
    use sidewinder_core::prelude::*;

    pub const ALL: &[Definition] =
        definitions![calcsize, pack, pack_into, unpack, unpack_from, iter_unpack, clear_cache];

    #[collects]
    fn packer_for(cx: Cx, format: Value) -> Result<Packer> {
        let (cache, key) = (vm().extension_or(CACHE, Dict::empty), Str::exactly(format));
        if let Some(known) = key.and_then(|key| Packer::of(cache.get_name(key)?)) {
            return Ok(known);
        }
        let packer = Packer::new(NONE, None);
        super::init(cx, packer, format)?;
        if cache.length() >= MAX_CACHED {
            clear_cache(cx);
        } else if let Some(key) = key {
            cache.insert_name(cx, key, packer.value());
        }
        Ok(packer)
    }

    #[builtin(name = "_clearcache")]
    fn clear_cache(cx: Cx) {
        let cache = vm().extension_or(CACHE, Dict::empty);
        while cache.remove_last(cx).is_some() {}
    }

    #[builtin]
    fn calcsize(cx: Cx, format: Value) -> Result<i64> {
        packer_for(cx, format).map(super::size)
    }

    #[builtin]
    fn pack(cx: Cx, format: Value, given: Args) -> Result<Bytes> {
        super::pack(cx, packer_for(cx, format)?, given)
    }

    #[builtin]
    fn pack_into(cx: Cx, format: Value, args: Args) -> Result<()> {
        super::pack_into(cx, packer_for(cx, format)?, args)
    }

    #[builtin]
    fn unpack(cx: Cx, format: Value, buffer: Buffer) -> Result<Tuple> {
        super::unpack(packer_for(cx, format)?, buffer)
    }

    #[builtin]
    fn unpack_from(cx: Cx, format: Value, #[named] buffer: Buffer, #[named] offset: Option<i64>) -> Result<Tuple> {
        super::unpack_from(packer_for(cx, format)?, buffer, offset)
    }

    #[builtin]
    fn iter_unpack(cx: Cx, format: Value, buffer: Value) -> Result<Unpacker> {
        super::iter_unpack(cx, packer_for(cx, format)?, buffer)
    }
}
