//! Calls of C functions that take and return plain numbers, which a trace makes directly.
//!
//! Invariant: such a call lets no other thread run, so it is made only while there is none.

use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;
use sidewinder_metainterp::{CArguments, CSignature, CType, call_c};

#[object(old)]
struct Prototype {
    #[immutable]
    address: usize,
    #[immutable]
    signature: CSignature,
    #[immutable]
    result: Returns,
    /// For each argument, whether it is a float.
    #[immutable]
    floats: [bool],
}

#[derive(Clone, Copy, PartialEq, Eq, Data)]
enum Returns {
    Nothing,
    Signed,
    Unsigned,
    Float,
}

builtin_handles!(Prototype "prototype");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<Prototype>("_foreign.Prototype").sealed(), &[]));
    module.define(cx, definitions![prototype, call_directly]);
}

/// `code` is a `_type_` of ctypes.
fn number_type(code: u32) -> Option<CType> {
    Some(match char::from_u32(code)? {
        'i' => CType::I32,
        'I' => CType::U32,
        'l' | 'q' => CType::I64,
        'L' | 'Q' => CType::U64,
        'f' => CType::F32,
        'd' => CType::F64,
        _ => return None,
    })
}

/// `None` unless all the codes are those of numbers. `result` has at most one.
#[builtin]
fn prototype(address: i64, arguments: Str, result: Str) -> Option<Prototype> {
    let [arguments, result] =
        [arguments, result].map(|codes| codes.codes().map(number_type).collect::<Option<Vec<_>>>());
    let (arguments, result) = (arguments.filter(|_| address != 0)?, result?.first().copied());
    let is_float = |ty: &CType| matches!(ty, CType::F32 | CType::F64);
    let returns = match result {
        None => Returns::Nothing,
        Some(CType::U64) => Returns::Unsigned,
        Some(ty) if is_float(&ty) => Returns::Float,
        Some(_) => Returns::Signed,
    };
    let floats: Vec<_> = arguments.iter().map(is_float).collect();
    Some(Prototype::new(address as usize, CSignature::describe(&arguments, result).ok()?, returns, &floats))
}

/// `NotImplemented`, before anything is called, if the arguments need more than unboxing.
#[builtin(traced)]
fn call_directly(prototype: Prototype, args: Args) -> Value {
    let prototype = promote(prototype);
    if args.len() != prototype.len() || vm().has_threads() {
        return NOT_IMPLEMENTED;
    }
    let words = CArguments::new(args.len());
    #[unroll]
    for index in 0..args.len() {
        let word = match args.get(index).int() {
            Some(n) if prototype.get(index) => (n as f64).to_bits(),
            Some(n) => n as u64,
            None if prototype.get(index)
                && let Some(x) = args.get(index).float() =>
            {
                x.to_bits()
            }
            None => return NOT_IMPLEMENTED,
        };
        words.set(index, word);
    }
    // SAFETY: the program answers for the address and the signature, and C is given no reference.
    let word = unsafe { call_c(prototype.signature(), prototype.address(), words) };
    match prototype.result() {
        Returns::Nothing => NONE,
        Returns::Float => Value::from_f64(f64::from_bits(word)),
        Returns::Unsigned if (word as i64) < 0 => from_large_u64(word),
        Returns::Signed | Returns::Unsigned => from_i64(word as i64),
    }
}
