//! Sets. Invariant: the table grows and is probed exactly as CPython's is, because programs' output depends on the
//! order in which sets of numbers iterate.

use crate::prelude::*;

#[object]
pub struct Set {
    pub length: usize,
    /// The places in use, and those that were.
    filled: usize,
    /// A key for each place: null if it was never used, and `UNDECIDED` if its key was removed.
    keys: Array,
    hashes: Hashes,
    /// Where `pop` goes on from.
    finger: usize,
}

#[object]
struct Hashes {
    hashes: [i64],
}

/// It holds a set that nothing else can reach.
#[object]
pub struct FrozenSet {
    #[immutable]
    pub members: Set,
    /// These two are zero until they are first needed.
    #[zeroed]
    cached_hash: i64,
    #[zeroed]
    cached_summary: u64,
}

impl FrozenSet {
    /// A bit for each member, chosen by its hash. It has all the bits of any subset's.
    #[inline]
    pub fn summary(self) -> u64 {
        if self.cached_summary() == 0 {
            self.set_cached_summary(self.members().entries().fold(0, |all, (_, hash)| all | 1 << (hash & 63)));
        }
        self.cached_summary()
    }

    /// CPython's, which does not depend on the order.
    pub fn hash(self) -> i64 {
        if self.cached_hash() == 0 {
            let hashes = self.members().entries().map(|(_, hash)| hash as u64);
            let mixed = hashes.fold(0, |all, hash| all ^ (hash ^ 89_869_747 ^ hash << 16).wrapping_mul(3_644_798_167));
            let sized = mixed ^ (self.members().length() as u64 + 1).wrapping_mul(1_927_868_237);
            let hash = (sized ^ sized >> 11 ^ sized >> 25).wrapping_mul(69_069).wrapping_add(907_133_923) as i64;
            self.set_cached_hash(if hash == -1 { 590_923_713 } else { hash });
        }
        self.cached_hash()
    }
}

enum Search {
    Found(usize),
    /// With the place for the key.
    Absent(usize),
    /// Only Python code can tell whether this place has the key.
    Undecided(usize),
}

const MIN_SIZE: usize = 8;
const LINEAR_PROBES: usize = 9;

/// The places that a hash visits: short runs of neighbours, scattered by the hash's upper bits.
struct Probe {
    run: usize,
    offset: usize,
    perturbation: u64,
    mask: usize,
    /// The last place passed whose key had been removed.
    vacated: Option<usize>,
}

impl Probe {
    #[inline(always)]
    fn new(hash: i64, size: usize) -> Probe {
        Probe { run: hash as usize & (size - 1), offset: 0, perturbation: hash as u64, mask: size - 1, vacated: None }
    }

    #[inline(always)]
    fn next(&mut self) -> usize {
        if self.offset > if self.run + LINEAR_PROBES <= self.mask { LINEAR_PROBES } else { 0 } {
            self.perturbation >>= 5;
            (self.run, self.offset) = ((self.run * 5 + 1).wrapping_add(self.perturbation as usize) & self.mask, 0);
        }
        self.offset += 1;
        self.run + self.offset - 1
    }
}

#[traced]
impl Set {
    pub fn empty_as(record: Record) -> Set {
        Set::new_as(record, 0, 0, Array::new(MIN_SIZE), Hashes::new(MIN_SIZE), 0)
    }

    pub fn empty() -> Set {
        Set::empty_as(const { Record::default_of::<Set>() })
    }

    /// The table of either kind of set.
    #[inline]
    pub fn members_of(value: Value) -> Option<Set> {
        if let Some(frozen) = FrozenSet::of(value) { Some(frozen.members()) } else { Set::of(value) }
    }

    /// Nothing may change it afterwards.
    pub fn frozen(self) -> FrozenSet {
        FrozenSet::new(self)
    }

    #[inline]
    pub fn contains(self, cx: Cx, key: Value) -> Result<bool> {
        if let Some(is_there) = self.try_contains(key) { Ok(is_there) } else { self.contains_any(cx, key) }
    }

    #[inline]
    pub fn add(self, cx: Cx, key: Value) -> Result<()> {
        if self.try_add(key) { Ok(()) } else { self.add_any(cx, key) }
    }

    #[inline]
    pub fn update(self, cx: Cx, iterable: Value) -> Result<()> {
        if let Some(consumer) = Consumer::of_new_generator(Purpose::Add, self.value(), iterable) {
            let Some(key) = consumer.first_yielded(cx)? else { return Ok(()) };
            self.add_any(cx, key)?;
        }
        self.update_from_any(cx, iterable)
    }

    /// `None` if only Python code could tell.
    #[residual(writes())]
    pub(crate) fn try_contains(self, key: Value) -> Option<bool> {
        let hash = simple_hash(key)?;
        match self.search(key, hash, &mut Probe::new(hash, self.keys().len())) {
            Search::Found(_) => Some(true),
            Search::Absent(_) => Some(false),
            Search::Undecided(_) => None,
        }
    }

