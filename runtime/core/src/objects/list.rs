//! Lists. Invariant: the storage is at least as long as the list, and null beyond it.

use crate::prelude::*;
use sidewinder_gc::{Items, Native};
use sidewinder_metainterp::is_virtual;

#[object]
pub struct List {
    pub length: usize,
    pub storage: Array,
}

#[traced]
impl List {
    pub fn empty() -> List {
        List::new(0, Array::new(0))
    }

    pub fn from_args(items: Args) -> List {
        let storage = Array::new(items.len());
        #[unroll]
        for index in 0..items.len() {
            storage.set(index, items.get(index));
        }
        List::new(items.len(), storage)
    }

    /// `index` is below the length.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.storage().get(index)
    }

    #[inline(always)]
    pub fn set(self, index: usize, item: Value) {
        self.storage().set(index, item);
    }

    #[inline]
    pub fn push(self, item: Value) -> Result<()> {
        let length = self.length();
        if length >= self.storage().len() {
            self.grow()?;
        }
        self.storage().set(length, item);
        self.set_length(length + 1);
        Ok(())
    }

    /// A list that a trace has not had to allocate yet stays so.
    #[cold]
    fn grow(self) -> Result<()> {
        if !(is_virtual(self.value()) && is_constant(self.length())) {
            return self.reserve(self.length() + 1);
        }
        let grown = Array::new(self.next_capacity());
        grown.copy_from(0, self.storage(), 0, self.length());
        self.set_storage(grown);
        Ok(())
    }

    /// It is in proportion to the length, so that growing is amortized.
    #[inline(always)]
    fn next_capacity(self) -> usize {
        self.length() + self.length() / 2 + 4
    }

    /// Makes room for at least `length` items.
    #[residual(writes(List.storage))]
    pub fn reserve(self, length: usize) -> Result<()> {
        if length > self.storage().len() {
            let grown = Array::try_new(length.max(self.next_capacity())).ok_or_else(memory_error)?;
            grown.copy_from(0, self.storage(), 0, self.length());
            self.set_storage(grown);
        }
        Ok(())
    }
}

/// How an exact instance of a builtin container appends all its items to a list, with no iterator and no Python code.
pub type Lister = fn(Value, List) -> Result<()>;

impl Class {
    pub fn list_with(self, lister: Lister) {
        self.set_lister(Some(Native::new(lister)));
    }
}

impl List {
    /// `items` has so many.
    #[inline]
    pub fn append_all(self, count: usize, items: impl Iterator<Item = Value>) -> Result<()> {
        let end = self.length();
        self.splice(end, 0, count)?;
        let storage = self.storage();
        (end..).zip(items).for_each(|(index, item)| storage.set(index, item));
        Ok(())
    }

    /// Its items are null, and must all be set before Python sees it.
    pub fn with_length(length: usize) -> Result<List> {
        Ok(List::new(length, Array::try_new(length).ok_or_else(memory_error)?))
    }

    pub fn from_slice(items: &[Value]) -> List {
        let storage = Array::new(items.len());
        storage.items().copy_from_slice(items);
        List::new(items.len(), storage)
    }

    /// `action` must not change the list's length.
    #[inline]
    pub fn with_items<R>(self, action: impl FnOnce(Items<Value>) -> R) -> R {
        action(self.storage().items().slice(0..self.length()))
    }

    pub fn to_vec(self) -> Vec<Value> {
        self.with_items(|items| items.iter().collect())
    }

    pub fn to_tuple(self) -> Result<Tuple> {
        Tuple::from_fn(Record::default_of::<Tuple>(), self.length(), |index| self.get(index)).ok_or_else(memory_error)
    }

    /// Replaces `removed` items from `start` on with `added` places, which the caller then fills.
    #[inline]
    pub fn splice(self, start: usize, removed: usize, added: usize) -> Result<()> {
        let (old, new) = (self.length(), self.length() - removed + added);
        if added != removed {
            self.reserve(new)?;
            let storage = self.storage();
            storage.items().slice(start + added..new).copy_from(storage.items().slice(start + removed..old));
            storage.items().slice(new.min(old)..old).fill(Value::NULL);
            self.set_length(new);
        }
        Ok(())
    }
}

#[traced]
impl List {
    /// `list(iterable)`.
    pub fn collect(cx: Cx, iterable: Value) -> Result<List> {
        let list = List::empty();
        list.extend(cx, iterable)?;
        Ok(list)
    }

    #[inline]
    pub fn extend(self, cx: Cx, iterable: Value) -> Result<()> {
        if let Some(consumer) = Consumer::of_new_generator(Purpose::Append, self.value(), iterable) {
            let Some(item) = consumer.first_yielded(cx)? else { return Ok(()) };
            self.push(item)?;
        }
        self.extend_from_any(cx, iterable)
    }
}

#[residual]
impl List {
    fn extend_from_any(self, cx: Cx, iterable: Value) -> Result<()> {
        let end = self.length();
        if let Some(tuple) = Tuple::exactly(iterable) {
            self.splice(end, 0, tuple.len())?;
            self.storage().items().slice(end..self.length()).copy_from_slice(tuple.items());
        } else if let Some(other) = List::exactly(iterable).or((iterable == self.value()).then_some(self)) {
            let count = other.length();
            self.splice(end, 0, count)?;
            self.storage().items().slice(end..end + count).copy_from(other.storage().items().slice(0..count));
        } else if let Some(range) = Range::exactly(iterable) {
            let numbers = (0..range.length()).map(|index| Value::from_small_i64(range.start() + index * range.step()));
            self.append_all(range.length() as usize, numbers)?;
        } else if let Some(lister) = class_of(iterable).lister() {
            lister.get()(iterable, self)?;
        } else {
            let consumer = Consumer::start(cx, Purpose::Append, self.value(), iterable)?;
            // Asking would cost most builtin iterables more than it saves, and nothing can tell that they were not asked.
            if !class_of(iterable).is_builtin() {
                length_hint(cx, iterable)?;
            }
            while let Some(item) = consumer.next_refused(cx)? {
                self.push(item)?;
            }
        }
        Ok(())
    }
}
