//! `_bz2`.

use super::streams::{COMPRESSING, CodecStream, DECOMPRESSING, add_class};
use super::{Codec, Progress, small};
use bzip2::{Action, Compress, Compression, Decompress, Status};
use sidewinder_core::prelude::*;

/// What a compressor allocates for each level, by the library's manual.
const BYTES_PER_LEVEL: usize = 800_000;

#[builtin(name = "_bz2")]
pub(super) fn initialize(cx: Cx, module: Module) {
    add_class(cx, module, "_bz2.BZ2Compressor", COMPRESSING, definitions![new_compressor]);
    add_class(cx, module, "_bz2.BZ2Decompressor", DECOMPRESSING, definitions![new_decompressor]);
}

#[builtin(static_method, name = "__new__")]
fn new_compressor(_class: Class, compresslevel: Option<i64>) -> Result<CodecStream> {
    let level = small(compresslevel, 9)?;
    if !(1..=9).contains(&level) {
        return Err(Type::ValueError.error("compresslevel must be between 1 and 9"));
    }
    Ok(CodecStream::over(
        "BZ2Compressor",
        Compress::new(Compression::new(level as u32), 0),
        level as usize * BYTES_PER_LEVEL,
    ))
}

#[builtin(static_method, name = "__new__")]
fn new_decompressor(_class: Class) -> CodecStream {
    CodecStream::over("BZ2Decompressor", Some(Decompress::new(false)), 9 * BYTES_PER_LEVEL / 2)
}

/// `before` and `after` are the totals of input and output.
fn progress(status: std::result::Result<Status, bzip2::Error>, before: [u64; 2], after: [u64; 2]) -> Result<Progress> {
    let (consumed, produced) = ((after[0] - before[0]) as usize, (after[1] - before[1]) as usize);
    match status {
        Ok(Status::MemNeeded) => Err(memory_error()),
        Ok(status) => Ok(Progress { consumed, produced, has_ended: status == Status::StreamEnd }),
        Err(bzip2::Error::Data | bzip2::Error::DataMagic) => Err(Type::OSError.error("Invalid data stream")),
        Err(other) => Err(Type::RuntimeError.error(format!("Internal error - {other}"))),
    }
}

impl Codec for Compress {
    fn step(&mut self, input: &[u8], output: &mut [u8], is_last: bool) -> Result<Progress> {
        let before = [self.total_in(), self.total_out()];
        let status = self.compress(input, output, if is_last { Action::Finish } else { Action::Run });
        progress(status, before, [self.total_in(), self.total_out()])
    }
}

/// `None` after an error, when the library's state is not fit for use.
impl Codec for Option<Decompress> {
    fn step(&mut self, input: &[u8], output: &mut [u8], _is_last: bool) -> Result<Progress> {
        let mut stream =
            self.take().ok_or_else(|| Type::ValueError.error("Decompressor is unusable after a previous error"))?;
        let before = [stream.total_in(), stream.total_out()];
        let status = stream.decompress(input, output);
        progress(status, before, [stream.total_in(), stream.total_out()]).inspect(|_| *self = Some(stream))
    }
}
