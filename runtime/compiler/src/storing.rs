//! A unit as bytes, for caches and for the embedded library.
//!
//! Invariant: the bytes start with a hash of the rest, seeded by the compiler's version. So what is damaged, or was stored by
//! another version, is refused, and the format may change freely.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::unit::CodeUnit;

pub const BYTECODE_VERSION: u64 = match u64::from_str_radix(env!("BYTECODE_VERSION"), 10) {
    Ok(version) => version,
    Err(_) => panic!("the build script gives a number"),
};

fn checksum(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, BYTECODE_VERSION).to_le_bytes()
}

impl CodeUnit {
    /// They leave out the file's name.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).expect("a unit is plain data");
        [&checksum(&body), &body[..]].concat()
    }

    /// Whether this version's `to_bytes` made them.
    pub fn is_intact(bytes: &[u8]) -> bool {
        bytes.split_first_chunk().is_some_and(|(&stored, body)| stored == checksum(body))
    }

    pub fn from_bytes(bytes: &[u8], filename: &str) -> Option<Arc<CodeUnit>> {
        let mut unit = postcard::from_bytes(bytes.get(8..).filter(|_| CodeUnit::is_intact(bytes))?).ok()?;
        CodeUnit::move_to_file(&mut unit, &filename.into());
        Some(unit)
    }

    /// With all that it defines.
    pub fn move_to_file(unit: &mut Arc<CodeUnit>, filename: &Arc<str>) {
        let unit = Arc::make_mut(unit);
        unit.filename = filename.clone();
        unit.children.iter_mut().for_each(|child| child.move_to_file(filename));
    }
}
