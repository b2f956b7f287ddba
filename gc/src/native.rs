//! Rust data owned by the heap. Invariant: the data is `Send + 'static`, so it holds no handle and needs no scanning.

use crate::handle::{Reference, Stored};
use crate::header::{self, Header};
use crate::layout::{LAYOUTS, Layout};
use crate::{Handle, Plain, heap};
use std::marker::PhantomData;

#[derive(Clone, Copy)]
#[repr(C)]
struct Fields {
    data: *mut (),
    drop: unsafe fn(*mut ()),
}

const FIELDS: i32 = header::from_reference(size_of::<Header>());

const LAYOUT: Layout = Layout {
    name: "Native",
    // The macro never gives out this id.
    id: 1,
    fixed_size: size_of::<Header>() + size_of::<Fields>(),
    value_words: 0,
    item_size: 0,
    item_value_words: 0,
    born_old: true,
    destructor: Some(|object| {
        // SAFETY: `new` wrote a box and the function that drops it, and an object is destroyed once.
        unsafe {
            let Fields { data, drop } = object.read(FIELDS);
            drop(data);
        }
    }),
};

#[linkme::distributed_slice(LAYOUTS)]
static REGISTERED: &Layout = &LAYOUT;

/// A handle to a `T`, which is dropped during the collection that finds it dead. Its `Drop` must not use the heap.
#[repr(transparent)]
pub struct Native<T>(Reference, PhantomData<T>);

impl<T> Clone for Native<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Native<T> {}

impl<T: Plain> Native<T> {
    pub fn new(data: T) -> Native<T> {
        // SAFETY: it is called with the pointer that it is stored beside.
        let drop = |data: *mut ()| drop(unsafe { Box::from_raw(data.cast::<T>()) });
        // SAFETY: the header is that of the layout, and both fields are written at once.
        unsafe {
            let object = heap::allocate(&LAYOUT, Header::of_layout(LAYOUT.id), 0, false).expect("out of memory");
            object.initialize(FIELDS, Fields { data: Box::into_raw(Box::new(data)).cast(), drop });
            Native(object, PhantomData)
        }
    }

    /// The borrow is of the handle, so it ends before anything can collect. For mutation, store a `RefCell`.
    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: `new` stored a `T`, which lives as long as the object.
        unsafe { &*self.0.read::<Fields>(FIELDS).data.cast() }
    }
}

// SAFETY: it is a transparent reference.
unsafe impl<T: Plain> Stored for Native<T> {
    const VALUE_WORDS: u64 = 1;
}

// SAFETY: it is a transparent reference to an object that `new` made.
unsafe impl<T: Plain> Handle for Native<T> {
    const LAYOUT: &'static Layout = &LAYOUT;

    fn reference(self) -> Reference {
        self.0
    }

    unsafe fn from_reference(reference: Reference) -> Self {
        Native(reference, PhantomData)
    }
}

crate::root_as_value!(Native<T>, T: Plain);
