//! What code outside the heap can hold: roots, pins, and claims on memory. Each is `Send`, and may be dropped anywhere.
//!
//! Invariant: dropping one touches only [`Outside`], since it may happen on another thread, or during a collection.

use crate::collect::{self, Visitor};
use crate::cx::Cx;
use crate::{Object, Stored, Value, header, heap};
use slab::Slab;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(crate) struct Outside {
    /// The keys of the persistent handles that have been dropped.
    released: Mutex<Vec<usize>>,
    bytes: AtomicUsize,
    allocated: AtomicU64,
}

impl Outside {
    pub fn released(&self) -> MutexGuard<'_, Vec<usize>> {
        self.released.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Ever.
    pub fn allocated(&self) -> u64 {
        self.allocated.load(Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct Persistents {
    values: Slab<Value>,
    /// The keys given out since the last minor collection.
    recent: Vec<usize>,
}

impl Persistents {
    pub fn forget_released(&mut self, outside: &Outside) {
        if !self.values.is_empty() {
            outside.released().drain(..).for_each(|key| _ = self.values.remove(key));
        }
    }

    pub fn scan(&mut self, visitor: &mut Visitor) {
        if visitor.wants_old_objects() {
            return self.values.iter_mut().for_each(|(_, value)| visitor.visit(value));
        }
        for key in self.recent.drain(..) {
            self.values.get_mut(key).into_iter().for_each(|value| visitor.visit(value));
        }
    }
}

/// A root for embedders: it keeps a value, a handle or a record alive until it is dropped. One that is stored in a payload
/// of the heap's own is still a root; [`Traced`](crate::Traced) is for that.
pub struct Persistent<T = Value> {
    key: usize,
    outside: Arc<Outside>,
    kept: PhantomData<fn() -> T>,
}

impl<T: Stored> Persistent<T> {
    /// In the heap that this thread has entered.
    pub fn new(kept: T) -> Persistent<T> {
        const { assert!(size_of::<T>() == 8 && T::VALUE_WORDS == 1, "only a value, a handle or a record can be persistent") };
        heap::with(|spaces| {
            spaces.persistents.forget_released(&spaces.outside);
            // SAFETY: it has the representation of a value.
            let key = spaces.persistents.values.insert(unsafe { std::mem::transmute_copy(&kept) });
            spaces.persistents.recent.push(key);
            Persistent { key, outside: spaces.outside.clone(), kept: PhantomData }
        })
    }

    /// # Panics
    /// Unless this thread is inside its heap.
    pub fn get(&self) -> T {
        heap::with(|spaces| {
            assert!(Arc::ptr_eq(&spaces.outside, &self.outside), "this handle belongs to another heap");
            // SAFETY: `new` stored a `T`.
            unsafe { std::mem::transmute_copy(&spaces.persistents.values[self.key]) }
        })
    }
}

impl<T> Drop for Persistent<T> {
    fn drop(&mut self) {
        self.outside.released().push(self.key);
    }
}

/// Keeps an object alive and in place, so that its items can be given to a system call while other threads collect.
pub struct Pinned {
    object: Persistent,
    address: usize,
    size: usize,
}

impl Pinned {
    /// If the object is young this takes a minor collection, which [`unmoving`](crate::unmoving) spares.
    ///
    /// # Panics
    /// If its items hold references.
    pub fn new(cx: Cx, object: Object) -> Pinned {
        let (layout, length) = (object.layout(), object.reference().length(object.layout()));
        assert!(layout.item_value_words == 0, "only plain items can be pinned");
        let (is_young, object) = (heap::is_young(object.value()), Persistent::new(object.value()));
        if is_young {
            collect::promote_all(cx);
        }
        let address =
            (object.get().bits() as usize).wrapping_add_signed(header::from_reference(layout.fixed_size) as isize);
        Pinned { object, address, size: length * layout.item_size }
    }

    /// The bytes of its items. They are there for as long as this and the heap are.
    pub fn bytes(&self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(self.address as *mut u8, self.size)
    }

    /// # Panics
    /// Unless this thread is inside its heap.
    pub fn get(&self) -> Value {
        self.object.get()
    }
}

/// Counts memory outside the heap as part of it, until this is dropped. Put one in the [`Native`](crate::Native) that owns
/// the memory, and the collector will run as often as if it were inside, and hold it to the same limit.
pub struct ExternalMemory {
    bytes: usize,
    outside: Arc<Outside>,
}

impl ExternalMemory {
    /// It counts towards the heap's size until it is dropped.
    pub fn new(bytes: usize) -> ExternalMemory {
        let mut claim = ExternalMemory { bytes: 0, outside: heap::with(|spaces| spaces.outside.clone()) };
        claim.resize(bytes);
        claim
    }

    /// A claim of more than the address space counts as that much.
    pub fn resize(&mut self, bytes: usize) {
        let (bytes, outside) = (bytes.min(1 << 47), &self.outside);
        outside.allocated.fetch_add(bytes.saturating_sub(self.bytes) as u64, Relaxed);
        outside.bytes.fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
        if std::mem::replace(&mut self.bytes, bytes) < bytes {
            heap::try_with(|spaces| spaces.ask_if_behind());
        }
    }
}

impl Drop for ExternalMemory {
    fn drop(&mut self) {
        self.resize(0);
    }
}