    /// Says whether it could, without running Python code. No trace loads the places themselves.
    #[residual(writes(Set.length, Set.filled, Set.keys, Set.hashes))]
    pub(crate) fn try_add(self, key: Value) -> bool {
        let Some(hash) = simple_hash(key) else { return false };
        match self.search(key, hash, &mut Probe::new(hash, self.keys().len())) {
            Search::Found(_) => {}
            Search::Absent(place) => self.fill(place, key, hash),
            Search::Undecided(_) => return false,
        }
        true
    }
}

#[residual]
impl Set {
    fn contains_any(self, cx: Cx, key: Value) -> Result<bool> {
        let hash = hash_key(cx, key, "set element")?;
        self.contains_hashed(cx, key, hash)
    }

    fn add_any(self, cx: Cx, key: Value) -> Result<()> {
        let hash = hash_key(cx, key, "set element")?;
        self.add_hashed(cx, key, hash)
    }

    pub fn clear(self) {
        self.take_from(Set::empty());
    }

    /// Says whether it was there.
    pub fn discard(self, cx: Cx, key: Value) -> Result<bool> {
        let hash = hash_key(cx, key, "set element")?;
        self.discard_hashed(cx, key, hash)
    }

    fn update_from_any(self, cx: Cx, iterable: Value) -> Result<()> {
        if let Some(other) = Set::members_of(iterable) {
            self.make_room_for(other.length());
            if self.filled() == 0 && self.keys().len() == other.keys().len() && other.filled() == other.length() {
                self.keys().items().copy_from(other.keys().items());
                self.hashes().hashes().copy_from(other.hashes().hashes());
                self.set_filled(other.length());
                self.set_length(other.length());
                return Ok(());
            }
            let mut place = 0;
            while let Some((next, key, hash)) = other.next_member(place) {
                self.add_hashed(cx, key, hash)?;
                place = next;
            }
            return Ok(());
        }
        self.make_room_for(Dict::exactly(iterable).map_or(0, Dict::length));
        let consumer = Consumer::start(cx, Purpose::Add, self.value(), iterable)?;
        while let Some(key) = consumer.next_refused(cx)? {
            self.add_any(cx, key)?;
        }
        Ok(())
    }

    /// The first member from `place` on: the place after it, its key and its hash.
    #[residual(writes())]
    #[inline]
    pub fn next_member(self, place: usize) -> Option<(usize, Value, i64)> {
        let keys = self.keys();
        let place = (place..keys.len()).find(|&place| !matches!(keys.get(place), Value::NULL | UNDECIDED))?;
        Some((place + 1, keys.get(place), self.hashes().get(place)))
    }
}

#[collects]
impl Set {
    /// Goes on from where `probe` is.
    #[inline(always)]
    fn search(self, key: Value, hash: i64, probe: &mut Probe) -> Search {
        let (keys, hashes) = (self.keys(), self.hashes());
        loop {
            let place = probe.next();
            match keys.get(place) {
                Value::NULL => return Search::Absent(probe.vacated.unwrap_or(place)),
                UNDECIDED => probe.vacated = Some(place),
                candidate if hashes.get(place) == hash => match simple_equal(candidate, key) {
                    Some(true) => return Search::Found(place),
                    Some(false) => {}
                    None => return Search::Undecided(place),
                },
                _ => {}
            }
        }
    }

    /// The place that has the key, or else the one for it.
    #[inline(always)]
    fn find(self, cx: Cx, key: Value, hash: i64) -> Result<std::result::Result<usize, usize>> {
        match self.search(key, hash, &mut Probe::new(hash, self.keys().len())) {
            Search::Found(place) => Ok(Ok(place)),
            Search::Absent(place) => Ok(Err(place)),
            Search::Undecided(_) => self.find_by_asking(cx, key, hash),
        }
    }

    #[cold]
    fn find_by_asking(self, cx: Cx, key: Value, hash: i64) -> Result<std::result::Result<usize, usize>> {
        let mut probe = Probe::new(hash, self.keys().len());
        loop {
            let place = match self.search(key, hash, &mut probe) {
                Search::Found(place) => return Ok(Ok(place)),
                Search::Absent(place) => return Ok(Err(place)),
                Search::Undecided(place) => place,
            };
            let (keys, candidate) = (self.keys(), self.keys().get(place));
            let matches = equal(cx, candidate, key)?;
            // `__eq__` may have changed the set, and then the search starts again.
            if keys != self.keys() || keys.get(place) != candidate {
                probe = Probe::new(hash, self.keys().len());
            } else if matches {
                return Ok(Ok(place));
            }
        }
    }

    #[inline(always)]
    pub fn contains_hashed(self, cx: Cx, key: Value, hash: i64) -> Result<bool> {
        Ok(self.find(cx, key, hash)?.is_ok())
    }

    #[inline]
    pub fn discard_hashed(self, cx: Cx, key: Value, hash: i64) -> Result<bool> {
        Ok(self.find(cx, key, hash)?.map(|place| self.remove_at(place)).is_ok())
    }

