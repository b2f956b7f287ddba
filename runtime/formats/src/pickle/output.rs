//! The bytes of a pickle, and its frames. Invariant: a frame ends only between instructions.

use super::opcodes::FRAME;

/// A frame ends once it is this long, and a longer payload stands outside any.
pub(super) const FRAME_TARGET: usize = 64 * 1024;
/// A shorter one is not worth a header.
const LEAST_FRAME: usize = 4;
const HEADER_SIZE: usize = 9;

#[derive(Default)]
pub(super) struct Output {
    pub bytes: Vec<u8>,
    pub has_frames: bool,
    /// Where the contents of the open frame start.
    frame_start: Option<usize>,
}

sidewinder_gc::root_as_nothing!(Output);

impl Output {
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        if self.has_frames && self.frame_start.is_none() {
            self.bytes.extend([FRAME; HEADER_SIZE]);
            self.frame_start = Some(self.bytes.len());
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// An instruction with an argument of `size` bytes.
    #[inline]
    pub fn numbered(&mut self, opcode: u8, number: u64, size: usize) {
        self.write(&[opcode]);
        self.bytes.extend_from_slice(&number.to_le_bytes()[..size]);
    }

    /// An instruction whose argument is a line.
    pub fn line(&mut self, opcode: u8, text: &[u8]) {
        self.write(&[&[opcode], text, b"\n"].concat());
    }

    pub fn is_frame_full(&self) -> bool {
        self.frame_start.is_some_and(|start| self.bytes.len() - start >= FRAME_TARGET)
    }

    pub fn end_frame(&mut self) {
        let Some(start) = self.frame_start.take() else { return };
        match self.bytes.len() - start {
            ..LEAST_FRAME => drop(self.bytes.drain(start - HEADER_SIZE..start)),
            size => self.bytes[start - HEADER_SIZE + 1..start].copy_from_slice(&(size as u64).to_le_bytes()),
        }
    }
}
