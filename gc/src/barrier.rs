//! The write barrier. Invariant: wherever a reference or a record has been stored into an old object since the last minor
//! collection, the object is remembered, or if it is large, that card of it.
//!
//! It serves both collectors. A minor collection skips the rest of the old space, and while marking is in progress it
//! also marks what it finds there, so nothing hides in an object that the marker has passed.

use crate::address_space::{reserve, truncate};
use crate::collect::Marker;
use crate::handle::Reference;
use crate::header::{CARDED, NEEDS_BARRIER};
use crate::heap;
use crate::places::prefetch;
use crate::thread::thread;
use memmap2::MmapRaw;
use std::io;
use std::ops::Range;

pub const CARD_SIZE: usize = 128;
pub(crate) const MAX_UNCARDED_SIZE: usize = 4096;
/// Past this many bytes to scan, a minor collection is due, which keeps it short.
const BUDGET: usize = 2 << 20;
/// What reaching an object or a card costs, as if it were so many bytes more.
const OVERHEAD: usize = 64;
const CARD_BUDGET: usize = BUDGET / (CARD_SIZE + OVERHEAD);

/// The flags of an old object of this size that is not remembered. One with cards never loses them.
#[inline(always)]
pub(crate) fn flags_for(size: usize) -> u8 {
    if size > MAX_UNCARDED_SIZE { NEEDS_BARRIER | CARDED } else { NEEDS_BARRIER }
}

#[derive(Clone, Copy)]
pub(crate) struct Card {
    pub object: Reference,
    /// Its address, divided by the size of a card.
    number: usize,
}

impl Card {
    /// The numbers of the cards in each stretch that is all dirty, or all clean. Most of a long array is one or the other.
    fn stretches(addresses: Range<usize>, is_dirty: bool) -> impl Iterator<Item = Range<usize>> {
        let (mut next, end) = (addresses.start / CARD_SIZE, addresses.end.div_ceil(CARD_SIZE));
        let find = move |from: usize, is_dirty: bool| {
            // SAFETY: the table covers the old space, and is not written while this is borrowed.
            let cards =
                unsafe { std::slice::from_raw_parts(thread().cards.get().wrapping_add(from) as *const u8, end - from) };
            memchr::memchr(is_dirty.into(), cards).map(|offset| from + offset)
        };
        std::iter::from_fn(move || {
            let start = find(next, is_dirty)?;
            next = find(start, !is_dirty).unwrap_or(end);
            Some(start..next)
        })
    }

    #[inline(always)]
    fn is_dirty(self) -> bool {
        // SAFETY: the table covers the old space.
        unsafe { *self.byte() }
    }

    #[inline(always)]
    pub fn set_dirty(self, is_dirty: bool) {
        // SAFETY: the table covers the old space.
        unsafe { *self.byte() = is_dirty }
    }

    #[inline(always)]
    fn byte(self) -> *mut bool {
        thread().cards.get().wrapping_add(self.number) as *mut bool
    }

    pub fn prefetch(self) {
        [0, CARD_SIZE / 2].into_iter().for_each(|offset| prefetch(self.number * CARD_SIZE + offset));
        prefetch(self.byte() as usize);
    }

    /// Counted from the object's header, where a card starts.
    pub fn words(self) -> Range<usize> {
        let first = (self.number * CARD_SIZE - self.object.start() as usize) / 8;
        first..first + CARD_SIZE / 8
    }
}

pub(crate) struct Remembered {
    table: MmapRaw,
    first_card: usize,
    pub objects: Vec<Reference>,
    object_bytes: usize,
    pub cards: Vec<Card>,
    /// How many of the cards have been found to refer to young objects.
    confirmed: usize,
}

impl Remembered {
    pub fn new(old: Range<usize>) -> io::Result<Remembered> {
        let (table, first_card) = (reserve(old.len() / CARD_SIZE)?, old.start / CARD_SIZE);
        Ok(Remembered { table, first_card, objects: Vec::new(), object_bytes: 0, cards: Vec::new(), confirmed: 0 })
    }

    pub fn reserved(&self) -> usize {
        self.table.len()
    }

    /// Follows the old space.
    pub fn shrink(&mut self, old: Range<usize>) {
        // SAFETY: only old objects have cards.
        unsafe { truncate(&mut self.table, old.len() / CARD_SIZE) };
    }

    pub fn attach(&self) {
        thread().cards.set((self.table.as_ptr() as usize).wrapping_sub(self.first_card));
    }

    pub fn is_full(&self) -> bool {
        self.object_bytes + self.cards.len() * (CARD_SIZE + OVERHEAD) > BUDGET
    }

