//! What an operation needs to know about a field or a function. Invariant: equal descrs have one id, so the optimizer
//! compares ids, and two accesses to objects with different ids never touch the same memory.

mod call;
mod field;

pub use call::*;
pub use field::*;

use rustc_hash::FxHashMap;

/// Names a field among some [`Descrs`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FieldId(pub(crate) u16);

/// Names a function among some [`Descrs`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallId(pub(crate) u16);

impl FieldId {
    /// They count from zero, in the order that they were added.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Descrs describe the interpreter's own code and the signatures of C functions, so there are few.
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
    /// Whether adding a descr might panic: there is room for 65,536 of each kind.
    #[doc(hidden)]
    pub fn is_full(&self) -> bool {
        self.fields.len().max(self.calls.len()) > u16::MAX.into()
    }

    /// # Panics
    /// If it is new, and there are 65,536 fields already. Likewise for `call`.
    pub fn field(&mut self, descr: FieldDescr) -> FieldId {
        FieldId(intern(&mut self.fields, &mut self.field_ids, descr))
    }

    /// Equal descrs get the same id.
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
