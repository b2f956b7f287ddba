//! What an operation needs to know about a field or a function. Invariant: equal descrs have one id, so the optimizer
//! compares ids, and two accesses with different ids never touch the same memory.

use crate::Type;
use rustc_hash::FxHashMap;
use sidewinder_gc::raw::Reference;

/// How a field lies in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Storage {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    I64,
    F64,
    Value,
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

    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Storage::U8 | Storage::I8 => 1,
            Storage::U16 | Storage::I16 => 2,
            Storage::U32 | Storage::I32 => 4,
            Storage::I64 | Storage::F64 | Storage::Value => 8,
        }
    }

    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Storage::I8 | Storage::I16 | Storage::I32 | Storage::I64)
    }

    #[inline]
    pub const fn ty(self) -> Type {
        match self {
            Storage::F64 => Type::Float,
            Storage::Value => Type::Value,
            _ => Type::Int,
        }
    }
}

/// A field, or the items of an array, of which `offset` locates the first.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct FieldDescr {
    pub name: &'static str,
    /// From the reference.
    pub offset: i32,
    pub storage: Storage,
    /// If not, it is written only right after its object is allocated.
    pub mutable: bool,
}

impl FieldDescr {
    /// # Safety
    /// `object` is a live reference that has this field, or this item. For a field, `index` is zero.
    #[inline]
    pub unsafe fn load(&self, object: u64, index: u64) -> u64 {
        let place = self.address(object, index);
        // SAFETY: the caller's promise.
        unsafe {
            match self.storage {
                Storage::U8 => place.read().into(),
                Storage::I8 => place.cast::<i8>().read() as u64,
                Storage::U16 => place.cast::<u16>().read().into(),
                Storage::I16 => place.cast::<i16>().read() as u64,
                Storage::U32 => place.cast::<u32>().read().into(),
                Storage::I32 => place.cast::<i32>().read() as u64,
                Storage::I64 | Storage::F64 | Storage::Value => place.cast::<u64>().read(),
            }
        }
    }

    /// # Safety
    /// As for `load`, and `bits` is of the field's type.
    #[inline]
    pub unsafe fn store(&self, object: u64, index: u64, bits: u64) {
        let place = self.address(object, index);
        // SAFETY: the caller's promise.
        unsafe {
            match self.storage {
                Storage::Value => {
                    Reference::from_bits(object).write(place.cast(), sidewinder_gc::Value::from_bits(bits))
                }
                narrow => place.copy_from_nonoverlapping(bits.to_le_bytes().as_ptr(), narrow.size()),
            }
        }
    }

    #[inline]
    fn address(&self, object: u64, index: u64) -> *mut u8 {
        (object.wrapping_add_signed(self.offset.into()) + index * self.storage.size() as u64) as *mut u8
    }
}

/// Every callee has this one signature, because the tracer and the blackhole learn whom they call only at run time.
/// It reads its arguments from `words`, and then writes its results there.
pub type Function = unsafe extern "C" fn(words: *mut u64);

/// The most arguments or results that a call can have.
pub const MAX_CALL_WORDS: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Effects {
    /// The same arguments give the same results, for ever.
    Pure,
    /// Only the fields with these names.
    Writes(Vec<&'static str>),
    WritesEverything,
    /// It may also collect, run guest code, and invalidate traces.
    Anything,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct CallDescr {
    pub name: &'static str,
    /// Of a [`Function`].
    pub address: usize,
    pub arguments: Vec<Type>,
    pub results: Vec<Type>,
    pub effects: Effects,
}

impl CallDescr {
    /// # Safety
    /// `address` is that of a [`Function`], and `words` starts with arguments of the declared types.
    #[inline]
    pub unsafe fn call(&self, words: &mut [u64; MAX_CALL_WORDS]) {
        // SAFETY: the caller's promise.
        unsafe { std::mem::transmute::<usize, Function>(self.address)(words.as_mut_ptr()) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FieldId(pub(crate) u16);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallId(pub(crate) u16);

impl FieldId {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Descrs describe the interpreter's own code, not the guest's, so their number is small and fixed.
#[derive(Clone, Default)]
pub struct Descrs {
    pub(crate) fields: Vec<FieldDescr>,
    pub(crate) calls: Vec<CallDescr>,
    field_ids: FxHashMap<FieldDescr, u16>,
    call_ids: FxHashMap<CallDescr, u16>,
}

fn intern<T: Clone + Eq + std::hash::Hash>(all: &mut Vec<T>, ids: &mut FxHashMap<T, u16>, descr: T) -> u16 {
    *ids.entry(descr).or_insert_with_key(|descr| {
        all.push(descr.clone());
        u16::try_from(all.len() - 1).expect("an interpreter has at most 65,536 fields and residual functions")
    })
}

impl Descrs {
    pub fn field(&mut self, descr: FieldDescr) -> FieldId {
        FieldId(intern(&mut self.fields, &mut self.field_ids, descr))
    }

    pub fn call(&mut self, descr: CallDescr) -> CallId {
        CallId(intern(&mut self.calls, &mut self.call_ids, descr))
    }
}

impl std::ops::Index<FieldId> for Descrs {
    type Output = FieldDescr;
    #[inline]
    fn index(&self, id: FieldId) -> &FieldDescr {
        &self.fields[id.index()]
    }
}

impl std::ops::Index<CallId> for Descrs {
    type Output = CallDescr;
    #[inline]
    fn index(&self, id: CallId) -> &CallDescr {
        &self.calls[usize::from(id.0)]
    }
}
