//! Strings. Invariant: a string uses the narrowest of 1, 2 and 4 bytes a character that holds all of its own. So
//! indexing takes constant time, lone surrogates work, and equal strings have equal bytes.

use crate::prelude::*;
use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hasher};

#[object(own_casts)]
pub struct Str {
    /// Zero until it is first needed.
    #[zeroed]
    cached_hash: i64,
    #[zeroed]
    pub(super) is_interned: bool,
    /// The logarithm of the bytes in a character.
    #[immutable]
    pub(super) shift: u8,
    #[immutable]
    pub(super) data: [u8],
}

/// The one string for each Latin-1 character, and then the empty one.
#[object]
pub(crate) struct ShortStrings {
    #[immutable]
    strings: [Str],
}

const EMPTY: usize = 256;

impl ShortStrings {
    pub fn all() -> ShortStrings {
        let characters = (0..=u8::MAX).map(|byte| Str::new(0, &[byte]));
        ShortStrings::new(&characters.chain([Str::new(0, &[])]).collect::<Vec<_>>())
    }
}

/// The characters of a string. All access goes through this, so that the representation can change.
#[derive(Clone, Copy)]
pub enum Units<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u16]),
    Full(&'a [u32]),
}

/// Evaluates `$body` with `$slice` bound to the units, whatever their width.
#[macro_export]
macro_rules! with_units {
    ($units:expr, |$slice:ident| $body:expr) => {
        match $units {
            $crate::Units::Narrow($slice) => $body,
            $crate::Units::Wide($slice) => $body,
            $crate::Units::Full($slice) => $body,
        }
    };
}

#[traced]
impl Str {
    /// In characters.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.len() >> self.shift()
    }

    #[inline(always)]
    pub fn empty() -> Str {
        vm().short_strings().get(EMPTY)
    }

    #[inline(always)]
    pub fn character(code: u32) -> Str {
        if (code as usize) < EMPTY { vm().short_strings().get(code as usize) } else { Str::wide_character(code) }
    }

    /// Not pure, since `is` tells its results apart.
    #[residual(writes())]
    fn wide_character(code: u32) -> Str {
        Str::from_units(&[code])
    }

    #[inline(always)]
    pub fn code_at(self, index: usize) -> u32 {
        if self.shift() == 0 { self.get(index) as u32 } else { self.wide_code_at(index) }
    }

    #[residual(pure)]
    #[inline]
    #[allow(clippy::useless_conversion)]
    fn wide_code_at(self, index: usize) -> u32 {
        with_units!(self.units(), |units| units[index].into())
    }

    #[inline(always)]
    pub fn equals(self, other: Str) -> bool {
        // A trace compares with a character in place. A string of one byte is narrow.
        if is_constant(other) && other.len() == 1 {
            self.len() == 1 && self.get(0) == other.get(0)
        } else {
            self.has_text_of(other)
        }
    }

    #[residual(pure)]
    #[inline]
    fn has_text_of(self, other: Str) -> bool {
        self == other || self.shift() == other.shift() && are_same_bytes(self.data(), other.data())
    }

    #[residual(writes())]
    pub fn from_int(n: i64) -> Str {
        Str::from_units(itoa::Buffer::new().format(n).as_bytes())
    }

    /// `self + suffix`.
    #[residual(writes())]
    pub fn followed_by(self, suffix: Str) -> Result<Str> {
        if self.shift() != suffix.shift() || self.len() == 0 || suffix.len() == 0 {
            return Str::concatenate(&[self, suffix]);
        }
        Str::from_runs(self.shift(), &[self.data(), suffix.data()]).ok_or_else(memory_error)
    }

    #[residual(pure)]
    #[inline(always)]
    pub fn hash(self) -> i64 {
        if self.cached_hash() == 0 { self.first_hash() } else { self.cached_hash() }
    }

    /// The one exact string with this text. Attribute names are interned, and compared by identity.
    #[residual(pure)]
    #[inline(always)]
    pub fn intern(self) -> Str {
        if self.is_interned() { self } else { self.find_interned() }
    }
}

/// Most strings are short, and for those two loads that may overlap cost less than a call to `memcmp`.
#[inline(always)]
fn are_same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (bytes.first_chunk(), bytes.last_chunk())
    }
    match a.len() {
        length if length != b.len() => false,
        2..4 => ends::<2>(a) == ends(b),
        4..8 => ends::<4>(a) == ends(b),
        8..=16 => ends::<8>(a) == ends(b),
        _ => a == b,
    }
}

/// Positive, and small enough to need no big int.
pub fn hash_bytes(data: &[u8]) -> i64 {
    let mut hasher = foldhash::quality::FixedState::with_seed(vm().hash_seed()).build_hasher();
    hasher.write(data);
    (hasher.finish() >> 3).max(1) as i64
}

impl Str {
    #[inline(never)]
    fn first_hash(self) -> i64 {
        self.set_cached_hash(hash_bytes(self.data()));
        self.cached_hash()
    }

    /// Itself, unless it is an instance of a subclass.
    pub fn exact(self) -> Str {
        if self.record().is_default() { self } else { self.with_record(Record::default_of::<Str>()) }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        match self.shift() {
            0 => Units::Narrow(self.data()),
            1 => Units::Wide(bytemuck::cast_slice(self.data())),
            _ => Units::Full(bytemuck::cast_slice(self.data())),
        }
    }

