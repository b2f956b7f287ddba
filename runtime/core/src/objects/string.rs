//! Strings. Invariant: a string uses the narrowest of 1, 2 and 4 bytes a character that holds all of its own. So
//! indexing takes constant time, lone surrogates work, and equal strings have equal bytes.

use crate::prelude::*;
use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hasher};

#[object]
pub struct Str {
    /// Zero until it is first needed.
    cached_hash: i64,
    /// The logarithm of the bytes in a character.
    #[immutable]
    shift: u8,
    #[immutable]
    data: [u8],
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

    /// The string of one character. Not pure, since `is` tells apart those beyond Latin-1.
    #[residual(writes())]
    pub fn character(code: u32) -> Str {
        let Ok(byte) = u8::try_from(code) else { return Str::from_units(&[code]) };
        Str::of(vm().characters().get(byte.into())).unwrap_or_else(|| {
            let made = Str::new(0, 0, &[byte]);
            vm().characters().set(byte.into(), made.value());
            made
        })
    }

    #[residual(pure)]
    #[inline]
    #[allow(clippy::useless_conversion)]
    pub fn code_at(self, index: usize) -> u32 {
        with_units!(self.units(), |units| units[index].into())
    }

    #[residual(pure)]
    #[inline]
    pub fn equals(self, other: Str) -> bool {
        self == other || self.shift() == other.shift() && self.data() == other.data()
    }

    #[residual(pure)]
    #[inline(always)]
    pub fn hash(self) -> i64 {
        if self.cached_hash() == 0 { self.first_hash() } else { self.cached_hash() }
    }

    /// The one exact string with this text. Attribute names are interned, and compared by identity.
    #[residual(pure)]
    pub fn intern(self) -> Str {
        let table = vm().interned();
        table.get_name(self).and_then(Str::of).unwrap_or_else(|| {
            let exact = if self.record().is_default() { self } else { self.with_record(Record::default_of::<Str>()) };
            table.append_name(exact, exact.value());
            exact
        })
    }
}

impl Str {
    #[inline(never)]
    fn first_hash(self) -> i64 {
        let mut hasher = foldhash::quality::FixedState::with_seed(vm().hash_seed()).build_hasher();
        hasher.write(self.data());
        // Positive, and small enough to need no big int.
        self.set_cached_hash((hasher.finish() >> 3).max(1) as i64);
        self.cached_hash()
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
    pub fn from_units<U: Copy + Into<u32> + bytemuck::Pod>(units: &[U]) -> Str {
        let widest = if size_of::<U>() == 1 { 0 } else { units.iter().fold(0, |all, &unit| all | unit.into()) };
        let shift = u8::from(widest > 0xff) + u8::from(widest > 0xffff);
        if size_of::<U>() == 1 << shift {
            return Str::new(0, shift, bytemuck::cast_slice(units));
        }
        let byte = |index: usize| units[index >> shift].into().to_ne_bytes()[index & ((1 << shift) - 1)];
        Str::new_from_fn(Record::default_of::<Str>(), 0, shift, units.len() << shift, byte)
    }

    pub fn from_text(text: &str) -> Str {
        if text.is_ascii() {
            Str::from_units(text.as_bytes())
        } else {
            Str::from_units(&text.chars().map(u32::from).collect::<Vec<_>>())
        }
    }

    pub fn interned(text: &str) -> Str {
        Str::from_text(text).intern()
    }

    /// A copy, as an instance of a subclass or of `str` itself.
    pub fn with_record(self, record: Record) -> Str {
        Str::new_as(record, 0, self.shift(), self.data())
    }

    pub fn size_in_bytes(self) -> usize {
        self.len()
    }

    /// `count` copies of each part in turn.
    pub fn concatenate(parts: &[Str], count: usize) -> Result<Str> {
        let shift = parts.iter().map(|part| part.shift()).max().filter(|_| count > 0).unwrap_or(0);
        let mut data = Vec::new();
        let size = parts.iter().map(|part| part.length() << shift).sum();
        check_size(size)?;
        data.try_reserve_exact(size).map_err(|_| memory_error())?;
        for part in parts.iter().filter(|_| count > 0) {
            if part.shift() == shift {
                data.extend_from_slice(part.data());
            } else {
                part.codes().for_each(|code| data.extend_from_slice(&code.to_ne_bytes()[..1 << shift]));
            }
        }
        Str::try_new(0, shift, &repeat_bytes(data, count)?).ok_or_else(memory_error)
    }

    pub fn substring(self, range: std::ops::Range<usize>) -> Str {
        with_units!(self.units(), |units| Str::from_units(&units[range]))
    }

    pub fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + '_ {
        (0..self.length()).map(|index| self.code_at(index))
    }

    pub fn to_codes(self) -> Vec<u32> {
        self.codes().collect()
    }

    pub fn is(self, text: &str) -> bool {
        self.codes().eq(text.chars().map(u32::from))
    }

    pub fn compare(self, other: Str) -> Ordering {
        if self.shift() == 0 && other.shift() == 0 {
            self.data().cmp(other.data())
        } else {
            self.codes().cmp(other.codes())
        }
    }
}

/// Doubles what it has, so a short run takes few copies.
pub fn repeat_bytes(mut data: Vec<u8>, count: usize) -> Result<Vec<u8>> {
    let size = data.len().checked_mul(count).ok_or_else(memory_error)?;
    check_size(size)?;
    data.truncate(size);
    data.try_reserve_exact(size - data.len()).map_err(|_| memory_error())?;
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
        self.codes().try_for_each(|code| match char::from_u32(code) {
            Some(character) => f.write_char(character),
            None => write!(f, "\\u{code:04x}"),
        })
    }
}
