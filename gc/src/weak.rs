//! Weak references, which are also ephemerons, and tables of them.
//!
//! Invariant: one is cleared by the collection that finds its target reachable only weakly. Its target is never younger than
//! it is, so a minor collection meets all that it may have to clear, and needs no list of them.

use crate::finalize::{Finalizer, Pending};
use crate::places::for_each_referent;
use crate::{Array, Object, Value, heap, object};
use std::cmp::Reverse;

#[derive(Clone, Copy)]
struct Callback(Option<Finalizer>);

crate::plain!(Callback);

/// In place of a callback's argument, it marks one made by [`Weak::lasting`].
const LASTING: Value = Value::immediate(1);

/// Refers to an object without keeping it alive.
#[object(sealed, unsafe_weak)]
pub struct Weak {
    referent: Value,
    /// It lives for as long as both this and the target do. Beside a callback, it is a serial number instead.
    attached: Value,
    #[immutable]
    callback: Callback,
    #[immutable]
    argument: Value,
}

impl Weak {
    /// It lasts until a collection finds `target` unreachable.
    pub fn to(target: Object) -> Weak {
        Weak::ephemeron(target, Value::NULL)
    }

    /// It keeps `dependent` alive while `target` is. That `dependent` refers to `target` does not count.
    pub fn ephemeron(target: Object, dependent: Value) -> Weak {
        Weak::new(target.value(), dependent, Callback(None), Value::NULL)
    }

    /// If it is still reachable when it is cleared, `callback` is given `argument` at a later poll, like a finalizer.
    /// The callbacks of one target run together, the newest first. Of the targets that one collection finds dead, the one
    /// with the oldest callback goes first.
    pub fn with_callback(target: Object, callback: Finalizer, argument: Value) -> Weak {
        let serial = heap::with(|spaces| spaces.finalizers.number_callback());
        Weak::new(target.value(), serial, Callback(Some(callback)), argument)
    }

    /// Unlike the others, it is not cleared if a finalizer can still reach `target`. That suits a table of interned strings.
    ///
    /// # Panics
    /// If `target` refers to anything. Reading the reference must be able to keep it alive without tracing it.
    pub fn lasting(target: Object) -> Weak {
        for_each_referent(target.value(), &mut |_| {
            panic!("the target of a lasting reference cannot refer to anything")
        });
        Weak::new(target.value(), Value::NULL, Callback(None), LASTING)
    }

    pub(crate) fn is_lasting(self) -> bool {
        self.argument() == LASTING && self.callback().0.is_none()
    }

    /// `None` once it has been cleared.
    pub fn target(self) -> Option<Object> {
        let target = self.referent().object()?;
        let Some(marks) = heap::with(|spaces| spaces.cycle.final_marks()) else { return Some(target) };
        if self.is_lasting() {
            marks.insert(target.value());
        }
        marks.contains(target.value()).then_some(target)
    }

    /// `None` once it has been cleared.
    pub fn dependent(self) -> Option<Value> {
        self.target().map(|_| self.callback().0.map_or(self.attached(), |_| Value::NULL))
    }

    /// The target, the dependent and the callback's argument.
    pub(crate) fn parts(self) -> (Value, Value, Value) {
        (self.referent(), self.attached(), self.argument())
    }

    /// Returns the callback, unless it was cleared before.
    pub(crate) fn clear(self) -> Option<Cleared> {
        let (target, serial, argument) = self.parts();
        self.set_referent(Value::NULL);
        self.set_attached(Value::NULL);
        let callback = Pending { finalizer: self.callback().0?, argument };
        Some(Cleared { callback, target: target.bits(), serial: serial.int()? })
    }
}

/// The callback of a reference that has just been cleared.
pub(crate) struct Cleared {
    pub callback: Pending,
    /// Its address, which tells targets apart only within one collection.
    target: u64,
    serial: i64,
}

impl Cleared {
    /// In the order that [`Weak::with_callback`] promises. They are all that one collection has cleared.
    pub fn in_order(mut all: Vec<Cleared>) -> Vec<Pending> {
        all.sort_unstable_by_key(|cleared| (cleared.target, Reverse(cleared.serial)));
        let mut groups: Vec<_> = all.chunk_by(|a, b| a.target == b.target).collect();
        groups.sort_unstable_by_key(|group| group.last().map(|oldest| oldest.serial));
        groups.into_iter().flatten().map(|cleared| cleared.callback).collect()
    }
}

/// Maps objects, by identity, to values that it keeps only for as long as something else keeps their keys.
#[object(sealed)]
pub struct WeakTable {
    /// Ephemerons, in open addressing. One that has been cleared stays until the next rebuild.
    places: Array,
    used: usize,
}

impl WeakTable {
    /// It grows as it is filled.
    pub fn empty() -> WeakTable {
        WeakTable::new(Array::new(8), 0)
    }

    /// The place of the key's entry, or else the free one for it.
    fn search(self, key: Object) -> (usize, Option<Weak>) {
        let (places, start) = (self.places(), key.identity_hash() as usize);
        let all =
            (0..).map(|step| start.wrapping_add(step) % places.len()).map(|place| (place, Weak::of(places.get(place))));
        { all }
            .find(|(_, entry)| entry.is_none_or(|entry| entry.referent() == key.value()))
            .expect("the search is endless")
    }

    /// What was inserted under this very object.
    pub fn get(self, key: Object) -> Option<Value> {
        self.search(key).1.map(Weak::attached)
    }

    /// It replaces what `key` had.
    pub fn insert(self, key: Object, value: Value) {
        if self.used() * 2 >= self.places().len() {
            self.rebuild();
        }
        // A new entry, since marking may have passed the old one.
        self.put(key, Weak::ephemeron(key, value));
    }

    fn put(self, key: Object, entry: Weak) {
        let (place, replaced) = self.search(key);
        self.places().set(place, entry.value());
        self.set_used(self.used() + usize::from(replaced.is_none()));
    }

    /// Returns what `key` had.
    pub fn remove(self, key: Object) -> Option<Value> {
        let entry = self.search(key).1?;
        let value = entry.attached();
        entry.clear();
        Some(value)
    }

    fn live(self) -> impl Iterator<Item = (Object, Weak)> {
        let places = self.places();
        (0..places.len())
            .filter_map(move |place| Weak::of(places.get(place)))
            .filter_map(|entry| Some((entry.target()?, entry)))
    }

    /// Those whose keys have not been found dead, in no order.
    pub fn entries(self) -> Vec<(Object, Value)> {
        self.live().map(|(key, entry)| (key, entry.attached())).collect()
    }

    fn rebuild(self) {
        let live: Vec<_> = self.live().collect();
        self.set_places(Array::new((live.len() * 4).max(8)));
        self.set_used(0);
        live.into_iter().for_each(|(key, entry)| self.put(key, entry));
    }
}
