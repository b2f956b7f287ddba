//! Memory outside the heap. Invariant: ints and floats lie apart, so that no NaN's payload is read as a number.

use crate::values::{random_float, random_int};
use fastrand::Rng;
use sidewinder_backend::{FieldDescr, Storage, Type};
use std::cell::Cell;

/// How many items each of the descrs reaches.
pub const LENGTH: u64 = 8;

const INTS: FieldDescr = FieldDescr::new("raw.ints", 0, Storage::I64, true);
const FLOATS: FieldDescr = FieldDescr::new("raw.f64", 131, Storage::F64, true);
const SINGLES: FieldDescr = FieldDescr::new("raw.f32", 201, Storage::F32, true).with_stride(5);
/// How many more jumps to other traces' labels are allowed.
pub const FUEL: FieldDescr = FieldDescr::new("raw.fuel", 248, Storage::I64, true);
pub const FULL_TANK: u64 = 6;

thread_local! {
    static BYTES: Cell<[u64; 32]> = const { Cell::new([0; 32]) };
}

/// Good for as long as this thread lives.
pub fn address() -> u64 {
    BYTES.with(|bytes| bytes.as_ptr() as u64)
}

pub fn descrs() -> impl Iterator<Item = FieldDescr> {
    let ints = [
        ("raw.u8", 0, Storage::U8, 1),
        ("raw.i8", 1, Storage::I8, 2),
        ("raw.u16", 1, Storage::U16, 2),
        ("raw.i16", 0, Storage::I16, 1),
        ("raw.u32", 3, Storage::U32, 4),
        ("raw.i32", 2, Storage::I32, 7),
        ("raw.i64", 1, Storage::I64, 1),
        ("raw.words", 0, Storage::I64, 8),
    ];
    let descr = |(name, offset, storage, stride)| FieldDescr::new(name, offset, storage, true).with_stride(stride);
    ints.into_iter().map(descr).chain([FLOATS, SINGLES])
}

pub fn fill(rng: &mut Rng) {
    // SAFETY: these all lie within the bytes.
    unsafe {
        FUEL.store(address(), 0, FULL_TANK);
        for index in 0..LENGTH {
            INTS.store(address(), index, random_int(rng) as u64);
            [FLOATS, SINGLES].iter().for_each(|descr| descr.store(address(), index, random_float(rng).to_bits()));
        }
    }
}

pub fn fuel() -> u64 {
    // SAFETY: it lies within the bytes.
    unsafe { FUEL.load(address(), 0) }
}

pub fn contents() -> impl Iterator<Item = (Type, u64)> {
    // SAFETY: these all lie within the bytes.
    let read = |descr: FieldDescr, index| (descr.storage.ty(), unsafe { descr.load(address(), index) });
    [INTS, FLOATS, SINGLES].into_iter().flat_map(move |descr| (0..LENGTH).map(move |index| read(descr, index)))
}