    #[inline(always)]
    pub fn add_hashed(self, cx: Cx, key: Value, hash: i64) -> Result<()> {
        if let Err(place) = self.find(cx, key, hash)? {
            self.fill(place, key, hash);
        }
        Ok(())
    }

    #[inline]
    fn fill(self, place: usize, key: Value, hash: i64) {
        let was_unused = self.keys().get(place).is_null();
        self.keys().set(place, key);
        self.hashes().set(place, hash);
        self.set_length(self.length() + 1);
        self.set_filled(self.filled() + usize::from(was_unused));
        if was_unused && self.is_crowded(0) {
            self.refit();
        }
    }

    fn refit(self) {
        self.rebuild(self.length() * if self.length() > 50_000 { 2 } else { 4 });
    }

    /// Call after removing many keys.
    pub fn tidy(self) {
        if self.filled() - self.length() > (self.keys().len() - 1) / 4 {
            self.refit();
        }
    }

    /// A set of constants, made without running Python code.
    pub(crate) fn of_constants(keys: impl Iterator<Item = Value>) -> Set {
        let set = Set::empty();
        for key in keys {
            let hash = constant_hash(key);
            let mut probe = Probe::new(hash, set.keys().len());
            let mut searches = std::iter::repeat_with(|| set.search(key, hash, &mut probe));
            if let Some(Search::Absent(place)) = searches.find(|search| !matches!(search, Search::Undecided(_))) {
                set.fill(place, key, hash);
            }
        }
        set
    }

    fn remove_at(self, place: usize) {
        self.keys().set(place, UNDECIDED);
        self.set_length(self.length() - 1);
    }

    /// The places in use. Testing 64 at a time spares a branch for each that no processor could predict.
    #[inline(always)]
    pub(super) fn places_from(self, start: usize) -> impl Iterator<Item = usize> {
        let (keys, mut next_run, mut run, mut in_use) = (self.keys(), start, 0, 0_u64);
        std::iter::from_fn(move || {
            while in_use == 0 {
                (run, next_run) = (next_run, keys.len().min(next_run + 64));
                if run >= next_run {
                    return None;
                }
                let note = |all: u64, key| all << 1 | u64::from(key != Value::NULL) & u64::from(key != UNDECIDED);
                in_use = keys.items().slice(run..next_run).iter().rev().fold(0, note);
            }
            let offset = in_use.trailing_zeros() as usize;
            in_use &= in_use - 1;
            Some(run + offset)
        })
    }

    #[inline(always)]
    pub(super) fn key_at(self, place: usize) -> Value {
        self.keys().get(place)
    }

    /// Each key with its hash, in the order of iteration.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (Value, i64)> {
        let (keys, hashes) = (self.keys(), self.hashes());
        self.places_from(0).map(move |place| (keys.get(place), hashes.get(place)))
    }

    /// A set of the members of which being in `other` is `expected`. `None` if only Python code could tell.
    pub fn try_select(self, other: Set, expected: bool) -> Option<Set> {
        let selected = Set::empty();
        for (key, hash) in self.entries() {
            match other.search(key, hash, &mut Probe::new(hash, other.keys().len())) {
                Search::Undecided(_) => return None,
                found if matches!(found, Search::Found(_)) != expected => {}
                _ => selected.fill(unused_place(selected.keys(), hash), key, hash),
            }
        }
        Some(selected)
    }

    pub fn pop(self) -> Option<Value> {
        let (next, key, _) =
            self.next_member(self.finger() & (self.keys().len() - 1)).or_else(|| self.next_member(0))?;
        self.remove_at(next - 1);
        self.set_finger(next);
        Some(key)
    }

    /// Replaces its members with those of `other`, which must not be used again.
    pub fn take_from(self, other: Set) {
        self.set_keys(other.keys());
        self.set_hashes(other.hashes());
        self.set_filled(other.filled());
        self.set_length(other.length());
    }

    fn is_crowded(self, more: usize) -> bool {
        (self.filled() + more) * 5 >= (self.keys().len() - 1) * 3
    }

    fn make_room_for(self, more: usize) {
        if more > 0 && self.is_crowded(more) {
            self.rebuild((self.length() + more) * 2);
        }
    }

    fn rebuild(self, more_than: usize) {
        let size = (more_than + 1).next_power_of_two().max(MIN_SIZE);
        let (keys, hashes) = (Array::new(size), Hashes::new(size));
        for (key, hash) in self.entries() {
            let free = unused_place(keys, hash);
            keys.set(free, key);
            hashes.set(free, hash);
        }
        self.set_keys(keys);
        self.set_hashes(hashes);
        self.set_filled(self.length());
    }
}

#[inline(always)]
fn unused_place(keys: Array, hash: i64) -> usize {
    let mut probe = Probe::new(hash, keys.len());
    std::iter::repeat_with(|| probe.next()).find(|&place| keys.get(place).is_null()).expect("the search is endless")
}
