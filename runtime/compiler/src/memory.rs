//! The memory that compiling takes. Neither the parser nor the passes survive an allocation that fails, so a long source
//! is refused beforehand unless the system would grant what it is likely to need.

use memmap2::MmapMut;
use ruff_python_ast::token::TokenKind;

use crate::error::{CompileError, ErrorKind};

/// A list of numbers keeps half of this in use, and a file of calls three quarters.
const BYTES_PER_TOKEN: usize = 192;
/// Of a long literal: in the tree, as a constant at four bytes a character, and on its way there.
const BYTES_PER_CHARACTER: usize = 12;
/// The VM's cushion covers less.
const LEAST_PROBED: usize = 4 << 20;

/// How many it counts as, with the scope that it may open or the statement that it ends.
pub(crate) fn weight(token: TokenKind) -> usize {
    match token {
        TokenKind::Def | TokenKind::Class | TokenKind::Lambda | TokenKind::For => 8,
        TokenKind::Newline | TokenKind::Semi => 3,
        _ => 1,
    }
}

pub(crate) fn check_memory(tokens: usize, characters: usize, stack_size: usize) -> Result<(), CompileError> {
    let size = tokens * BYTES_PER_TOKEN + characters * BYTES_PER_CHARACTER + stack_size;
    if size < LEAST_PROBED || system_grants(size) {
        return Ok(());
    }
    let message = format!("compiling this source may take {} MB, which the system refuses", size >> 20);
    Err(CompileError::unplaced(message).with_kind(ErrorKind::OutOfMemory))
}

/// Whether `malloc` could supply so much at once. It is asked second, since freeing a big block makes it hoard more.
pub fn system_grants(bytes: usize) -> bool {
    MmapMut::map_anon(bytes).is_ok() || {
        let mut trial = Vec::<u8>::new();
        let is_granted = trial.try_reserve_exact(bytes).is_ok();
        // An allocation that is not used would be optimized away, and taken to have succeeded.
        std::hint::black_box(trial);
        is_granted
    }
}