    /// Call once the lists have been emptied.
    pub fn reset(&mut self) {
        (self.object_bytes, self.confirmed) = (0, 0);
    }

    /// It has no cards, and needs no barrier.
    pub fn add_object(&mut self, object: Reference, size: usize) {
        self.objects.push(object);
        self.object_bytes += size + OVERHEAD;
        self.check_budget();
    }

    /// It has cards.
    pub fn add_cards(&mut self, object: Reference, addresses: Range<usize>) {
        Card::stretches(addresses, false).flatten().for_each(|number| self.add_card(Card { object, number }));
        self.check_budget();
    }

    /// It is clean.
    #[inline]
    fn add_card(&mut self, card: Card) {
        card.set_dirty(true);
        self.cards.push(card);
    }

    fn check_budget(&self) {
        if self.is_full() {
            thread().want_collection();
        }
    }

    /// Code that fills a huge array cannot stop to collect, so it does the scanning itself, and leaves the collector
    /// only the cards that refer to young objects.
    fn refine(&mut self, nursery: Range<usize>, mut marker: Option<&mut Marker>) {
        if self.cards.len() < self.confirmed + 2 * CARD_BUDGET {
            return;
        }
        for index in self.confirmed..self.cards.len() {
            let (card @ Card { object, .. }, mut has_young) = (self.cards[index], false);
            object.for_each_place(object.layout(), card.words(), |value| {
                has_young |= nursery.contains(&(value.bits() as usize));
            });
            if has_young {
                self.cards[self.confirmed] = card;
                self.confirmed += 1;
                continue;
            }
            card.set_dirty(false);
            if let Some(marker) = marker.as_mut().filter(|marker| marker.marks.contains(object.value())) {
                marker.shade_part(object, card.words());
            }
        }
        self.cards.truncate(self.confirmed);
    }
}

/// Whether the next minor collection will look at this address of the old `object`.
pub(crate) fn is_remembered(object: Reference, address: usize) -> bool {
    !object.has_flag(NEEDS_BARRIER)
        || object.has_flag(CARDED) && Card { object, number: address / CARD_SIZE }.is_dirty()
}

pub(crate) fn has_dirty_card(addresses: Range<usize>) -> bool {
    Card::stretches(addresses, true).next().is_some()
}

/// The slow path of a store at `address`, in an object that needs the barrier.
#[cold]
#[inline(never)]
pub fn remember(object: Reference, address: usize) {
    if is_remembered(object, address) {
        return;
    } else if !object.has_flag(CARDED) {
        return remember_run(object, address..address + 1);
    }
    heap::with(|spaces| {
        spaces.remembered.add_card(Card { object, number: address / CARD_SIZE });
        spaces.remembered.check_budget();
        spaces.remembered.refine(spaces.nursery.addresses(), spaces.cycle.marker());
    });
}

/// Likewise for any number of stores.
#[cold]
#[inline(never)]
pub(crate) fn remember_run(object: Reference, addresses: Range<usize>) {
    heap::with(|spaces| {
        if !object.has_flag(CARDED) {
            // SAFETY: it goes into the remembered set.
            unsafe { object.set_flag(NEEDS_BARRIER, false) };
            return spaces.remembered.add_object(object, object.size(object.layout()));
        }
        for start in addresses.clone().step_by(CARD_BUDGET * CARD_SIZE) {
            spaces.remembered.add_cards(object, start..addresses.end.min(start + CARD_BUDGET * CARD_SIZE));
            spaces.remembered.refine(spaces.nursery.addresses(), spaces.cycle.marker());
        }
    });
}

/// The slow path of copying `size` bytes. Only a dirty card of the source can have given the target a young object.
#[cold]
#[inline(never)]
pub(crate) fn remember_copy((target, to): (Reference, usize), (source, from): (Reference, usize), size: usize) {
    let is_passed = |marker: &mut Marker| marker.marks.contains(target.value());
    if !(source.has_flag(CARDED) && target.has_flag(CARDED))
        || heap::with(|spaces| spaces.cycle.marker().is_some_and(is_passed))
    {
        return remember_run(target, to..to + size);
    }
    // The runs may overlap, so all the cards are read before any is written.
    let moved = |number: usize| (number * CARD_SIZE).clamp(from, from + size) - from + to;
    let runs: Vec<_> =
        Card::stretches(from..from + size, true).map(|cards| moved(cards.start)..moved(cards.end)).collect();
    runs.into_iter().for_each(|run| remember_run(target, run));
}