    /// From code points of any width.
    #[inline]
    pub fn from_units<U: Copy + Into<u32> + bytemuck::Pod>(units: &[U]) -> Str {
        match *units {
            [] => return Str::empty(),
            [only] if (only.into() as usize) < EMPTY => return Str::character(only.into()),
            _ => {}
        }
        let widest = if size_of::<U>() == 1 { 0 } else { units.iter().fold(0, |all, &unit| all | unit.into()) };
        let (record, shift) = (Record::default_of::<Str>(), u8::from(widest > 0xff) + u8::from(widest > 0xffff));
        if size_of::<U>() == 1 << shift {
            Str::new(shift, bytemuck::cast_slice(units))
        } else if shift == 0 {
            Str::new_from_fn(record, 0, units.len(), |index| units[index].into() as u8)
        } else {
            Str::new_from_fn(record, 1, units.len() * 2, |index| units[index / 2].into().to_ne_bytes()[index % 2])
        }
    }

    /// From the Latin-1 character at each position.
    #[inline]
    pub fn from_narrow(length: usize, character_at: impl Fn(usize) -> u8) -> Str {
        match length {
            0 => Str::empty(),
            1 => Str::character(character_at(0).into()),
            _ => Str::new_from_fn(Record::default_of::<Str>(), 0, length, character_at),
        }
    }

    pub fn from_text(text: &str) -> Str {
        if text.is_ascii() {
            Str::from_units(text.as_bytes())
        } else {
            Str::from_units(&text.chars().map(u32::from).collect::<Vec<_>>())
        }
    }

    /// A copy, as an instance of a subclass or of `str` itself.
    pub fn with_record(self, record: Record) -> Str {
        Str::new_as(record, self.shift(), self.data())
    }

    pub fn size_in_bytes(self) -> usize {
        self.len()
    }

    pub fn concatenate(parts: &[Str]) -> Result<Str> {
        Str::join(parts.iter().copied())
    }

    /// It goes through the parts twice.
    pub fn join(parts: impl Iterator<Item = Str> + Clone) -> Result<Str> {
        let (length, shift) =
            parts.clone().fold((0, 0), |(length, shift), part| (part.length() + length, part.shift().max(shift)));
        if length <= 1 {
            return Ok(parts.clone().find(|part| part.len() > 0).map_or(Str::empty(), Str::exact));
        }
        let draft = Str::draft(shift, length << shift).ok_or_else(memory_error)?;
        let mut filled = 0;
        let mut put = |bytes: &[u8]| {
            match *bytes {
                [only] => draft.items().set(filled, only),
                _ => draft.items().slice(filled..filled + bytes.len()).copy_from_slice(bytes),
            }
            filled += bytes.len();
        };
        parts.for_each(|part| match part.shift() == shift {
            true => put(part.data()),
            false => part.codes().for_each(|code| put(&code.to_ne_bytes()[..1 << shift])),
        });
        Ok(draft.finish(length << shift))
    }

    pub fn repeat(self, count: usize) -> Result<Str> {
        if count == 0 || self.len() == 0 {
            return Ok(Str::empty());
        }
        Str::try_new(self.shift(), &repeat_bytes(self.data().to_vec(), count)?).ok_or_else(memory_error)
    }

    #[inline]
    pub fn substring(self, range: std::ops::Range<usize>) -> Str {
        if range.len() == self.length() && self.record().is_default() {
            return self;
        }
        with_units!(self.units(), |units| Str::from_units(&units[range]))
    }

    /// Its bytes, if they are all ASCII.
    pub fn ascii(&self) -> Option<&[u8]> {
        (self.shift() == 0 && self.data().is_ascii()).then(|| self.data())
    }

    pub fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + '_ {
        (0..self.length()).map(|index| self.code_at(index))
    }

    #[allow(clippy::useless_conversion)]
    pub fn to_codes(self) -> Vec<u32> {
        with_units!(self.units(), |units| units.iter().copied().map(Into::into).collect())
    }

    /// Its codes, if there is room to work on them.
    pub fn working_codes(self) -> Result<Vec<u32>> {
        check_scratch(self.size_in_bytes(), self.length() * SCRATCH_PER_CHARACTER).map(|()| self.to_codes())
    }

    pub fn is(self, text: &str) -> bool {
        if text.is_ascii() {
            self.shift() == 0 && are_same_bytes(self.data(), text.as_bytes())
        } else {
            self.codes().eq(text.chars().map(u32::from))
        }
    }

    #[allow(clippy::useless_conversion)]
    pub fn compare(self, other: Str) -> Ordering {
        if self.shift() == 0 && other.shift() == 0 {
            self.data().cmp(other.data())
        } else {
            with_units!(self.units(), |left| with_units!(other.units(), |right| {
                left.iter().map(|&unit| u32::from(unit)).cmp(right.iter().map(|&unit| u32::from(unit)))
            }))
        }
    }
}

/// Doubles what it has, so a short run takes few copies.
pub fn repeat_bytes(mut data: Vec<u8>, count: usize) -> Result<Vec<u8>> {
    let size = data.len().checked_mul(count).ok_or_else(memory_error)?;
    data.truncate(size);
    let more = size - data.len();
    make_room(&mut data, more)?;
    while data.len() < size {
        data.extend_from_within(..data.len().min(size - data.len()));
    }
    Ok(data)
}

const _: () = assert!(cfg!(target_endian = "little"), "narrowing a character keeps its first bytes");

impl From<String> for Str {
    fn from(text: String) -> Str {
        Str::from_text(&text)
    }
}

/// For messages. A lone surrogate is shown as its escape.
impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(text) = self.ascii().and_then(|bytes| str::from_utf8(bytes).ok()) {
            return f.write_str(text);
        }
        self.codes().try_for_each(|code| match char::from_u32(code) {
            Some(character) => f.write_char(character),
            None => write!(f, "\\u{code:04x}"),
        })
    }
}
