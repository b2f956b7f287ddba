//! Dicts: entries in the order of insertion, and a hash table of their positions.
//!
//! Invariant: a deleted entry stays, with a null key, until the next rebuild, so the table needs no tombstones. In a
//! namespace the entry of each string key holds a [`Binding`] in place of its value.

use crate::prelude::*;

/// Each is a hash, a key and a value.
#[object]
struct Entries {
    words: [Value],
}

/// Each place is zero, or one more than an entry's position.
#[object]
struct Places {
    places: [u32],
}

#[object]
pub struct Dict {
    pub length: usize,
    /// How many entries there are, deleted ones included.
    pub used: usize,
    entries: Option<Entries>,
    places: Option<Places>,
    /// If it is a namespace: the binding of each name that was ever asked for.
    bindings: Option<Dict>,
}

const ENTRY_WORDS: usize = 3;

enum Search {
    Found(usize),
    Absent,
    /// Only Python code can tell whether the entry at this position has the key.
    Undecided(usize),
}

/// The places that a hash visits, in order.
struct Probe {
    place: usize,
    perturbation: u64,
}

impl Probe {
    #[inline(always)]
    fn new(hash: Value) -> Probe {
        let bits = hash.bits() >> 1;
        Probe { place: bits as usize, perturbation: bits }
    }

    #[inline(always)]
    fn next(&mut self, places: Places) -> usize {
        let place = self.place & (places.len() - 1);
        self.perturbation >>= 5;
        self.place = (place * 5 + 1).wrapping_add(self.perturbation as usize);
        place
    }
}

impl Places {
    #[inline(always)]
    fn add(self, hash: Value, position: usize) {
        let mut probe = Probe::new(hash);
        let free = std::iter::repeat_with(|| probe.next(self)).find(|&place| self.get(place) == 0);
        self.set(free.expect("the search is endless"), u32::try_from(position + 1).expect("out of memory"));
    }
}

#[inline(always)]
fn stored_hash(hash: i64) -> Value {
    Value::from_small_i64(hash << 1 >> 1)
}

impl Dict {
    /// No name may come twice.
    pub fn from_names<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Dict {
        let dict = Dict::empty();
        entries.into_iter().for_each(|(name, value)| dict.append_name(Str::interned(name), value));
        dict
    }
}

#[traced]
impl Dict {
    #[inline(always)]
    pub fn empty() -> Dict {
        Dict::new(0, 0, None, None, None)
    }

    /// An empty instance of `dict` or of a subclass.
    pub fn empty_as(record: Record) -> Dict {
        Dict::new_as(record, 0, 0, None, None, None)
    }

    #[inline]
    pub fn get(self, cx: Cx, key: Value) -> Result<Option<Value>> {
        let mut found = self.try_get(key);
        if found == UNDECIDED {
            found = self.get_hashed(cx, key, hash_key(cx, key, "dict key")?)?;
        }
        Ok(if found.is_null() { None } else { Some(found) })
    }

    #[inline]
    pub fn insert(self, cx: Cx, key: Value, value: Value) -> Result<()> {
        if self.try_insert(key, value) {
            Ok(())
        } else {
            self.insert_hashed(cx, key, hash_key(cx, key, "dict key")?, value)
        }
    }

    /// Null if it is absent, and [`UNDECIDED`] if only Python code could tell.
    #[residual(reads(Dict.length, Dict.entries, Dict.places, Entries.words, Places.places, Binding.current))]
    pub fn try_get(self, key: Value) -> Value {
        match simple_hash(key).map(|hash| self.search(key, hash, &mut Probe::new(stored_hash(hash)))) {
            Some(Search::Found(position)) => self.value_at(position),
            Some(Search::Absent) => Value::NULL,
            _ => UNDECIDED,
        }
    }

    #[residual(writes(Dict.length, Dict.used, Dict.entries, Dict.places, Entries.words, Places.places))]
    fn try_insert(self, key: Value, value: Value) -> bool {
        let Some(hash) = simple_hash(key).filter(|_| self.bindings().is_none()) else { return false };
        match self.search(key, hash, &mut Probe::new(stored_hash(hash))) {
            Search::Found(position) => self.set_word(position, 2, value),
            Search::Absent => self.append(hash, key, value),
            Search::Undecided(_) => return false,
        }
        true
    }

    /// Null if it is absent.
    #[residual]
    pub fn get_hashed(self, cx: Cx, key: Value, hash: i64) -> Result<Value> {
        Ok(self.find(cx, key, hash)?.map_or(Value::NULL, |position| self.value_at(position)))
    }

