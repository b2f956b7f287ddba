//! `_foreign`: the memory and the calls that `_ctypes` is built on. A program that uses it answers for its addresses and its
//! signatures, as one in C does. Invariant: C never sees the heap, whose objects move.

use sidewinder_builtins::{BUFFER_METHODS, Buffer, Region};
use sidewinder_calls::{CInt, OsPath, c_text};
use sidewinder_core::prelude::*;
use sidewinder_gc::{ExternalMemory, Native, WeakTable};
use std::cell::Cell;
use std::ffi::{CStr, c_void};

/// Those of the System V ABI for x86-64.
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
const STACK_WORDS: usize = 16;

thread_local!(static SAVED_ERRNO: Cell<i32> = const { Cell::new(0) });

#[builtin(name = "_foreign")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    let class = Class::builtin(cx, ClassSpec::of::<Region>("_foreign.Memory").weak(), definitions![new]);
    class.define(cx, BUFFER_METHODS);
    module.keep_class(cx, class);
    module.define(cx, definitions![allocate, point, address_of, string_length, dlopen, dlsym, dlclose, call_function]);
    module.define(cx, definitions![get_errno, set_errno, lasting_copy]);
    crate::prototype::install(cx, module);
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Region> {
    Ok(Region::empty(class.record_as(kept_class("Memory"))?))
}

#[object]
struct Allocation {
    #[immutable]
    words: Native<(Box<[Cell<u128>]>, ExternalMemory)>,
    /// What its region had before, which others may still point into.
    #[immutable]
    former: Value,
}

impl Allocation {
    /// At least one byte more than `size`.
    fn zeroed(size: usize, former: Value) -> Allocation {
        let words = vec![Cell::new(0); size / size_of::<u128>() + 1].into_boxed_slice();
        Allocation::new(Native::new((words, ExternalMemory::new(size))), former)
    }

    fn address(self) -> usize {
        self.words().get().0.as_ptr() as usize
    }
}

/// The address of a copy with a null after it. C may keep that for as long as `data` lives.
#[builtin]
fn lasting_copy(data: Bytes) -> usize {
    let copies = vm().extension_or("copies for C", WeakTable::empty);
    if let Some(copy) = copies.get(data.object()).and_then(Allocation::of) {
        return copy.address();
    }
    let copy = Allocation::zeroed(data.len(), NONE);
    for (word, chunk) in copy.words().get().0.iter().zip(data.bytes().chunks(size_of::<u128>())) {
        let mut padded = [0; size_of::<u128>()];
        padded[..chunk.len()].copy_from_slice(chunk);
        word.set(u128::from_ne_bytes(padded));
    }
    copies.insert(data.object(), copy.value());
    copy.address()
}

/// Gives `memory` zeros of its own, aligned for any type.
#[builtin]
fn allocate(memory: Region, size: i64) -> Result<()> {
    if size < memory.size() as i64 {
        return Err(Type::ValueError.error(format!("minimum size is {}", memory.size())));
    }
    check_size(size as usize)?;
    let allocation = Allocation::zeroed(size as usize, memory.keeper());
    memory.set_keeper(allocation.value());
    // SAFETY: the region keeps the words.
    unsafe { memory.point(allocation.address(), size as usize, true) };
    Ok(())
}

#[builtin]
fn point(memory: Region, address: i64, size: i64, keeper: Value) -> Result<()> {
    if memory.keeper() != NONE || memory.size() > 0 {
        return Err(Type::ValueError.error("the memory has a place already"));
    } else if address == 0 || size < 0 {
        return Err(Type::ValueError.error(if address == 0 {
            "NULL pointer access"
        } else {
            "size must not be negative"
        }));
    }
    memory.set_keeper(keeper);
    // SAFETY: the program's promise.
    unsafe { memory.point(address as usize, size as usize, true) };
    Ok(())
}

/// `None` for what is in the heap.
#[builtin]
fn address_of(cx: Cx, buffer: Value) -> Result<Option<usize>> {
    Ok(Buffer::writable(cx, buffer)?.address())
}

