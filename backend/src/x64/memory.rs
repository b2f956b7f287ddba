//! Memory for machine code. Invariant: no page is ever both writable and executable.
//!
//! It is one reservation that never moves, so a 32-bit displacement reaches all code.

use memmap2::{MmapMut, MmapOptions, RemapOptions};
use range_alloc::RangeAllocator;
use region::Protection;
use std::io;
use std::ops::Range;

const ALIGNMENT: usize = 32;
pub(super) const JUMP: u8 = 0xe9;

/// A change to code.
#[derive(Clone, Copy)]
pub(super) enum Patch {
    /// Gives a new target to the jump or call that ends at `end`.
    Branch { end: usize, target: usize },
    /// Overwrites five bytes with a jump.
    Jump { address: usize, target: usize },
}

impl Patch {
    fn range(self) -> Range<usize> {
        match self {
            Patch::Branch { end, .. } => end - 4..end,
            Patch::Jump { address, .. } => address..address + 5,
        }
    }

    /// `code` starts at the address `base`.
    fn apply(self, code: &mut [u8], base: usize) {
        let (Range { start, end }, Patch::Branch { target, .. } | Patch::Jump { target, .. }) = (self.range(), self);
        if matches!(self, Patch::Jump { .. }) {
            code[start - base] = JUMP;
        }
        code[end - base - 4..end - base].copy_from_slice(&(target.wrapping_sub(end) as i32).to_le_bytes());
    }
}

/// Code that has no address yet.
#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// For each jump or call to other code, the offset of its end, and its target.
    pub references: Vec<(usize, usize)>,
}

pub(super) struct CodeMemory {
    memory: MmapMut,
    /// Of addresses.
    ranges: RangeAllocator<usize>,
    /// A page to try protections on. Code that has been made writable must be sure to become executable again.
    trial: MmapMut,
}

impl CodeMemory {
    pub fn new(capacity: usize) -> io::Result<CodeMemory> {
        let memory = MmapOptions::new().len(capacity).no_reserve_swap().map_anon()?;
        let start = memory.as_ptr() as usize;
        Ok(CodeMemory { memory, ranges: RangeAllocator::new(start..start + capacity), trial: MmapMut::map_anon(1)? })
    }

    pub fn install(&mut self, Image { bytes, references }: Image) -> io::Result<Range<usize>> {
        let size = bytes.len().next_multiple_of(ALIGNMENT);
        let range = self.ranges.allocate_range(size).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let written = self.write(range.clone(), |code| {
            code[..bytes.len()].copy_from_slice(&bytes);
            for (end, target) in references {
                Patch::Branch { end: range.start + end, target }.apply(code, range.start);
            }
        });
        written.inspect_err(|_| self.free(range.clone())).map(|()| range)
    }

    pub fn free(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.ranges.free_range(range);
        }
    }

    /// Leaves `room` bytes after the last code.
    pub fn shrink(&mut self, room: usize) {
        let (start, used) = (self.memory.as_ptr() as usize, self.ranges.allocated_ranges().collect::<Vec<_>>());
        let used_end = used.last().map_or(start, |last| last.end);
        let size = (used_end - start).saturating_add(room).next_multiple_of(ALIGNMENT).min(self.memory.len());
        // SAFETY: it does not move, and what goes holds no code and is no longer handed out.
        _ = unsafe { self.memory.remap(size, RemapOptions::new()) };
        self.ranges = RangeAllocator::new(start..start + size);
        let all = self.ranges.allocate_range(size).expect("nothing else is allocated");
        let gap_starts = [all.start].into_iter().chain(used.iter().map(|range| range.end));
        let gap_ends = used.iter().map(|range| range.start).chain([all.end]);
        gap_starts.zip(gap_ends).for_each(|(start, end)| self.free(start..end));
    }

    /// They are all to one trace, so one change of protection serves.
    pub fn patch(&mut self, patches: &[Patch]) {
        let extent = patches.iter().map(|patch| patch.range()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let Some(extent) = extent else { return };
        self.write(extent.clone(), |code| patches.iter().for_each(|patch| patch.apply(code, extent.start)))
            .expect("the system has stopped letting code be changed, and a trace can no longer be kept right");
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.memory[range.start - self.memory.as_ptr() as usize..][..range.len()]
    }

    fn write(&mut self, range: Range<usize>, change: impl FnOnce(&mut [u8])) -> io::Result<()> {
        let start = range.start - self.memory.as_ptr() as usize;
        let place = &mut self.memory[start..][..range.len()];
        // SAFETY: only this thread runs the code, and it returns to none before the pages are executable again.
        unsafe {
            for protection in [Protection::READ_EXECUTE, Protection::NONE] {
                region::protect(self.trial.as_ptr(), 1, protection).map_err(io::Error::other)?;
            }
            region::protect(place.as_ptr(), place.len(), Protection::READ_WRITE).map_err(io::Error::other)?;
            change(place);
            region::protect(place.as_ptr(), place.len(), Protection::READ_EXECUTE).map_err(io::Error::other)
        }
    }
}