    #[residual]
    pub fn insert_hashed(self, cx: Cx, key: Value, hash: i64, value: Value) -> Result<()> {
        let position = self.find(cx, key, hash)?;
        self.put(cx, position, (key, hash), value);
        Ok(())
    }

    /// Returns the value that `key` had.
    #[residual]
    pub fn remove(self, cx: Cx, key: Value) -> Result<Option<Value>> {
        self.remove_hashed(cx, key, hash_key(cx, key, "dict key")?)
    }

    #[residual]
    pub fn remove_hashed(self, cx: Cx, key: Value, hash: i64) -> Result<Option<Value>> {
        let Some(position) = self.find(cx, key, hash)? else { return Ok(None) };
        Ok(Some(self.remove_at(cx, position)))
    }

    /// Like the other methods for names, it passes over keys that only Python code could compare with a string.
    #[residual(writes())]
    #[inline]
    pub fn get_name(self, name: Str) -> Option<Value> {
        self.position_of_name(name).map(|position| self.value_at(position))
    }

    #[residual]
    pub fn insert_name(self, cx: Cx, name: Str, value: Value) {
        self.put(cx, self.position_of_name(name), (name.value(), name.hash()), value);
    }

    #[residual]
    pub fn remove_name(self, cx: Cx, name: Str) -> Option<Value> {
        let position = self.position_of_name(name)?;
        Some(self.remove_at(cx, position))
    }

    /// For a name that is absent, in a dict that is no namespace.
    #[residual(writes(Dict.length, Dict.used, Dict.entries, Dict.places, Entries.words, Places.places))]
    pub fn append_name(self, name: Str, value: Value) {
        self.append(name.hash(), name.value(), value);
    }

    /// The first entry from `start` on, with the position after it.
    #[inline]
    pub fn next_entry(self, start: usize) -> Option<(usize, Value, Value)> {
        let entries = if start < self.used() { self.entries()? } else { return None };
        let position = if entries.get(start * ENTRY_WORDS + 1).is_null() { self.next_position(start)? } else { start };
        let stored = entries.get(position * ENTRY_WORDS + 2);
        let value = if self.bindings().is_some()
            && let Some(binding) = Binding::of(stored)
        {
            binding.current()
        } else {
            stored
        };
        Some((position + 1, entries.get(position * ENTRY_WORDS + 1), value))
    }

    #[residual(writes())]
    fn next_position(self, start: usize) -> Option<usize> {
        (start..self.used()).find(|&position| !self.word(position, 1).is_null())
    }

    /// The last entry before `position`, with its own position.
    #[residual(writes())]
    pub fn previous_entry(self, position: usize) -> Option<(usize, Value, Value)> {
        let position = (0..position.min(self.used())).rfind(|&position| !self.word(position, 1).is_null())?;
        Some((position, self.word(position, 1), self.value_at(position)))
    }

    /// Of a namespace.
    #[residual(pure)]
    pub(crate) fn binding(self, name: Str) -> Binding {
        let bindings = self.bindings().expect("it is a namespace");
        bindings.get_name(name).and_then(Binding::of).unwrap_or_else(|| {
            let binding = Binding::holding(Value::NULL);
            bindings.append_name(name, binding.value());
            binding
        })
    }
}

#[collects]
impl Dict {
    #[inline(always)]
    fn word(self, position: usize, part: usize) -> Value {
        self.entries().expect("it has an entry").get(position * ENTRY_WORDS + part)
    }

    #[inline(always)]
    fn set_word(self, position: usize, part: usize, value: Value) {
        self.entries().expect("it has an entry").set(position * ENTRY_WORDS + part, value);
    }

    #[inline(always)]
    fn binding_at(self, position: usize) -> Option<Binding> {
        self.bindings().and_then(|_| Binding::of(self.word(position, 2)))
    }

    #[inline(always)]
    fn value_at(self, position: usize) -> Value {
        self.binding_at(position).map_or_else(|| self.word(position, 2), Binding::get)
    }

    /// Goes on from where `probe` is.
    #[inline(always)]
    fn search(self, key: Value, hash: i64, probe: &mut Probe) -> Search {
        let Some((places, entries)) = self.places().zip(self.entries()) else { return Search::Absent };
        while let Some(position) = (places.get(probe.next(places)) as usize).checked_sub(1) {
            let entry = entries.words().slice(position * ENTRY_WORDS..(position + 1) * ENTRY_WORDS);
            let candidate = entry.get(1);
            if candidate == key {
                return Search::Found(position);
            } else if entry.get(0) == stored_hash(hash) && !candidate.is_null() {
                match simple_equal(candidate, key) {
                    Some(true) => return Search::Found(position),
                    Some(false) => {}
                    None => return Search::Undecided(position),
                }
            }
        }
        Search::Absent
    }

