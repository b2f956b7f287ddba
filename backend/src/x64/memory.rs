//! Memory for machine code. Invariant: no page is ever both writable and executable.
//!
//! It is one reservation that never moves, so a 32-bit displacement reaches all code.

use memmap2::{MmapMut, MmapOptions};
use region::Protection;
use std::io;

const CAPACITY: usize = 1 << 30;
const ALIGNMENT: usize = 32;

pub(super) struct CodeMemory {
    memory: MmapMut,
    used: usize,
}

impl CodeMemory {
    pub fn new() -> io::Result<CodeMemory> {
        Ok(CodeMemory { memory: MmapOptions::new().len(CAPACITY).no_reserve_swap().map_anon()?, used: 0 })
    }

    /// Where the next code will go.
    pub fn next_address(&self) -> usize {
        self.memory.as_ptr() as usize + self.used
    }

    pub fn append(&mut self, code: &[u8]) -> io::Result<()> {
        if code.len() > CAPACITY - self.used {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.write(self.next_address(), code)?;
        self.used = (self.used + code.len()).next_multiple_of(ALIGNMENT);
        Ok(())
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) -> io::Result<()> {
        let start = address - self.memory.as_ptr() as usize;
        let place = &mut self.memory[start..start + bytes.len()];
        // SAFETY: only this thread runs the code, and it returns to none before the pages are executable again.
        unsafe {
            region::protect(place.as_ptr(), place.len(), Protection::READ_WRITE).map_err(io::Error::other)?;
            place.copy_from_slice(bytes);
            region::protect(place.as_ptr(), place.len(), Protection::READ_EXECUTE).map_err(io::Error::other)
        }
    }
}

/// The operand of a jump or call that ends at `end`.
pub(super) fn displacement(end: usize, target: usize) -> [u8; 4] {
    (target.wrapping_sub(end) as i32).to_le_bytes()
}

/// `jmp target`, to be written at `address`.
pub(super) fn jump(address: usize, target: usize) -> [u8; 5] {
    let [a, b, c, d] = displacement(address + 5, target);
    [0xe9, a, b, c, d]
}
