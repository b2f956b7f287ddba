//! Values to and from the bytes that a format describes.

use super::ERROR;
use super::format::{Content, Format, Run};
use sidewinder_builtins::{Buffer, ItemKind, complex_parts};
use sidewinder_core::prelude::*;
use std::sync::Arc;

impl Format {
    fn read_bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }

    fn write_bits(&self, bits: u64, place: &mut [u8]) {
        place.copy_from_slice(&bits.to_le_bytes()[..place.len()]);
        if self.is_big_endian {
            place.reverse();
        }
    }

    fn read(&self, content: Content, bytes: &[u8]) -> Result<Value> {
        let fixed = |bytes: &[u8]| Bytes::try_new(bytes).map(Bytes::value).ok_or_else(memory_error);
        match (content, bytes) {
            (Content::Item(kind), _) => Ok(kind.unpack(bytes.len(), self.read_bits(bytes))),
            (Content::Complex, _) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                let part = |bytes: &[u8]| sidewinder_builtins::widen_real(bytes.len(), self.read_bits(bytes));
                Ok(Complex::new(part(real), part(imaginary)).value())
            }
            (Content::Counted, [count, rest @ ..]) => fixed(&rest[..rest.len().min(usize::from(*count))]),
            (Content::Bytes | Content::Counted, _) => fixed(bytes),
        }
    }

    /// `bytes` has the format's size.
    pub(super) fn unpack(&self, bytes: &[u8]) -> Result<Tuple> {
        let mut values = Vec::with_capacity(self.value_count);
        for run in &self.runs {
            for index in 0..run.count {
                values.push(self.read(run.content, &bytes[run.offset + index * run.size..][..run.size])?);
            }
        }
        Ok(Tuple::new(&values))
    }
}

/// Zeros for `fill` to put `values` in. `caller` is for errors.
pub(super) fn room_for(format: &Format, values: Args, caller: &str) -> Result<Vec<u8>> {
    if values.len() != format.value_count {
        let (wanted, given) = (format.value_count, values.len());
        return Err(ERROR.error(format!("{caller} expected {wanted} items for packing (got {given})")));
    }
    check_size(format.size).map(|()| vec![0; format.size])
}

/// If a value is refused, those before it have been packed.
#[collects]
pub(super) fn fill(cx: Cx, format: Arc<Format>, values: Args, packed: &mut Vec<u8>) -> Result<()> {
    let mut next: usize = 0;
    for number in 0..format.runs.len() {
        let run = format.runs[number];
        for index in 0..run.count {
            let (value, start) = (values.get(next), run.offset + index * run.size);
            next += 1;
            match run.content {
                Content::Item(kind) => {
                    let bits = bits_of(cx, run, kind, value)?;
                    format.write_bits(bits, &mut packed[start..][..run.size]);
                }
                Content::Complex => {
                    let parts =
                        complex_parts(cx, value).map_err(|_| ERROR.error("required argument is not a complex"))?;
                    for (part, place) in
                        <[f64; 2]>::from(parts).into_iter().zip(packed[start..][..run.size].chunks_mut(run.size / 2))
                    {
                        // In the machine's own byte order, a part that is too large becomes infinite.
                        let is_cast = place.len() == 4 && !format.is_big_endian;
                        let bits = if is_cast { (part as f32).to_bits().into() } else { real_bits(place.len(), part)? };
                        format.write_bits(bits, place);
                    }
                }
                Content::Bytes | Content::Counted => write_bytes(run, value, &mut packed[start..][..run.size])?,
            }
        }
    }
    Ok(())
}

fn write_bytes(run: Run, value: Value, place: &mut [u8]) -> Result<()> {
    let complaint = || ERROR.error(format!("argument for '{}' must be a bytes object", run.letter));
    let source = Buffer::of_binary(value).ok_or_else(complaint)?;
    let (count, room) = place.split_at_mut(usize::from(run.content == Content::Counted).min(run.size));
    let length = source.size().min(room.len());
    room[..length].copy_from_slice(&source.read(0..length));
    count.fill(length.min(u8::MAX.into()) as u8);
    Ok(())
}

fn real_bits(size: usize, number: f64) -> Result<u64> {
    let complaint = || format!("float too large to pack with {} format", if size == 2 { 'e' } else { 'f' });
    sidewinder_builtins::narrow_real(size, number).ok_or_else(|| Type::OverflowError.error(complaint()))
}

#[collects]
fn bits_of(cx: Cx, run: Run, kind: ItemKind, value: Value) -> Result<u64> {
    match kind {
        ItemKind::Truth => is_true(cx, value).map(u64::from),
        ItemKind::Real => {
            let number = to_float(cx, value).map_err(|_| ERROR.error("required argument is not a float"))?;
            let is_int = as_big(value).is_some();
            real_bits(run.size, number)
                .map_err(|error| if is_int { ERROR.error("int too large to convert") } else { error })
        }
        ItemKind::Character => match Bytes::of(value).filter(|bytes| bytes.len() == 1) {
            Some(bytes) => Ok(bytes.get(0).into()),
            None => Err(ERROR.error("char format requires a bytes object of length 1")),
        },
        ItemKind::Signed | ItemKind::Unsigned | ItemKind::Pointer => {
            let integer = if value.int().is_some() { Some(value) } else { try_integer(cx, value)? };
            let integer = integer.ok_or_else(|| ERROR.error("required argument is not an integer"))?;
            kind.integer_bits(run.size, integer).ok_or_else(|| {
                let (range, letter) = (kind.range(run.size), run.letter);
                ERROR.error(match kind {
                    ItemKind::Pointer => "int too large to convert".into(),
                    _ => format!("'{letter}' format requires {} <= number <= {}", range.start(), range.end()),
                })
            })
        }
    }
}
