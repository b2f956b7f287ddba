//! Where a field or an item lies, and how to read and write it. Invariant: in a register it is always 64 bits wide.

use crate::{FieldId, Type};
use sidewinder_gc::raw::Reference;
use sidewinder_gc::{Record, Value};

/// How a field lies in memory, or an argument is passed. In a register it is widened to 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Storage {
    /// A `u8`.
    U8,
    /// An `i8`.
    I8,
    /// A `u16`.
    U16,
    /// An `i16`.
    I16,
    /// A `u32`.
    U32,
    /// An `i32`.
    I32,
    /// Any integer of 64 bits.
    I64,
    /// An `f32`.
    F32,
    /// An `f64`.
    F64,
    /// A word that the collector may have to update.
    Value,
    /// The 32 bits of a header that name its record, which in a register is a value.
    Record,
}

impl Storage {
    /// # Panics
    /// Unless `size` is 1, 2, 4 or 8.
    pub const fn int(size: usize, signed: bool) -> Storage {
        match (size, signed) {
            (1, false) => Storage::U8,
            (1, true) => Storage::I8,
            (2, false) => Storage::U16,
            (2, true) => Storage::I16,
            (4, false) => Storage::U32,
            (4, true) => Storage::I32,
            (8, _) => Storage::I64,
            _ => panic!("no integer has this size"),
        }
    }

    /// In bytes.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Storage::U8 | Storage::I8 => 1,
            Storage::U16 | Storage::I16 => 2,
            Storage::U32 | Storage::I32 | Storage::F32 | Storage::Record => 4,
            Storage::I64 | Storage::F64 | Storage::Value => 8,
        }
    }

    /// Whether it is an integer that is widened with its sign.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Storage::I8 | Storage::I16 | Storage::I32 | Storage::I64)
    }

    /// What a register that holds it is.
    #[inline]
    pub const fn ty(self) -> Type {
        match self {
            Storage::F32 | Storage::F64 => Type::Float,
            Storage::Value | Storage::Record => Type::Value,
            _ => Type::Int,
        }
    }

    /// The storage that holds all of a register.
    pub const fn of(ty: Type) -> Storage {
        match ty {
            Type::Float => Storage::F64,
            Type::Value => Storage::Value,
            Type::Int | Type::Void => Storage::I64,
        }
    }

    /// What a register holds, given a word whose low bytes are stored this way.
    #[inline]
    #[doc(hidden)]
    pub fn widen(self, stored: u64) -> u64 {
        let spare_bits = 64 - self.size() * 8;
        match self {
            Storage::F32 => f64::from(f32::from_bits(stored as u32)).to_bits(),
            _ if self.is_signed() => ((stored << spare_bits).cast_signed() >> spare_bits).cast_unsigned(),
            _ => stored << spare_bits >> spare_bits,
        }
    }

    /// The inverse of `widen`. An int is cut to size, and extended again.
    #[inline]
    #[doc(hidden)]
    pub fn narrow(self, held: u64) -> u64 {
        if self == Storage::F32 { (f64::from_bits(held) as f32).to_bits().into() } else { self.widen(held) }
    }
}

/// A field of an object, or of each item of an array, in which case `offset` locates the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct FieldDescr {
    /// What effects know it by. The fields of one array's items share a name.
    pub name: &'static str,
    /// From the reference, or the raw address.
    pub offset: i32,
    /// How it lies in memory.
    pub storage: Storage,
    /// If not, it is written only right after its object is allocated.
    pub mutable: bool,
    /// From one item to the next, in bytes.
    pub stride: u32,
    /// The field that every index is below.
    pub count: Option<FieldId>,
}

impl FieldDescr {
    /// A field, or the items of an array with no gaps between them.
    pub const fn new(name: &'static str, offset: i32, storage: Storage, mutable: bool) -> FieldDescr {
        FieldDescr { name, offset, storage, mutable, stride: storage.size() as u32, count: None }
    }

    /// For a field of an array of structs. With a stride of one, the index counts bytes.
    pub const fn with_stride(self, stride: u32) -> FieldDescr {
        FieldDescr { stride, ..self }
    }

    /// For items whose indices are always below the field `count`.
    pub const fn counted_by(self, count: FieldId) -> FieldDescr {
        FieldDescr { count: Some(count), ..self }
    }

    /// # Safety
    /// `base` is a live reference, or a raw address, that has this field or this item. For a field, `index` is zero.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn load(&self, base: u64, index: u64) -> u64 {
        let place = self.address(base, index);
        // SAFETY: the caller's promise.
        unsafe {
            match self.storage.size() {
                8 => place.cast::<u64>().read_unaligned(),
                4 => self.storage.widen(place.cast::<u32>().read_unaligned().into()),
                2 => self.storage.widen(place.cast::<u16>().read_unaligned().into()),
                _ => self.storage.widen(place.read().into()),
            }
        }
    }

    /// # Safety
    /// As for `load`, and `bits` is of the field's type. Only an object holds a value.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn store(&self, base: u64, index: u64, bits: u64) {
        let place = self.address(base, index);
        // SAFETY: the caller's promise.
        unsafe {
            match self.storage {
                Storage::Value => Reference::from_bits(base).write(place.cast(), Value::from_bits(bits)),
                Storage::Record => Reference::from_bits(base).set_record(Record::from_bits(bits)),
                plain => place.copy_from_nonoverlapping(plain.narrow(bits).to_le_bytes().as_ptr(), plain.size()),
            }
        }
    }

    /// What `copy_items` does. It copies whole strides from `offset` on, so for an array of structs the descr locates
    /// the start of the first, and has the storage `Value` if any field does.
    ///
    /// # Safety
    /// Both are live references that have all those items.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn copy(&self, [source, from, target, to, count]: [u64; 5]) {
        let (to, from, size) =
            (self.address(target, to), self.address(source, from), count as usize * self.stride as usize);
        // SAFETY: the caller's promise.
        unsafe {
            match self.storage {
                Storage::Value => {
                    Reference::from_bits(target).copy_values(to, Reference::from_bits(source), from, size)
                }
                _ => to.copy_from(from, size),
            }
        }
    }

    #[inline]
    fn address(&self, base: u64, index: u64) -> *mut u8 {
        base.wrapping_add_signed(self.offset.into()).wrapping_add(index.wrapping_mul(self.stride.into())) as *mut u8
    }
}
