//! A unit as bytes, for caches and for the embedded library.
//!
//! Invariant: the bytes start with a hash of the rest, seeded by the compiler's version. So what is damaged, or was stored by
//! another version, is refused, and the format may change freely.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::unit::CodeUnit;

pub const BYTECODE_VERSION: u64 = match u64::from_str_radix(env!("BYTECODE_VERSION"), 10) {
    Ok(version) => version,
    Err(_) => panic!("the build script gives a number"),
};

fn checksum(body: &[u8]) -> [u8; CHECKSUM_SIZE] {
    xxh3_64_with_seed(body, BYTECODE_VERSION).to_le_bytes()
}

const CHECKSUM_SIZE: usize = 8;

/// One unit within the bytes of its module: its own fields, the size of each child, and then each child in this form.
#[derive(Clone, Debug)]
pub(crate) struct Stored {
    module: Arc<Cow<'static, [u8]>>,
    range: Range<usize>,
    pub filename: Arc<str>,
}

impl Stored {
    fn encode(unit: &CodeUnit) -> Vec<u8> {
        let children: Vec<_> = unit.children.iter().map(|child| Stored::encode(child.unit())).collect();
        let sizes: Vec<_> = children.iter().map(Vec::len).collect();
        let mut bytes = postcard::to_allocvec(&(unit, sizes)).expect("a unit is plain data");
        children.iter().for_each(|child| bytes.extend(child));
        bytes
    }

    pub fn decode(&self) -> Option<Arc<CodeUnit>> {
        let bytes = self.module.get(self.range.clone())?;
        let ((mut unit, sizes), rest): ((CodeUnit, Vec<usize>), _) = postcard::take_from_bytes(bytes).ok()?;
        let mut start = self.range.end - rest.len();
        for (child, size) in unit.children.iter_mut().zip(sizes) {
            child.stored = Some(Stored { range: start..start + size, ..self.clone() });
            start += size;
        }
        unit.filename = self.filename.clone();
        Some(Arc::new(unit))
    }
}

impl CodeUnit {
    /// They leave out the file's name.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = Stored::encode(self);
        [&checksum(&body), &body[..]].concat()
    }

    /// Whether this version's `to_bytes` made them.
    pub fn is_intact(bytes: &[u8]) -> bool {
        bytes.split_first_chunk().is_some_and(|(&stored, body)| stored == checksum(body))
    }

    /// Static bytes are a part of this program, so they are not checked, and what is never called is never read.
    pub fn from_bytes(bytes: Cow<'static, [u8]>, filename: &str) -> Option<Arc<CodeUnit>> {
        if matches!(bytes, Cow::Owned(_)) && !CodeUnit::is_intact(&bytes) {
            return None;
        }
        Stored { range: CHECKSUM_SIZE..bytes.len(), module: Arc::new(bytes), filename: filename.into() }.decode()
    }

    /// With all that it defines.
    pub fn move_to_file(unit: &mut Arc<CodeUnit>, filename: &Arc<str>) {
        let unit = Arc::make_mut(unit);
        unit.filename = filename.clone();
        unit.children.iter_mut().for_each(|child| child.move_to_file(filename));
    }
}
