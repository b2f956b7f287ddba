//! Rust data owned by the heap. Invariant: it is dropped once, during the collection that finds it dead or when the heap
//! is, and its `Drop` cannot reach the heap.

use crate::allocate::{Request, allocate};
use crate::collect::Visitor;
use crate::handle::{Reference, Stored};
use crate::header::{self, Header};
use crate::layout::{LAYOUTS, Layout, Tracing};
use crate::thread::{OUT_OF_MEMORY, thread};
use crate::{Handle, Plain, Scan, heap};
use std::cell::RefCell;
use std::marker::PhantomData;

#[derive(Clone, Copy)]
#[repr(C)]
struct Fields {
    data: *mut (),
    drop: unsafe fn(*mut ()),
    scan: unsafe fn(*mut (), &mut Visitor),
}

const FIELDS: i32 = header::from_reference(size_of::<Header>());

/// The macro never gives out these ids.
const fn layout(name: &'static str, id: u16, tracing: Tracing) -> Layout {
    let fixed_size = size_of::<Header>() + size_of::<Fields>();
    Layout { name, id, fixed_size, value_words: 0, item_size: 0, item_value_words: 0, born_old: true, tracing }
}

#[linkme::distributed_slice(LAYOUTS)]
static NATIVE: &Layout = <Native<()>>::LAYOUT;
#[linkme::distributed_slice(LAYOUTS)]
static TRACED: &Layout = <Traced<()>>::LAYOUT;

pub(crate) fn has_payload(layout: &Layout) -> bool {
    [NATIVE.id, TRACED.id].contains(&layout.id)
}

fn own<T>(layout: &'static Layout, data: T, scan: unsafe fn(*mut (), &mut Visitor)) -> Reference {
    let request = Request { header: Header::of_layout(layout.id), length: 0, zeroed: false, is_fallible: false };
    // SAFETY: it is called with the pointer that it is stored beside.
    let drop = |data: *mut ()| drop(unsafe { Box::from_raw(data.cast::<T>()) });
    // SAFETY: the header is that of the layout, and the fields are written at once.
    unsafe {
        let object = allocate(layout, request).expect("out of memory");
        object.initialize(FIELDS, Fields { data: Box::into_raw(Box::new(data)).cast(), drop, scan });
        heap::with(|spaces| note_native(&mut spaces.natives, object));
        object
    }
}

/// The list may be too long for the cushion to cover its doubling, so it then grows by a little, until the next poll fails.
fn note_native(natives: &mut Vec<Reference>, object: Reference) {
    const LITTLE: usize = 1 << 12;
    if natives.try_reserve(1).is_err() {
        natives.reserve_exact(LITTLE);
        thread().request(OUT_OF_MEMORY);
    }
    natives.push(object);
}

/// # Safety
/// The object has a payload, which will never be used again.
pub(crate) unsafe fn destroy(object: Reference) {
    // SAFETY: the caller's promise.
    unsafe {
        let Fields { data, drop, .. } = object.read(FIELDS);
        drop(data);
    }
}

/// Of a [`Traced`].
pub(crate) fn scan(object: Reference, visitor: &mut Visitor) {
    assert!(object.header().layout == TRACED.id, "it has no payload to scan");
    // SAFETY: checked above.
    unsafe {
        let Fields { data, scan, .. } = object.read(FIELDS);
        scan(data, visitor);
    }
}

macro_rules! handle {
    ($(#[$doc:meta])* $Name:ident<T: $Bound:ident>, $id:literal, $tracing:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $Name<T>(Reference, PhantomData<*mut T>);

        impl<T> Clone for $Name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $Name<T> {}

        // SAFETY: it is a transparent reference.
        unsafe impl<T: $Bound + 'static> Stored for $Name<T> {
            const VALUE_WORDS: u64 = 1;
        }

        // SAFETY: it is a transparent reference to an object that `new` made.
        unsafe impl<T: $Bound + 'static> Handle for $Name<T> {
            const LAYOUT: &'static Layout = &layout(stringify!($Name), $id, Tracing::$tracing);

            fn reference(self) -> Reference {
                self.0
            }

            unsafe fn from_reference(reference: Reference) -> Self {
                $Name(reference, PhantomData)
            }
        }

        crate::root_as_value!($Name<T>, T: $Bound + 'static);
    };
}

handle! {
    /// A handle to a `T`, which holds no handle. Its `Drop` is a light destructor, which must not use the heap.
    Native<T: Plain>, 1, Strong
}

handle! {
    /// Like [`Native`], for a `T` that holds handles, and shows them to the collector itself. Each change has all of it
    /// scanned again, in one step.
    Traced<T: Scan>, 2, Custom
}

impl<T: Plain> Native<T> {
    /// `data` is dropped when the object is freed.
    pub fn new(data: T) -> Native<T> {
        Native(own(Self::LAYOUT, data, |_, _| {}), PhantomData)
    }

    /// The borrow is of the handle, so it ends before anything can collect. For mutation, store a `RefCell`.
    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: `new` stored a `T`, which lives as long as the object.
        unsafe { &*self.0.read::<Fields>(FIELDS).data.cast() }
    }
}

impl<T: Scan + 'static> Traced<T> {
    /// `data` is dropped when the object is freed, and until then keeps alive the handles in it.
    pub fn new(data: T) -> Traced<T> {
        // SAFETY: it is called with the pointer that it is stored beside.
        let scan =
            |data: *mut (), visitor: &mut Visitor| unsafe { &*data.cast::<RefCell<T>>() }.borrow_mut().scan(visitor);
        Traced(own(Self::LAYOUT, RefCell::new(data), scan), PhantomData)
    }

    fn cell(&self) -> &RefCell<T> {
        // SAFETY: `new` stored one, which lives as long as the object.
        unsafe { &*self.0.read::<Fields>(FIELDS).data.cast() }
    }

    /// # Panics
    /// Inside [`Traced::with_mut`] of the same object.
    pub fn with<R>(self, action: impl FnOnce(&T) -> R) -> R {
        action(&self.cell().borrow())
    }

    /// # Panics
    /// Inside this or [`Traced::with`], of the same object.
    pub fn with_mut<R>(self, action: impl FnOnce(&mut T) -> R) -> R {
        self.0.barrier(self.0.start().cast::<crate::Value>(), 1);
        action(&mut self.cell().borrow_mut())
    }
}
