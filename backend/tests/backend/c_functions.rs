//! Callees of the System V convention. Invariant: rustc decides where their arguments and results go, not the backend.

use crate::calls::{destroy_registers, effects, perform};
use sidewinder_backend::{CallDescr, Convention, Storage};
use sidewinder_gc::Value;

/// A C type that a register can hold.
trait Scalar {
    const STORAGE: Storage;
    fn word(self) -> u64;
    /// # Safety
    /// A value is live.
    unsafe fn from_word(word: u64) -> Self;
}

macro_rules! scalars {
    ($($ty:ty, $storage:ident, |$this:ident| $to:expr, |$word:ident| $from:expr;)*) => {$(
        impl Scalar for $ty {
            const STORAGE: Storage = Storage::$storage;
            fn word(self) -> u64 {
                let $this = self;
                $to
            }
            unsafe fn from_word($word: u64) -> Self {
                $from
            }
        }
    )*};
}

scalars! {
    u8, U8, |n| n.into(), |word| word as u8;
    i8, I8, |n| n as u64, |word| word as i8;
    u16, U16, |n| n.into(), |word| word as u16;
    i16, I16, |n| n as u64, |word| word as i16;
    u32, U32, |n| n.into(), |word| word as u32;
    i32, I32, |n| n as u64, |word| word as i32;
    i64, I64, |n| n as u64, |word| word as i64;
    f32, F32, |x| f64::from(x).to_bits(), |word| f64::from_bits(word) as f32;
    f64, F64, |x| x.to_bits(), |word| f64::from_bits(word);
    // SAFETY: the caller's promise.
    Value, Value, |value| value.bits(), |word| unsafe { Value::from_bits(word) };
}

/// Each function returns a struct of its results, or nothing.
macro_rules! functions {
    ($($name:ident($($argument:ident: $A:ty),*) $(-> ($($R:ty),+))?;)*) => {
        [$({
            $(#[repr(C)] struct Results($($R),+);)?
            const RESULTS: &[Storage] = &[$($(<$R>::STORAGE),+)?];
            unsafe extern "C" fn function($($argument: $A),*) $(-> functions!(@results $($R),+))? {
                let given = vec![$((<$A>::STORAGE.ty(), $argument.word())),*];
                // SAFETY: the descr made from this signature is true of it.
                let _words = &mut unsafe { perform(stringify!($name), given, RESULTS.iter().map(|part| part.ty())) }.into_iter();
                destroy_registers();
                // SAFETY: nothing has collected since they were made.
                $(unsafe { Results($(<$R>::from_word(_words.next().unwrap())),+) })?
            }
            CallDescr::new(
                stringify!($name),
                function as *const () as usize,
                Convention::SystemV,
                vec![$(<$A>::STORAGE),*],
                RESULTS.to_vec(),
                effects(stringify!($name)),
            )
        }),*]
    };
    (@results $($R:ty),+) => { Results };
}

pub fn all() -> Vec<CallDescr> {
    let functions = functions! {
        c_wide(a: i64) -> (i64);
        c_narrow(a: u8, b: i8, c: u16, d: i16, e: u32, f: i32, g: i8, h: u16, i: i32) -> (f64);
        c_many(
            a: i64, b: f64, c: f32, d: Value, e: f64, f: i16, g: f64, h: i64, i: f32, j: f64, k: Value, l: f64, m: i64,
            n: f64, o: f32, p: Value, q: f64, r: u8, s: f32
        ) -> (f32);
        c_ints(a: i64, b: i64, c: i64, d: Value) -> (i64, Value);
        c_floats(a: f64, b: f64, c: f32) -> (f64, f64);
        c_int_float(a: f32, b: i32) -> (i64, f64);
        c_float_int() -> (f64, i32);
        c_note(a: i32, b: f32, c: Value, d: f64);
        c_long_note(a: i64, b: i64, c: Value, d: i64, e: f64, f: i64, g: u32, h: Value);
        c_force(a: Value, b: f64, c: i64) -> (Value, f32);
    };
    // A callee may leave anything above a narrow result, and one that really returns 64 bits does.
    let narrow = [Storage::U8, Storage::I8, Storage::U16, Storage::I16, Storage::U32, Storage::I32];
    let narrowed = narrow.map(|storage| {
        let mut descr = functions[0].clone();
        descr.results = vec![storage];
        descr
    });
    functions.into_iter().chain(narrowed).collect()
}