    #[inline(always)]
    fn position_of_name(self, name: Str) -> Option<usize> {
        let hash = name.hash();
        let mut probe = Probe::new(stored_hash(hash));
        loop {
            match self.search(name.value(), hash, &mut probe) {
                Search::Found(position) => return Some(position),
                Search::Undecided(position) if Str::of(self.word(position, 1)).is_some_and(|key| key.equals(name)) => {
                    return Some(position);
                }
                Search::Undecided(_) => {}
                Search::Absent => return None,
            }
        }
    }

    #[inline(always)]
    fn find(self, cx: Cx, key: Value, hash: i64) -> Result<Option<usize>> {
        let mut probe = Probe::new(stored_hash(hash));
        loop {
            let position = match self.search(key, hash, &mut probe) {
                Search::Found(position) => return Ok(Some(position)),
                Search::Absent => return Ok(None),
                Search::Undecided(position) => position,
            };
            let (entries, candidate) = (self.entries(), self.word(position, 1));
            let matches = equal(cx, candidate, key)?;
            // `__eq__` may have changed the dict, and then the search starts again.
            if entries != self.entries() || self.word(position, 1) != candidate {
                probe = Probe::new(stored_hash(hash));
            } else if matches {
                return Ok(Some(position));
            }
        }
    }

    /// `position` is that of the key's entry, if it has one.
    fn put(self, cx: Cx, position: Option<usize>, (key, hash): (Value, i64), value: Value) {
        let binding = match position {
            Some(position) => self.binding_at(position),
            None => self.bindings().and(Str::of(key)).map(|name| self.binding(name)),
        };
        let stored = binding.map_or(value, Binding::value);
        match position {
            Some(position) => self.set_word(position, 2, stored),
            None => self.append(hash, key, stored),
        }
        if let Some(binding) = binding {
            binding.set(cx, value);
        }
    }

    #[inline]
    fn append(self, hash: i64, key: Value, value: Value) {
        if self.used() * ENTRY_WORDS >= self.entries().map_or(0, Entries::len) {
            self.rebuild(self.length() * 2);
        }
        let (position, entries) = (self.used(), self.entries().expect("it has room"));
        entries.set(position * ENTRY_WORDS, stored_hash(hash));
        entries.set(position * ENTRY_WORDS + 1, key);
        entries.set(position * ENTRY_WORDS + 2, value);
        self.places().expect("it has room").add(stored_hash(hash), position);
        self.set_used(position + 1);
        self.set_length(self.length() + 1);
    }

    pub(crate) fn with_room_for(count: usize) -> Dict {
        let dict = Dict::empty();
        dict.rebuild(count);
        dict
    }

    /// Drops the deleted entries, and makes room for `capacity` in all.
    #[inline(never)]
    fn rebuild(self, capacity: usize) {
        let size = (capacity * 3).div_ceil(2).next_power_of_two().max(8);
        let (new, mut filled, mut start) = (Entries::new(size * 2 / 3 * ENTRY_WORDS), 0, 0);
        let first_gap = if self.used() == self.length() { self.used() } else { 0 };
        for end in (first_gap..=self.used()).filter(|&end| end == self.used() || self.word(end, 1).is_null()) {
            if let Some(old) = self.entries().filter(|_| start < end) {
                new.copy_from(filled * ENTRY_WORDS, old, start * ENTRY_WORDS, (end - start) * ENTRY_WORDS);
            }
            (filled, start) = (filled + end - start, end + 1);
        }
        self.set_entries(Some(new));
        let places = Places::new(size);
        (0..self.length()).for_each(|position| places.add(new.get(position * ENTRY_WORDS), position));
        self.set_places(Some(places));
        self.set_used(self.length());
    }

    /// Returns the entry's value.
    fn remove_at(self, cx: Cx, position: usize) -> Value {
        let (value, binding) = (self.value_at(position), self.binding_at(position));
        (1..ENTRY_WORDS).for_each(|part| self.set_word(position, part, Value::NULL));
        self.set_length(self.length() - 1);
        if let Some(binding) = binding {
            binding.set(cx, Value::NULL);
        }
        value
    }

