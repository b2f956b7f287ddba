//! Making objects. Invariant: nothing here collects, except for compiled code, which has a map of its references.

use crate::barrier::{self, MAX_UNCARDED_SIZE};
use crate::collect;
use crate::cx::Cx;
use crate::handle::Reference;
use crate::header::{self, HAS_DESTINATION, Header};
use crate::heap::{self, Spaces};
use crate::layout::{Layout, Tracing};
use crate::record::table;
use crate::thread::{OUT_OF_MEMORY, thread};
use crate::value::tags;

/// Bigger objects are born old: copying them would cost more than it saves.
pub(crate) const MAX_YOUNG_SIZE: usize = 64 << 10;

/// What to allocate, besides its layout.
#[derive(Clone, Copy)]
pub struct Request {
    pub header: Header,
    pub length: usize,
    /// Whether the items must be zeroed.
    pub zeroed: bool,
    /// Whether the heap's limit may refuse it. Otherwise that is enforced at the next poll.
    pub is_fallible: bool,
}

/// Makes an object, with its record's initial slots. `None` if it is too large.
///
/// # Safety
/// The header is that of a record with `layout`. The caller initializes the fields, and the items unless they are
/// zeroed, before anything can collect.
#[inline(always)]
pub unsafe fn allocate(layout: &'static Layout, request: Request) -> Option<Reference> {
    let (thread, size) = (thread(), layout.size(request.length, request.header.slot_count)?);
    let (start, Request { header, length, zeroed, is_fallible }) = (thread.nursery_next.get(), request);
    if !is_inline(layout, header) || size > MAX_YOUNG_SIZE || start + size > thread.nursery_limit.get() {
        // SAFETY: the caller's promise.
        return unsafe { allocate_slowly(layout, header.bits(), length, zeroed, is_fallible) };
    }
    thread.nursery_next.set(start + size);
    // SAFETY: these are `size` fresh bytes.
    Some(unsafe { lay_out(start as *mut u8, size, layout, request, false) })
}

/// Whether a small object needs no more than room in the nursery, its header and zeroes.
#[inline(always)]
pub fn is_inline(layout: &Layout, header: Header) -> bool {
    !layout.born_old && header.flags == 0
}

/// # Safety
/// `size` fresh bytes start there, which is the size of what is requested.
#[inline(always)]
unsafe fn lay_out(start: *mut u8, size: usize, layout: &Layout, request: Request, is_zeroed: bool) -> Reference {
    let Request { header, length, zeroed, .. } = request;
    let wanted = if zeroed { size - layout.fixed_size } else { usize::from(header.slot_count) * 8 };
    let unzeroed = if is_zeroed { 0 } else { wanted };
    // SAFETY: the caller's promise.
    unsafe {
        start.cast::<Header>().write(header);
        let object = Reference::at(start);
        if layout.item_size != 0 {
            object.initialize(header::LENGTH_OFFSET, length);
        }
        // Most are a few words, for which a call to `memset` costs more than the stores.
        let words = start.add(size - unzeroed).cast::<u64>();
        if unzeroed <= 64 {
            (0..unzeroed / 8).for_each(|i| words.add(i).write_volatile(0))
        } else {
            words.write_bytes(0, unzeroed / 8)
        }
        object
    }
}

/// It takes the parts of a [`Request`], so that the fast path need not put one in memory.
///
/// # Safety
/// As for [`allocate`].
#[cold]
#[inline(never)]
unsafe fn allocate_slowly(
    layout: &'static Layout,
    header: u64,
    length: usize,
    zeroed: bool,
    is_fallible: bool,
) -> Option<Reference> {
    let request = Request { header: Header::from_bits(header), length, zeroed, is_fallible };
    let size = layout.size(length, request.header.slot_count)?;
    let object = heap::with(|spaces| {
        let may_be_young = !layout.born_old && !spaces.allocates_old && size <= MAX_YOUNG_SIZE;
        let young = may_be_young.then(|| spaces.nursery.allocate_past_limit(size)).flatten();
        if young.is_none() && is_fallible && size > MAX_YOUNG_SIZE && spaces.refuses(size) {
            // This is the report, or the next poll would fail too, after the handler has freed the memory.
            thread().take_requests(OUT_OF_MEMORY);
            return None;
        }
        let (start, is_zeroed) = young.map_or_else(|| spaces.old.allocate(size), |start| Some((start, false)))?;
        // SAFETY: these are `size` fresh bytes.
        let object = unsafe { lay_out(start, size, layout, request, is_zeroed) };
        if young.is_none() {
            spaces.adopt(object, size);
        }
        Some(object)
    })?;
    if request.header.flags != 0 {
        object.record().give_extras(object);
    }
    Some(object)
}

impl Spaces {
    /// Takes in an object that is born old. Its fields are remembered, which spares their first stores the barrier.
    fn adopt(&mut self, object: Reference, size: usize) {
        let (layout, header, start) = (object.layout(), object.header(), object.start() as usize);
        let is_leaf = layout.value_words | layout.item_value_words == 0
            && layout.tracing != Tracing::Custom
            && !table::is_dynamic(header.record.into());
        if is_leaf || size > MAX_UNCARDED_SIZE {
            // SAFETY: it holds nothing yet.
            unsafe { object.set_flag(barrier::flags_for(size), true) };
        }
        match size {
            _ if is_leaf => {}
            ..=MAX_UNCARDED_SIZE => self.remembered.add_object(object, size),
            _ => self.remembered.add_cards(object, start..start + layout.fixed_size),
        }
        // A large one is left for the marker to find, so that filling it marks nothing.
        if let Some(marks) = self.cycle.marks().filter(|_| size <= MAX_UNCARDED_SIZE || !self.cycle.is_marking()) {
            marks.insert(object.value());
        }
        self.statistics.allocated_bytes += size as u64;
        self.ask_if_behind();
    }
}

/// Runs `action`, and every object that it makes is born old, so that it never moves.
pub fn unmoving<R>(action: impl FnOnce() -> R) -> R {
    let outer =
        (heap::with(|spaces| std::mem::replace(&mut spaces.allocates_old, true)), thread().nursery_limit.take());
    let _restore = scopeguard::guard(outer, |(allocates_old, limit)| {
        heap::with(|spaces| spaces.allocates_old = allocates_old);
        thread().nursery_limit.set(limit);
    });
    action()
}

/// The address at which the object is, or will be once it is old.
pub(crate) fn identity(object: Reference) -> u64 {
    if !heap::is_young(object.value()) {
        return object.start() as u64;
    }
    // SAFETY: it is about to have one.
    unsafe { object.set_flag(HAS_DESTINATION, true) };
    heap::with(|spaces| {
        let reserve = || spaces.old.allocate(object.size(object.layout())).expect("out of memory").0;
        *spaces.destinations.entry(object.bits()).or_insert_with(reserve) as u64
    })
}

/// How traces allocate: collects if that is due, then returns a reference to `size` uninitialized bytes of the nursery.
///
/// # Safety
/// `size` is a multiple of 8 and at most 64 KB, and the bytes become objects before anything can collect.
pub unsafe fn allocate_polling(cx: Cx, size: usize) -> u64 {
    if thread().nursery_next.get() + size > thread().nursery_limit.get() {
        collect::step(cx, size);
    }
    let start = heap::with(|spaces| spaces.nursery.allocate_past_limit(size)).expect("the step has made room");
    start as u64 + tags::REFERENCE
}
