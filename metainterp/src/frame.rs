//! Guest frames and argument lists: runs of the value stack, which the collector scans.
//!
//! Natively, reading a slot is a load. The tracer records nothing for it, and instead remembers which trace value each
//! slot holds, so an inlined call has no frame at all. Invariant: every slot above the top of the stack is null.

use sidewinder_gc::Value;
use sidewinder_gc::raw::thread;

/// As one word, a run is its address with its length above.
pub(crate) const LENGTH_SHIFT: u32 = 47;

/// The slots of one guest call, and after them a hidden one for its frame object. Passing it to a portal pops it;
/// otherwise call [`Frame::pop`]. After that it must not be used again.
#[derive(Clone, Copy)]
pub struct Frame {
    first: *mut Value,
    length: usize,
}

/// A read-only part of a frame. It is virtual in traces, until it is passed to a residual function.
#[derive(Clone, Copy)]
pub struct Args(Frame);

#[cold]
#[inline(never)]
fn out_of_range() -> ! {
    panic!("frame index out of range")
}

#[allow(clippy::len_without_is_empty)]
impl Frame {
    pub(crate) const HIDDEN_SLOTS: usize = 1;

    /// Whether there is room for a frame of this length, with some to spare. Ask where it comes from input.
    #[inline(always)]
    pub fn fits(length: usize) -> bool {
        (thread().stack.limit.get() as usize).saturating_sub(thread().stack.top.get() as usize) / size_of::<Value>()
            > length
    }

    /// A frame of null slots.
    ///
    /// # Panics
    /// If the stack is full, which [`can_call`](crate::can_call) foresees.
    #[inline(always)]
    pub fn push(length: usize) -> Frame {
        let first = thread().stack.top.get();
        assert!(
            length < (thread().stack.end.get() as usize - first as usize) / size_of::<Value>(),
            "the value stack is full"
        );
        thread().stack.top.set(first.wrapping_add(length + Frame::HIDDEN_SLOTS));
        Frame { first, length }
    }

    /// Also pops any frames above it.
    #[inline(always)]
    pub fn pop(self) {
        let (mut slot, top) = (self.first, thread().stack.top.get());
        assert!(slot <= top, "this frame was popped before");
        // Most frames are a few words, for which a call to `memset` costs more than the stores.
        while slot < top {
            // SAFETY: it lies in the used part of the stack.
            unsafe { slot.write_volatile(Value::NULL) };
            slot = slot.wrapping_add(1);
        }
        thread().stack.top.set(self.first);
    }

    /// Not counting the hidden slot.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    #[inline(always)]
    fn slot(self, index: usize) -> *mut Value {
        if index >= self.length {
            out_of_range();
        }
        self.first.wrapping_add(index)
    }

    /// A trace is specialized to the index.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        // SAFETY: a frame lies in the stack, and `slot` checks the index.
        unsafe { self.slot(index).read() }
    }

    /// A trace is specialized to the index.
    #[inline(always)]
    pub fn set(self, index: usize, value: Value) {
        // SAFETY: as above. The stack is a root, so it needs no barrier.
        unsafe { self.slot(index).write(value) }
    }

    /// Some of its slots, to pass to a call.
    #[inline(always)]
    pub fn args(self, first: usize, count: usize) -> Args {
        if first > self.length || count > self.length - first {
            out_of_range();
        }
        Args(Frame { first: self.first.wrapping_add(first), length: count })
    }

    #[inline(always)]
    pub(crate) fn address(self) -> u64 {
        self.first as u64
    }

    #[inline(always)]
    pub(crate) fn to_word(self) -> u64 {
        assert!(self.length < 1 << (64 - LENGTH_SHIFT), "traced code cannot hold a frame this long");
        self.address() | (self.length as u64) << LENGTH_SHIFT
    }

    /// # Safety
    /// The word describes a run of the value stack.
    #[inline(always)]
    pub(crate) unsafe fn from_word(word: u64) -> Frame {
        Frame { first: (word & ((1 << LENGTH_SHIFT) - 1)) as *mut Value, length: (word >> LENGTH_SHIFT) as usize }
    }

    /// # Safety
    /// This is a run of the value stack.
    #[inline(always)]
    pub(crate) unsafe fn at(first: *mut Value, length: usize) -> Frame {
        Frame { first, length }
    }

    #[inline(always)]
    pub(crate) fn with_hidden_slots(self) -> Frame {
        Frame { length: self.length + Frame::HIDDEN_SLOTS, ..self }
    }

    pub(crate) fn whole_stack() -> Frame {
        let (first, top) = (thread().stack.base.get(), thread().stack.top.get());
        Frame { first, length: (top as usize - first as usize) / size_of::<Value>() }
    }

    /// The newest frame, which has this length.
    pub(crate) fn topmost(length: usize) -> Frame {
        let stack = Frame::whole_stack();
        stack.args(stack.length.wrapping_sub(length + Frame::HIDDEN_SLOTS), length).0
    }

    /// Grows the last `old_length` slots of the stack to `length`, and returns them.
    #[inline]
    pub(crate) fn extend_stack(old_length: usize, length: usize) -> Frame {
        let first = thread().stack.top.get().wrapping_sub(old_length);
        assert!(first.wrapping_add(length) <= thread().stack.end.get(), "the value stack is full");
        thread().stack.top.set(first.wrapping_add(length));
        Frame { first, length }
    }

    #[inline(always)]
    pub(crate) fn is_topmost(self) -> bool {
        self.first.wrapping_add(self.with_hidden_slots().length) == thread().stack.top.get()
    }
}

impl Args {
    /// How many there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.length == 0
    }

    /// A trace is specialized to the index.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.0.get(index)
    }

    /// Some of them.
    #[inline(always)]
    pub fn slice(self, first: usize, count: usize) -> Args {
        self.0.args(first, count)
    }

    /// Not for traced code.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(move |index| self.get(index))
    }
}

sidewinder_gc::root_as_nothing!(Frame);
sidewinder_gc::root_as_nothing!(Args);

macro_rules! data_as_frame {
    ($ty:ty, $has_frame:expr, $wrap:expr, $unwrap:expr) => {
        // SAFETY: it is one word, which the collector need not see.
        unsafe impl crate::Data for $ty {
            const WORDS: usize = 1;
            const HAS_FRAME: bool = $has_frame;
            fn kinds(kinds: &mut Vec<crate::stage::Kind>) {
                kinds.push(crate::stage::Kind::Frame);
            }
            fn dummy() -> Self {
                $wrap(Frame { first: std::ptr::null_mut(), length: 0 })
            }
            #[inline(always)]
            unsafe fn load(words: &[u64]) -> Self {
                // SAFETY: the caller's promise.
                $wrap(unsafe { Frame::from_word(words[0]) })
            }
            #[inline(always)]
            fn store(self, words: &mut [u64]) {
                words[0] = $unwrap(self).to_word();
            }
        }
    };
}

data_as_frame!(Frame, true, std::convert::identity, std::convert::identity::<Frame>);
data_as_frame!(Args, false, Args, |args: Args| args.0);
