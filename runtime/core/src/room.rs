//! Room for the buffers that builtins work in, outside the heap. Rust aborts if it cannot allocate, so one whose size the
//! program decides is asked for here first. Invariant: none outgrows both the heap's limit and a fixed multiple of an argument.

use crate::errors::{Result, memory_error};
use sidewinder_compiler::system_grants;
use sidewinder_gc::could_take;

/// The heap's cushion covers less.
const LEAST_PROBED: usize = 1 << 20;

/// For a text as codes, and a buffer of as many again that grows by doubling.
pub const SCRATCH_PER_CHARACTER: usize = 4 * size_of::<u32>();

/// Call it before building a result of this size at one go.
#[inline]
pub fn check_size(bytes: usize) -> Result<()> {
    enough(has_room_for(bytes))
}

#[inline]
pub fn has_room_for(bytes: usize) -> bool {
    bytes < LEAST_PROBED || probe(bytes, bytes)
}

/// Call it before working through an argument of `size` bytes, in buffers of `scratch` in all, to a result like it.
#[inline]
pub fn check_scratch(size: usize, scratch: usize) -> Result<()> {
    enough(scratch < LEAST_PROBED || probe(size, scratch))
}

#[cold]
fn probe(in_heap: usize, outside: usize) -> bool {
    could_take(in_heap) && system_grants(outside)
}

/// Call it before adding so many items.
#[inline(always)]
pub fn make_room<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    enough(buffer.capacity() - buffer.len() >= more || grow(buffer, more))
}

#[inline(always)]
pub fn try_extend<T: Copy>(buffer: &mut Vec<T>, items: &[T]) -> Result<()> {
    make_room(buffer, items.len()).map(|()| buffer.extend_from_slice(items))
}

fn grow<T>(buffer: &mut Vec<T>, more: usize) -> bool {
    // Codes may become a string of one byte a character.
    let item_size = if size_of::<T>() == size_of::<u32>() { 1 } else { size_of::<T>() };
    let bytes = buffer.len().saturating_add(more).saturating_mul(item_size);
    (bytes < LEAST_PROBED || could_take(bytes))
        && (buffer.try_reserve(more).is_ok() || buffer.try_reserve_exact(more + buffer.len() / 8).is_ok())
}

/// Call it now and then in a loop that keeps what it allocates, and cannot poll.
pub fn check_heap() -> Result<()> {
    enough(could_take(0))
}

#[inline(always)]
fn enough(has_room: bool) -> Result<()> {
    if has_room { Ok(()) } else { Err(memory_error()) }
}