/// In characters of `width` bytes.
#[builtin]
fn string_length(address: i64, width: i64) -> Result<usize> {
    if address == 0 {
        return Err(Type::ValueError.error("NULL pointer access"));
    }
    // SAFETY: the program's promise.
    Ok(unsafe { if width == 1 { libc::strlen(address as *const _) } else { libc::wcslen(address as *const _) } })
}

fn loader_error() -> Exception {
    // SAFETY: the text is libc's, and is copied at once.
    Type::OSError.error_with(unsafe { c_text(libc::dlerror()) })
}

#[builtin]
fn dlopen(cx: Cx, name: Value, mode: Option<CInt>) -> Result<usize> {
    let path = if name == NONE { None } else { Some(OsPath::convert(cx, name)?.to_c()) };
    // SAFETY: the program answers for what the library does as it loads.
    let library = unsafe {
        libc::dlopen(path.as_deref().map_or(std::ptr::null(), CStr::as_ptr), CInt::or(mode, 0) | libc::RTLD_NOW)
    };
    if library.is_null() { Err(loader_error()) } else { Ok(library as usize) }
}

#[builtin]
fn dlsym(library: i64, name: OsPath) -> Result<usize> {
    // SAFETY: the program answers for the handle.
    let symbol = unsafe { libc::dlsym(library as *mut c_void, name.to_c().as_ptr()) };
    if symbol.is_null() { Err(loader_error()) } else { Ok(symbol as usize) }
}

#[builtin]
fn dlclose(library: i64) -> Result<()> {
    // SAFETY: the program answers for the handle.
    if unsafe { libc::dlclose(library as *mut c_void) } == 0 { Ok(()) } else { Err(loader_error()) }
}

/// The two registers that a scalar may come back in.
#[repr(C)]
struct Returned(u64, f64);

fn swap_errno() {
    // SAFETY: it is this thread's own.
    unsafe { libc::__errno_location().write(SAVED_ERRNO.replace(libc::__errno_location().read())) }
}

/// `words` has eight bytes for each argument, and `kinds` says with a one which are floats. Returns both result registers.
/// Filling every register, as for a variadic function, suits any signature of scalars.
#[builtin(name = "call")]
fn call_function(cx: Cx, address: i64, words: Bytes, kinds: Bytes, uses_errno: bool) -> Result<Bytes> {
    let (mut integers, mut floats, mut stack) = (Vec::<u64>::new(), Vec::<u64>::new(), Vec::<u64>::new());
    for (&word, &kind) in words.bytes().as_chunks().0.iter().zip(kinds.bytes()) {
        let (registers, count) =
            if kind == 1 { (&mut floats, FLOAT_REGISTERS) } else { (&mut integers, INTEGER_REGISTERS) };
        if registers.len() < count { registers } else { &mut stack }.push(u64::from_ne_bytes(word));
    }
    if address == 0 {
        return Err(Type::ValueError.error("NULL pointer access"));
    } else if stack.len() > STACK_WORDS {
        return Err(unsupported(format!(
            "calls to C with more than {STACK_WORDS} arguments beyond those in registers"
        )));
    }
    let Returned(integer, float) = blocking(cx, move || {
        let padded = |words: Vec<u64>| -> [u64; STACK_WORDS] {
            std::array::from_fn(|index| words.get(index).copied().unwrap_or(0))
        };
        let (i, f, s) = (padded(integers), padded(floats).map(f64::from_bits), padded(stack));
        uses_errno.then(swap_errno);
        // SAFETY: the program's promise. The caller pops the arguments, so a function may ignore any of them.
        #[rustfmt::skip]
        let returned = unsafe {
            std::mem::transmute::<i64, unsafe extern "C" fn(u64, ...) -> Returned>(address)(
                i[0], i[1], i[2], i[3], i[4], i[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7],
                s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9], s[10], s[11], s[12], s[13], s[14], s[15],
            )
        };
        uses_errno.then(swap_errno);
        returned
    });
    Ok(Bytes::new([integer.to_ne_bytes(), float.to_ne_bytes()].as_flattened()))
}

#[builtin]
fn get_errno() -> i64 {
    SAVED_ERRNO.get().into()
}

#[builtin]
fn set_errno(number: CInt) -> i64 {
    SAVED_ERRNO.replace(number.number).into()
}
