//! A heap, and allocation from it. Invariant: a heap is entered by one thread at a time, and a thread is inside one
//! heap.

use crate::Value;
use crate::collect::{self, Generation};
use crate::cx::{Cx, Entry};
use crate::handle::Reference;
use crate::header::{self, Header};
use crate::layout::Layout;
use crate::nursery::Nursery;
use crate::old_space::OldSpace;
use crate::record::Table;
use crate::thread::{self, thread};
use memmap2::{MmapMut, MmapOptions};
use std::collections::HashMap;
use std::io;

/// Bigger objects are born old: copying them would cost more than it saves.
const MAX_YOUNG_SIZE: usize = 64 << 10;
const VALUE_STACK_SIZE: usize = 1 << 30;
const VALUE_STACK_RESERVE: usize = 32 << 20;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// In bytes.
    pub nursery_size: usize,
    /// Collect wherever it is allowed, fully now and then, and poison what moved or was freed.
    pub stress: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config { nursery_size: 4 << 20, stress: false }
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    pub minor_collections: u64,
    pub major_collections: u64,
    /// The size of the old space after the last major collection.
    pub live_bytes: usize,
}

pub(crate) struct Spaces {
    pub config: Config,
    pub nursery: Nursery,
    pub old: OldSpace,
    pub records: Table,
    /// The old objects that may refer to young ones.
    pub remembered: Vec<Reference>,
    /// For each young object whose identity was asked for, the old cell that it will move to.
    pub destinations: HashMap<u64, *mut u8>,
    /// The size of the old space at which the next major collection is due.
    pub major_threshold: usize,
    pub statistics: Statistics,
    value_stack: MmapMut,
    globals: Value,
}

pub struct Heap(Box<Spaces>);

// SAFETY: outside `enter`, nothing but the heap itself refers to its objects, and their Rust payloads are `Send`.
unsafe impl Send for Heap {}

impl Heap {
    /// Fails if the system refuses the address space.
    pub fn new(config: Config) -> io::Result<Heap> {
        Ok(Heap(Box::new(Spaces {
            nursery: Nursery::new(config.nursery_size.max(MAX_YOUNG_SIZE).next_multiple_of(8), config.stress)?,
            old: OldSpace::new(),
            records: Table::new()?,
            remembered: Vec::new(),
            destinations: HashMap::new(),
            major_threshold: collect::next_major_threshold(0, &config),
            statistics: Statistics::default(),
            value_stack: MmapOptions::new().len(VALUE_STACK_SIZE).no_reserve_swap().map_anon()?,
            globals: Value::NULL,
            config,
        })))
    }

    /// Runs a function on this heap. `Send` keeps handles from going in or coming out; what should last until the next
    /// time belongs in [`set_globals`].
    ///
    /// # Panics
    /// If this thread is inside a heap already.
    pub fn enter<A: Send, R: Send>(&mut self, entry: Entry<A, R>, argument: A) -> R {
        // SAFETY: all that could be live meanwhile belongs to the entry, which roots it.
        unsafe { self.enter_unrooted(|cx| entry.call(cx, argument)) }
    }

    /// # Safety
    /// `action` holds no reference that it has not rooted whenever it passes `cx` on.
    #[doc(hidden)]
    pub unsafe fn enter_unrooted<R: Send>(&mut self, action: impl FnOnce(Cx) -> R + Send) -> R {
        assert!(thread().spaces.get().is_null(), "this thread is inside a heap already");
        let _entered = Entered::new(&mut self.0);
        // SAFETY: the heap has just been entered, so no reference to it is live.
        action(unsafe { Cx::assume() })
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // Nothing is marked, so this destroys every object. It needs only the records, wherever the thread is.
        let outer = thread().records.replace(self.0.records.entries().as_mut_ptr());
        collect::abandon_destinations(&mut self.0);
        self.0.old.sweep(false);
        thread().records.set(outer);
    }
}

struct Entered;

impl Entered {
    fn new(spaces: &mut Spaces) -> Entered {
        let (thread, stack) = (thread(), spaces.value_stack.as_mut_ptr_range());
        spaces.nursery.open();
        thread.poll.set(if spaces.config.stress { thread::STRESS } else { 0 });
        thread.stack_base.set(stack.start.cast());
        thread.stack_top.set(stack.start.cast());
        thread.stack_end.set(stack.end.cast());
        thread.stack_limit.set(stack.end.wrapping_sub(VALUE_STACK_RESERVE).cast());
        thread.globals.set(spaces.globals);
        thread.records.set(spaces.records.entries().as_mut_ptr());
        thread.spaces.set(spaces);
        Entered
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        let thread = thread();
        // A panic leaves records and frames behind.
        thread.shadow_stack.set(std::ptr::null_mut());
        let used = thread.stack_top.replace(thread.stack_base.get()) as usize - thread.stack_base.get() as usize;
        collect::collect(Generation::Young);
        with(|spaces| {
            spaces.value_stack[..used].fill(0);
            spaces.globals = thread.globals.get();
        });
        thread.clear();
    }
}

