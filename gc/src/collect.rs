//! The two collections. Invariant: a minor one leaves no young object, and a major one always follows a minor one.
//!
//! So marking never meets an object that can move, and the remembered set is empty while the old space is swept.

use crate::handle::Reference;
use crate::header::{FORWARDED, Header, MARKED, NEEDS_BARRIER};
use crate::heap::{self, Config, Spaces};
use crate::thread::{COLLECTION_WANTED, thread};
use crate::{Array, Handle, Value, shadow_stack};

/// In stress mode, one collection in this many is major.
const STRESS_MAJOR_PERIOD: u64 = 257;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Generation {
    Young,
    AsNeeded,
    All,
}

/// Growing by a share of what is live keeps the cost of marking proportional to allocation.
pub(crate) fn next_major_threshold(live: usize, config: &Config) -> usize {
    live + (live / 4 * 3).max(config.nursery_size * 3)
}

#[cold]
#[inline(never)]
pub(crate) fn collect(generation: Generation) {
    heap::with(|spaces| {
        minor(spaces);
        let stressed = spaces.config.stress && spaces.statistics.minor_collections.is_multiple_of(STRESS_MAJOR_PERIOD);
        let due = stressed || spaces.old.bytes > spaces.major_threshold;
        if generation == Generation::All || (generation == Generation::AsNeeded && due) {
            major(spaces);
        }
    });
    thread().poll.set(thread().poll.get() & !COLLECTION_WANTED);
}

fn minor(spaces: &mut Spaces) {
    let pending = std::mem::take(&mut spaces.remembered);
    let mut visitor = Visitor { spaces, pending, major: false };
    visitor.visit_roots();
    visitor.drain();
    spaces.remembered = visitor.pending;
    abandon_destinations(spaces);
    spaces.nursery.reset();
    spaces.statistics.minor_collections += 1;
}

fn major(spaces: &mut Spaces) {
    let mut data = spaces.records.data();
    let mut visitor = Visitor { spaces, pending: Vec::new(), major: true };
    data.iter_mut().for_each(|value| visitor.visit(value));
    visitor.visit_roots();
    visitor.drain();
    spaces.old.sweep(spaces.config.stress);
    spaces.major_threshold = next_major_threshold(spaces.old.bytes, &spaces.config);
    spaces.statistics.major_collections += 1;
    spaces.statistics.live_bytes = spaces.old.bytes;
}

/// The cells kept for objects that died young become garbage that the sweeper can read.
pub(crate) fn abandon_destinations(spaces: &mut Spaces) {
    for (_, cell) in spaces.destinations.drain() {
        // SAFETY: every cell has room for a header, and the sweeper reads no further.
        unsafe { cell.cast::<Header>().write(Header::of_layout(Array::LAYOUT_ID)) };
    }
}

/// What [`Scan`](crate::Scan) shows its values to.
pub struct Visitor<'a> {
    spaces: &'a mut Spaces,
    /// Old objects whose contents have yet to be visited.
    pending: Vec<Reference>,
    major: bool,
}

impl Visitor<'_> {
    /// Keeps `value` alive, and updates it if its object moves. Visiting a value twice is harmless.
    #[inline(always)]
    pub fn visit(&mut self, value: &mut Value) {
        let Some(object) = value.object().map(|object| object.reference()) else { return };
        if self.major {
            self.mark(object);
        } else if self.spaces.nursery.contains(object.bits()) {
            *value = self.evacuate(object).value();
        }
    }

    /// False in a minor collection, when a root that holds only old objects may be skipped.
    pub fn wants_old_objects(&self) -> bool {
        self.major
    }

    #[inline(always)]
    fn mark(&mut self, object: Reference) {
        if !object.has_flag(MARKED) {
            // SAFETY: it has just been reached.
            unsafe { object.set_flag(MARKED, true) };
            self.pending.push(object);
        }
    }

    #[inline]
    fn evacuate(&mut self, object: Reference) -> Reference {
        let forwarding = object.start().cast::<u64>();
        // SAFETY: the object is in the nursery, so it is intact or forwarded. Its new cell is at least its size.
        unsafe {
            if object.has_flag(FORWARDED) {
                return Reference::at((forwarding.read() - u64::from(FORWARDED)) as *mut u8);
            }
            let (size, spaces) = (object.size(object.layout()), &mut *self.spaces);
            let kept = if spaces.destinations.is_empty() { None } else { spaces.destinations.remove(&object.bits()) };
            let cell = kept.or_else(|| spaces.old.allocate(size)).expect("out of memory during a collection");
            cell.copy_from_nonoverlapping(object.start(), size);
            forwarding.write(cell as u64 + u64::from(FORWARDED));
            self.pending.push(Reference::at(cell));
            Reference::at(cell)
        }
    }

    fn visit_roots(&mut self) {
        let thread = thread();
        // SAFETY: the thread's own root, and the used part of its value stack, which nothing borrows across a `cx`
        // call.
        unsafe {
            self.visit_run(thread.globals.as_ptr(), 1);
            self.visit_run(
                thread.stack_base.get(),
                thread.stack_top.get().offset_from_unsigned(thread.stack_base.get()),
            );
        }
        shadow_stack::scan(self);
    }

    /// # Safety
    /// `count` values start at `first`.
    #[inline(always)]
    unsafe fn visit_run(&mut self, first: *mut Value, count: usize) {
        // SAFETY: the caller's promise.
        (0..count).for_each(|index| self.visit(unsafe { &mut *first.add(index) }));
    }

    /// # Safety
    /// For each bit `i` of `mask`, word `i` from `first` is a value.
    #[inline(always)]
    unsafe fn visit_marked(&mut self, first: *mut Value, mut mask: u64) {
        while mask != 0 {
            // SAFETY: the caller's promise.
            self.visit(unsafe { &mut *first.add(mask.trailing_zeros() as usize) });
            mask &= mask - 1;
        }
    }

    fn drain(&mut self) {
        while let Some(object) = self.pending.pop() {
            let (layout, words) = (object.layout(), object.start().cast::<Value>());
            // SAFETY: the layout and the header say where the values are. Afterwards none of them is young.
            unsafe {
                self.visit_marked(words, layout.value_words);
                let first = if layout.item_value_words == 1 && layout.item_size == 8 {
                    layout.fixed_size
                } else {
                    for item in 0..if layout.item_value_words == 0 { 0 } else { object.length(layout) } {
                        let start = layout.fixed_size + item * layout.item_size;
                        self.visit_marked(words.add(start / 8), layout.item_value_words);
                    }
                    object.slots_start(layout)
                };
                self.visit_run(words.add(first / 8), (object.size(layout) - first) / 8);
                object.set_flag(NEEDS_BARRIER, true);
            }
        }
    }
}
