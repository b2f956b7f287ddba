//! Interned strings. Invariant: at most one living string with each text is interned. The table keeps none alive, so a
//! program may make up names for ever.

use crate::prelude::*;
use sidewinder_gc::Weak;

/// Room for the names that starting up interns.
const FIRST_CAPACITY: usize = 4096;
const RECENT_NAMES: usize = 509;

#[object]
pub(crate) struct Interned {
    /// In open addressing. One that has been cleared stays until the next rebuild.
    references: References,
    /// The low half of each one's hash, so that a search passes over the others without fetching them.
    hashes: ShortHashes,
    used: usize,
    /// Some of them, by the address of the Rust text that they were last made from.
    #[immutable]
    recent: RecentNames,
}

#[object]
struct References {
    references: [Option<Weak>],
}

#[object]
struct ShortHashes {
    hashes: [u32],
}

#[object(cache)]
struct RecentNames {
    names: [Option<Str>],
}

impl Interned {
    pub fn empty() -> Interned {
        Interned::new(
            References::new(FIRST_CAPACITY),
            ShortHashes::new(FIRST_CAPACITY),
            0,
            RecentNames::new(RECENT_NAMES),
        )
    }

    /// The places that a search for `hash` visits, up to the first free one.
    #[inline]
    fn run(self, hash: u32) -> impl Iterator<Item = (usize, Weak)> {
        let references = self.references();
        let places = (hash as usize..).map(move |place| place & (references.len() - 1));
        places.map_while(move |place| Some((place, references.get(place)?)))
    }

    fn add(self, hash: u32, reference: Weak) {
        let free = (hash as usize + self.run(hash).count()) & (self.references().len() - 1);
        self.references().set(free, Some(reference));
        self.hashes().set(free, hash);
        self.set_used(self.used() + 1);
    }

    fn rebuild(self) {
        let (hashes, references) = (self.hashes(), self.references());
        let living: Vec<_> = std::iter::zip(hashes.hashes().iter(), references.references().iter())
            .filter_map(|(hash, reference)| Some((hash, reference.filter(|it| it.target().is_some())?)))
            .collect();
        let capacity = (living.len() * 2).next_power_of_two().max(FIRST_CAPACITY);
        self.set_references(References::new(capacity));
        self.set_hashes(ShortHashes::new(capacity));
        self.set_used(0);
        living.into_iter().for_each(|(hash, reference)| self.add(hash, reference));
    }
}

impl Str {
    pub(super) fn find_interned(self) -> Str {
        let (table, hash) = (vm().interned(), self.hash() as u32);
        let candidates = table.run(hash).filter(|&(place, _)| table.hashes().get(place) == hash);
        let mut living = candidates.filter_map(|(_, reference)| Str::of(reference.target()?.value()));
        living.find(|known| known.equals(self)).unwrap_or_else(|| {
            if table.used() * 3 >= table.references().len() * 2 {
                table.rebuild();
            }
            let exact = self.exact();
            exact.set_is_interned(true);
            table.add(hash, Weak::lasting(exact.object()));
            exact
        })
    }

    /// The runtime asks for the same few names over and over, and finds those without hashing them.
    pub fn interned(text: &str) -> Str {
        let (recent, place) = (vm().interned().recent(), (text.as_ptr() as usize + text.len()) % RECENT_NAMES);
        recent.get(place).filter(|name| name.is(text)).unwrap_or_else(|| {
            let name = Str::from_text(text).intern();
            recent.set(place, Some(name));
            name
        })
    }
}
