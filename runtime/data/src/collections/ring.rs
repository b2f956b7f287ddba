//! How a deque is stored. Invariant: its storage is empty or a power of two long, and null outside the items.

use sidewinder_core::prelude::*;

const LEAST_CAPACITY: usize = 8;

#[object]
pub(super) struct Deque {
    pub storage: Array,
    /// Where the leftmost item is.
    head: usize,
    pub length: usize,
    /// `usize::MAX` if there is none.
    pub limit: usize,
    /// Counts changes of the length or order, so that iterators notice them.
    pub changes: usize,
}

sidewinder_core::builtin_handles!(Deque "collections.deque");

#[traced]
impl Deque {
    pub fn empty(record: Record, limit: usize) -> Deque {
        Deque::new_as(record, Array::new(0), 0, 0, limit, 0)
    }

    #[inline(always)]
    fn place(self, index: usize) -> usize {
        self.head().wrapping_add(index) & (self.storage().len() - 1)
    }

    /// `index` is below the length.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.storage().get(self.place(index))
    }

    #[inline(always)]
    pub fn set(self, index: usize, item: Value) {
        self.storage().set(self.place(index), item);
    }

    #[inline(always)]
    fn change_length(self, length: usize) {
        self.set_length(length);
        self.set_changes(self.changes().wrapping_add(1));
    }

    #[inline(always)]
    fn make_room(self) -> Result<()> {
        if self.length() == self.storage().len() { self.grow() } else { Ok(()) }
    }

    #[residual(writes(Deque.storage, Deque.head))]
    #[cold]
    fn grow(self) -> Result<()> {
        let grown = Array::try_new((self.length() * 2).max(LEAST_CAPACITY)).ok_or_else(memory_error)?;
        let (old, head) = (self.storage(), self.head());
        grown.copy_from(0, old, head, old.len() - head);
        grown.copy_from(old.len() - head, old, 0, head);
        self.set_storage(grown);
        self.set_head(0);
        Ok(())
    }

    /// Past the limit, an item leaves at the other end.
    #[inline]
    pub fn push_right(self, item: Value) -> Result<()> {
        self.make_room()?;
        self.set(self.length(), item);
        self.change_length(self.length() + 1);
        if self.length() > self.limit() {
            self.pop_left();
        }
        Ok(())
    }

    #[inline]
    pub fn push_left(self, item: Value) -> Result<()> {
        self.make_room()?;
        self.set_head(self.place(usize::MAX));
        self.set(0, item);
        self.change_length(self.length() + 1);
        if self.length() > self.limit() {
            self.pop_right();
        }
        Ok(())
    }

    /// It is not empty.
    #[inline]
    pub fn pop_right(self) -> Value {
        let last = self.length() - 1;
        let item = self.get(last);
        self.set(last, Value::NULL);
        self.change_length(last);
        item
    }

    #[inline]
    pub fn pop_left(self) -> Value {
        let item = self.get(0);
        self.set(0, Value::NULL);
        self.set_head(self.place(1));
        self.change_length(self.length() - 1);
        item
    }

    /// To the right, by the shorter way.
    #[residual(writes(Deque.head, Deque.changes, Array.items))]
    pub fn rotate(self, steps: i64) {
        let length = self.length();
        if length < 2 {
            return;
        }
        let rightwards = steps.rem_euclid(length as i64) as usize;
        let (count, from, to, shift) = if rightwards <= length / 2 {
            (rightwards, length - 1, usize::MAX, usize::MAX)
        } else {
            (length - rightwards, 0, length, 1)
        };
        for _ in 0..count {
            let item = self.get(from);
            self.set(from, Value::NULL);
            self.set(to, item);
            self.set_head(self.place(shift));
        }
        self.change_length(length);
    }
}

impl Deque {
    pub fn to_vec(self) -> Vec<Value> {
        (0..self.length()).map(|index| self.get(index)).collect()
    }

    pub fn clear(self) {
        self.set_storage(Array::new(0));
        self.set_head(0);
        self.change_length(0);
    }

    /// It is not full.
    pub fn insert(self, index: usize, item: Value) -> Result<()> {
        let (length, steps) = (self.length(), index as i64);
        if index == length {
            return self.push_right(item);
        }
        self.make_room()?;
        self.rotate(-steps);
        self.push_left(item).map(|()| self.rotate(steps))
    }

    pub fn remove(self, index: usize) {
        self.rotate(-(index as i64));
        self.pop_left();
        self.rotate(index as i64);
    }

    pub fn reverse(self) {
        for (low, high) in (0..self.length() / 2).zip((0..self.length()).rev()) {
            let item = self.get(low);
            self.set(low, self.get(high));
            self.set(high, item);
        }
        self.change_length(self.length());
    }
}
