//! Room for the buffers that builtins work in, outside the heap. Rust aborts if it cannot allocate, so one whose size the
//! program decides is asked for here first. Invariant: none is allowed to outgrow the heap's limit.

use crate::errors::{Result, memory_error};

/// The heap's cushion covers less.
const LEAST_PROBED: usize = 1 << 20;

/// Call it before building a result of this size at one go.
#[inline]
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes < LEAST_PROBED { Ok(()) } else { probe(bytes) }
}

#[cold]
fn probe(bytes: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    grow(&mut trial, bytes)?;
    // The compiler would take an allocation that is not used to have succeeded.
    std::hint::black_box(trial);
    Ok(())
}

/// Call it before adding so many items.
#[inline(always)]
pub fn make_room<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    if buffer.capacity() - buffer.len() >= more { Ok(()) } else { grow(buffer, more) }
}

#[inline(always)]
pub fn try_extend<T: Copy>(buffer: &mut Vec<T>, items: &[T]) -> Result<()> {
    make_room(buffer, items.len()).map(|()| buffer.extend_from_slice(items))
}

fn grow<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = buffer.len().saturating_add(more).saturating_mul(size_of::<T>());
    let has_grown = (bytes < LEAST_PROBED || sidewinder_gc::could_take(bytes))
        && (buffer.try_reserve(more).is_ok() || buffer.try_reserve_exact(more + buffer.len() / 8).is_ok());
    if has_grown { Ok(()) } else { Err(memory_error()) }
}

/// Call it now and then in a loop that keeps what it allocates, and cannot poll.
pub fn check_heap() -> Result<()> {
    if sidewinder_gc::could_take(0) { Ok(()) } else { Err(memory_error()) }
}
