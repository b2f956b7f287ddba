//! Memory outside the heap, and C functions whose signatures are known only at run time. In a trace each access is one
//! instruction, and each call is direct. Invariant: no reference goes there, so the collector need not know.

use crate::hints::intrinsics;
use crate::jitcode::Intrinsic;
use crate::object;
use crate::stage::{self, Storable};
use sidewinder_backend::{CallDescr, Convention, Effects, MAX_CALL_WORDS, Storage};
use sidewinder_gc::{Native, Stored};
use std::fmt;

/// What a C function takes or returns. A pointer is a `U64`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum CType {
    /// `uint8_t`.
    U8,
    /// `int8_t`.
    I8,
    /// `uint16_t`.
    U16,
    /// `int16_t`.
    I16,
    /// `uint32_t`.
    U32,
    /// `int32_t`.
    I32,
    /// `uint64_t`, or a pointer.
    U64,
    /// `int64_t`.
    I64,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

impl CType {
    fn storage(self) -> Storage {
        match self {
            CType::U8 => Storage::U8,
            CType::I8 => Storage::I8,
            CType::U16 => Storage::U16,
            CType::I16 => Storage::I16,
            CType::U32 => Storage::U32,
            CType::I32 => Storage::I32,
            CType::U64 | CType::I64 => Storage::I64,
            CType::F32 => Storage::F32,
            CType::F64 => Storage::F64,
        }
    }
}

/// Why a C function cannot be called.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct UnsupportedSignature(&'static str);

impl fmt::Display for UnsupportedSignature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cannot call a C function: {}", self.0)
    }
}

impl std::error::Error for UnsupportedSignature {}

/// The signature of a C function. A trace is specialized to it.
#[object(old, sealed)]
pub struct CSignature {
    #[immutable]
    descr: Native<CallDescr>,
}

/// One word for each argument: an int as it is, and a float of either size as the bits of an `f64`.
#[object]
pub struct CArguments {
    pub words: [u64],
}

impl CSignature {
    /// Fails if there are more than 32 arguments, or on a machine without the System V ABI for x86-64.
    pub fn describe(arguments: &[CType], result: Option<CType>) -> Result<CSignature, UnsupportedSignature> {
        let descr = CallDescr::new(
            "c_function",
            0,
            Convention::SystemV,
            arguments.iter().map(|argument| argument.storage()).collect(),
            result.map(CType::storage).into_iter().collect(),
            Effects::Writes(Vec::new()),
        );
        descr.check().map_err(UnsupportedSignature).map(|()| CSignature::new(Native::new(descr)))
    }

    pub(crate) fn call_descr(self) -> CallDescr {
        self.descr().get().clone()
    }
}

intrinsics! {
    /// Returns the result as a word of [`CArguments`], or zero if there is none.
    ///
    /// # Safety
    /// The function at `address` has this signature, the arguments suit it, and it does not use the heap.
    ///
    /// # Panics
    /// If the number of arguments is not the signature's.
    pub unsafe fn call_c[](signature: CSignature, address: usize, arguments: CArguments) -> u64 {
        let (descr, mut words) = (signature.descr(), [0; MAX_CALL_WORDS]);
        assert!(arguments.len() == descr.get().arguments.len(), "wrong number of arguments for a C function");
        words.iter_mut().zip(arguments.words().iter()).for_each(|(word, argument)| *word = argument);
        // SAFETY: `describe` checked the descr, and the rest is the caller's promise.
        unsafe { descr.get().call(address, &mut words) };
        if descr.get().results.is_empty() { 0 } else { words[0] }
    } staged {
        let (signature, count) = (stage::promote(signature), stage::promote(stage::length_of(arguments.part(0))));
        let field = stage::Items::of(CArguments::FIELD_WORDS, true).whole();
        stage::intrinsic(Intrinsic::CallC(field), &[signature.words(), address.words(), arguments.words(), count.words()])
    }

    /// Reads a number, or a struct of numbers, which need not be aligned.
    ///
    /// # Safety
    /// There is a `T` at `address`, outside the heap.
    pub unsafe fn raw_load[T: Storable + Stored](address: usize) -> T {
        const { assert!(T::VALUE_WORDS == 0, "raw memory cannot hold a value") };
        // SAFETY: the caller's promise.
        unsafe { (address as *const T).read_unaligned() }
    } staged { T::load_from(stage::Place::raw(address)) }

    /// # Safety
    /// There is room for a `T` at `address`, outside the heap.
    pub unsafe fn raw_store[T: Storable + Stored](address: usize, content: T) -> () {
        const { assert!(T::VALUE_WORDS == 0, "raw memory cannot hold a value") };
        // SAFETY: the caller's promise.
        unsafe { (address as *mut T).write_unaligned(content) }
    } staged { T::store_to(stage::Place::raw(address), content) }
}