    /// Adds one to the small int under `key`, or to zero. Says whether it could without running Python code.
    #[inline]
    pub fn try_count(self, key: Value) -> bool {
        let Some(hash) = simple_hash(key).filter(|_| self.bindings().is_none()) else { return false };
        match self.search(key, hash, &mut Probe::new(stored_hash(hash))) {
            Search::Found(position)
                if let Some(count) = self.word(position, 2).int().and_then(|n| Value::from_i64(n + 1)) =>
            {
                self.set_word(position, 2, count)
            }
            Search::Absent => self.append(hash, key, from_length(1)),
            _ => return false,
        }
        true
    }

    /// Its entry is given back, so emptying a dict from the end takes linear time.
    pub fn remove_last(self, cx: Cx) -> Option<(Value, Value)> {
        let (position, key, _) = self.previous_entry(self.used())?;
        // What was added last lies on no earlier entry's path through the table, so its place can simply be freed.
        let places = self.places()?;
        for last in (position..self.used()).rev() {
            let mut probe = Probe::new(self.word(last, 0));
            let place =
                std::iter::repeat_with(|| probe.next(places)).find(|&place| places.get(place) as usize == last + 1)?;
            places.set(place, 0);
        }
        self.set_used(position);
        Some((key, self.remove_at(cx, position)))
    }

    /// It must not change meanwhile.
    #[inline]
    pub fn pairs(self) -> impl Iterator<Item = (Value, Value)> {
        let positions = (0..self.used()).filter(move |&position| !self.word(position, 1).is_null());
        positions.map(move |position| (self.word(position, 1), self.value_at(position)))
    }

    pub fn to_vec(self) -> Vec<(Value, Value)> {
        let mut pairs = Vec::with_capacity(self.length());
        pairs.extend(self.pairs());
        pairs
    }

    /// It hashes no key again.
    pub fn insert_all(self, cx: Cx, source: Dict) -> Result<()> {
        if self == source || self.fill_from(source) {
            return Ok(());
        }
        // With no deleted entries, no position changes under an iterator.
        let is_short = (self.length() + source.length()) * ENTRY_WORDS > self.entries().map_or(0, Entries::len);
        if is_short && self.used() == self.length() && source.length() > self.length() / 2 {
            self.rebuild(self.length() + source.length());
        }
        let used = source.used();
        for position in 0..used {
            if let Some((key, hash)) = non_null(source.word(position, 1)).zip(source.word(position, 0).int()) {
                self.insert_hashed(cx, key, hash, source.value_at(position))?;
            }
            if source.used() != used {
                return Err(Type::RuntimeError.error("dict mutated during update"));
            }
        }
        Ok(())
    }

    /// An exact dict that is no namespace. It neither hashes nor compares anything.
    pub fn copy(self) -> Dict {
        let copy = Dict::empty();
        copy.fill_from(self);
        copy
    }

    /// Takes all the entries of `source` if it has none itself and is no namespace, and says whether it has.
    pub fn fill_from(self, source: Dict) -> bool {
        if self.used() > 0 || self.bindings().is_some() {
            return false;
        }
        match source.entries().zip(source.places()) {
            Some((entries, places)) if source.used() == source.length() && source.bindings().is_none() => {
                let (own_entries, own_places) = (Entries::new(entries.len()), Places::new(places.len()));
                own_entries.copy_from(0, entries, 0, source.used() * ENTRY_WORDS);
                own_places.copy_from(0, places, 0, places.len());
                self.set_entries(Some(own_entries));
                self.set_places(Some(own_places));
                self.set_used(source.used());
                self.set_length(source.length());
            }
            _ => (0..source.used()).filter(|&position| !source.word(position, 1).is_null()).for_each(|position| {
                let hash = source.word(position, 0).int().expect("a hash is an int");
                self.append(hash, source.word(position, 1), source.value_at(position));
            }),
        }
        true
    }

    /// Lets code bind to its names, as the globals of a module or the attributes of a class.
    pub fn make_namespace(self) {
        if self.bindings().is_some() {
            return;
        }
        let bindings = Dict::empty();
        for position in 0..self.used() {
            if let Some(name) = Str::of(self.word(position, 1)) {
                let binding = Binding::holding(self.word(position, 2)).value();
                bindings.append_name(name, binding);
                self.set_word(position, 2, binding);
            }
        }
        self.set_bindings(Some(bindings));
    }

    /// Of a namespace, if `name` is bound.
    pub(crate) fn bound_binding(self, name: Str) -> Option<Binding> {
        self.binding_at(self.position_of_name(name)?)
    }
}