/// `action` must not call this again.
#[inline(always)]
pub(crate) fn with<R>(action: impl FnOnce(&mut Spaces) -> R) -> R {
    // SAFETY: the pointer is set only while `enter` borrows the heap, and uses of it do not nest.
    action(unsafe { thread().spaces.get().as_mut() }.expect("no heap has been entered on this thread"))
}

/// The one root that belongs to the heap itself, for a guest's global state.
#[inline(always)]
pub fn globals() -> Value {
    thread().globals.get()
}

pub fn set_globals(value: Value) {
    with(|_| thread().globals.set(value));
}

pub fn statistics() -> Statistics {
    with(|spaces| spaces.statistics)
}

pub fn is_young(value: Value) -> bool {
    value.object().is_some() && with(|spaces| spaces.nursery.contains(value.bits()))
}

/// Empties the nursery, after which no existing object will ever move.
pub fn promote_all(_: Cx) {
    collect::collect(Generation::Young);
}

/// The write barrier's slow path. Invariant: an old object that refers to a young one is remembered. A minor
/// collection can therefore skip the rest of the old space.
#[cold]
#[inline(never)]
pub extern "C" fn remember(object: Reference) {
    // SAFETY: it goes into the remembered set.
    unsafe { object.set_flag(header::NEEDS_BARRIER, false) };
    with(|spaces| spaces.remembered.push(object));
}

pub(crate) fn identity(object: Reference) -> u64 {
    with(|spaces| {
        if !spaces.nursery.contains(object.bits()) {
            return object.start() as u64;
        }
        let size = object.size(object.layout());
        let reserve = || spaces.old.allocate(size).expect("out of memory");
        *spaces.destinations.entry(object.bits()).or_insert_with(reserve) as u64
    })
}

/// Makes an object with null slots, and never collects. `None` if it is too large for the system.
///
/// # Safety
/// `header` is that of a record with `layout`. The caller initializes the fields, and the items unless it asks for
/// them `zeroed`, before anything can collect. Those stores need no barrier.
#[inline(always)]
pub unsafe fn allocate(layout: &Layout, header: Header, length: usize, zeroed: bool) -> Option<Reference> {
    let (thread, size) = (thread(), layout.size(length, header.slot_count)?);
    let mut start = thread.nursery_next.get() as *mut u8;
    let mut unzeroed = if zeroed { size - layout.fixed_size } else { usize::from(header.slot_count) * 8 };
    if !layout.born_old && size <= MAX_YOUNG_SIZE && start as usize + size <= thread.nursery_limit.get() {
        thread.nursery_next.set(start as usize + size);
    } else {
        (start, unzeroed) = (allocate_zeroed_slowly(size, layout.born_old)?, 0);
    }
    // SAFETY: these are `size` fresh bytes.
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
        Some(object)
    }
}

#[cold]
#[inline(never)]
fn allocate_zeroed_slowly(size: usize, born_old: bool) -> Option<*mut u8> {
    with(|spaces| {
        if !born_old
            && size <= MAX_YOUNG_SIZE
            && let Some(start) = spaces.nursery.allocate_past_limit(size)
        {
            // SAFETY: these are `size` fresh bytes.
            unsafe { start.write_bytes(0, size) };
            return Some(start);
        }
        let start = spaces.old.allocate_zeroed(size)?;
        // SAFETY: the caller makes it an object before the next collection. Being born remembered spares it barriers.
        spaces.remembered.push(unsafe { Reference::at(start) });
        if spaces.old.bytes > spaces.major_threshold {
            thread().want_collection();
        }
        Some(start)
    })
}

/// How traces allocate: collects if the nursery is full, then returns a reference to `size` uninitialized bytes of the
/// nursery.
///
/// # Safety
/// `size` is a multiple of 8 and at most 64 KB, and the bytes become objects before anything can collect.
pub unsafe fn allocate_polling(_: Cx, size: usize) -> u64 {
    if thread().nursery_next.get() + size > thread().nursery_limit.get() {
        collect::collect(Generation::AsNeeded);
    }
    let start = with(|spaces| spaces.nursery.allocate_past_limit(size)).expect("an empty nursery has room");
    start as u64 + crate::value::tags::REFERENCE
}
