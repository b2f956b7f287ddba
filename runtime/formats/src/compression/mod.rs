//! `zlib`, `_bz2` and `_lzma`. Invariant: each library is behind [`Codec`], and one loop drives them all.

mod bzip;
mod flate;
mod streams;
mod xz;
mod xz_filters;
mod xz_module;
mod zlib;

use sidewinder_core::prelude::*;

pub(crate) const MODULES: &[Definition] = definitions![bzip::initialize, xz_module::initialize, zlib::initialize];

const FIRST_OUTPUT_SIZE: usize = 16 * 1024;
/// The libraries count in 32 bits.
const MAX_STEP_SIZE: usize = 1 << 30;

struct Progress {
    consumed: usize,
    produced: usize,
    has_ended: bool,
}

/// A compressor or a decompressor.
trait Codec: Send {
    /// If it `is_last`, no more input will come before all the output is wanted.
    fn step(&mut self, input: &[u8], output: &mut [u8], is_last: bool) -> Result<Progress>;

    /// The number of the integrity check that the stream has been found to use.
    fn check(&self) -> Option<u32> {
        None
    }
}

struct Outcome {
    output: Vec<u8>,
    consumed: usize,
    has_ended: bool,
}

/// Runs until the stream ends, the input is used up, or there are `limit` bytes of output.
fn pump(codec: &mut dyn Codec, input: &[u8], limit: usize, is_last: bool) -> Result<Outcome> {
    let (mut output, mut consumed, mut filled) = (Vec::new(), 0, 0);
    loop {
        if filled == output.len() {
            let size = limit.min(filled + filled.clamp(FIRST_OUTPUT_SIZE, MAX_STEP_SIZE));
            make_room(&mut output, size - filled)?;
            output.resize(size, 0);
        }
        let end = input.len().min(consumed + MAX_STEP_SIZE);
        let progress = codec.step(&input[consumed..end], &mut output[filled..], is_last && end == input.len())?;
        (consumed, filled) = (consumed + progress.consumed, filled + progress.produced);
        let is_idle = filled < output.len() && (consumed == input.len() || progress.consumed + progress.produced == 0);
        if progress.has_ended || filled == limit || is_idle {
            output.truncate(filled);
            return Ok(Outcome { output, consumed, has_ended: progress.has_ended });
        }
    }
}

/// An argument that C takes as an `int`.
fn small(number: Option<i64>, default: i32) -> Result<i32> {
    let complaint = |_| Type::OverflowError.error("Python int too large to convert to C int");
    number.map_or(Ok(default), |number| i32::try_from(number).map_err(complaint))
}
