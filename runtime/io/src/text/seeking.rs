//! A text stream's position. Invariant: it names a byte at which the decoder has nothing pending, and says how to decode from
//! there. Where nothing is left to do, it is only that byte's offset.

use super::{Wrapper, decoder};
use crate::support::{ask, unsupported_operation};
use dashu_int::{IBig, UBig};
use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;

#[derive(Clone, Copy, Default, Root)]
struct Place {
    offset: u64,
    flags: u32,
    bytes_to_feed: u32,
    characters_to_skip: u32,
    needs_end: bool,
}

impl Place {
    fn pack(self) -> Result<Value> {
        let words = [self.flags, self.bytes_to_feed, self.characters_to_skip, self.needs_end.into()];
        let bytes = [&self.offset.to_le_bytes()[..], words.map(u32::to_le_bytes).as_flattened()].concat();
        from_big(&UBig::from_le_bytes(&bytes).into())
    }

    fn unpack(cookie: IBig) -> Result<Place> {
        let complaint = || Type::ValueError.error(format!("negative seek position {cookie}"));
        let mut bytes = UBig::try_from(cookie.clone()).map_err(|_| complaint())?.to_le_bytes().into_vec();
        if bytes.len() > 21 {
            return Err(Type::OverflowError.error("int too big to convert"));
        }
        bytes.resize(24, 0);
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let offset = u64::from(words[1]) << 32 | u64::from(words[0]);
        Ok(Place {
            offset,
            flags: words[2],
            bytes_to_feed: words[3],
            characters_to_skip: words[4],
            needs_end: words[5] != 0,
        })
    }
}

#[collects]
fn restart(cx: Cx, reader: Value, place: Place) -> Result<()> {
    if place.offset == 0 && place.flags == 0 {
        return decoder::reset(cx, reader);
    }
    decoder::restore(cx, reader, Bytes::new(&[]).value(), place.flags.into())
}

/// Returns how many characters came of it.
#[collects]
fn feed(cx: Cx, reader: Value, input: Bytes, start: usize, end: usize) -> Result<usize> {
    let part = Bytes::new(&input.bytes()[start..end]);
    Ok(decoder::decode(cx, reader, part.value(), false)?.length())
}

/// Finds the place `skip` characters into `input`, which starts at `place` and gave `total` of them.
#[collects]
fn locate(cx: Cx, reader: Value, mut place: Place, input: Bytes, mut skip: usize, total: usize) -> Result<Place> {
    // Guess from the average width, and back off until the decoder is between characters and not past the goal.
    let (mut start, mut step) = (input.len() * skip / total.max(1), 1);
    loop {
        restart(cx, reader, place)?;
        if start == 0 {
            break;
        }
        let count = feed(cx, reader, input, 0, start)?;
        let (pending, flags) = decoder::state(cx, reader)?;
        if count <= skip && pending.len() == 0 {
            (place.flags, skip) = (flags as u32, skip - count);
            break;
        }
        (start, step) = if count <= skip {
            (start.saturating_sub(pending.len()), 1)
        } else {
            (start.saturating_sub(step), step * 2)
        };
    }
    place.offset += start as u64;
    let mut count = 0;
    for index in start..input.len() {
        if count >= skip {
            break;
        }
        count += feed(cx, reader, input, index, index + 1)?;
        place.bytes_to_feed += 1;
        let (pending, flags) = decoder::state(cx, reader)?;
        if pending.len() == 0 && count <= skip {
            place = Place {
                offset: place.offset + u64::from(place.bytes_to_feed),
                flags: flags as u32,
                ..Place::default()
            };
            (skip, count) = (skip - count, 0);
        }
    }
    place.needs_end = count < skip;
    if place.needs_end && count + decoder::decode(cx, reader, Bytes::new(&[]).value(), true)?.length() < skip {
        return Err(Type::OSError.error("can't reconstruct logical file position"));
    }
    Ok(Place { characters_to_skip: skip as u32, ..place })
}

#[collects]
fn require_seekable(cx: Cx, stream: Wrapper) -> Result<()> {
    stream.require_open(cx)?;
    if stream.with(|state| state.can_seek) {
        Ok(())
    } else {
        Err(unsupported_operation("underlying stream is not seekable"))
    }
}

#[builtin]
pub(super) fn tell(cx: Cx, this: Wrapper) -> Result<Value> {
    require_seekable(cx, this)?;
    if !this.with(|state| state.is_telling) {
        return Err(Type::OSError.error("telling position disabled by 'next()' call"));
    }
    ask(cx, this.value(), "flush")?;
    let position = ask(cx, this.attached()?, "tell")?;
    let (Some(input), Some(reader)) = (this.snapshot(), present(Some(this.decoder()))) else { return Ok(position) };
    let offset = (to_index(cx, position)? as u64).saturating_sub(input.len() as u64);
    let place = Place { offset, flags: this.with(|state| state.snapshot_flags) as u32, ..Place::default() };
    if this.used() == 0 {
        return place.pack();
    }
    let (pending, flags) = decoder::state(cx, reader)?;
    let found = locate(cx, reader, place, input, this.used(), this.decoded().map_or(0, Str::length));
    decoder::restore(cx, reader, pending.value(), flags)?;
    found?.pack()
}

#[collects]
fn seek_end(cx: Cx, stream: Wrapper) -> Result<Value> {
    ask(cx, stream.value(), "flush")?;
    stream.forget_decoded();
    if stream.decoder() != NONE {
        decoder::reset(cx, stream.decoder())?;
    }
    let end = call_named(cx, stream.attached()?, "seek", vec![from_length(0), from_length(2)])?;
    stream.reset_encoder(cx, end == from_length(0)).and(Ok(end))
}

#[builtin]
pub(super) fn seek(cx: Cx, this: Wrapper, cookie: Value, whence: Option<i64>) -> Result<Value> {
    require_seekable(cx, this)?;
    let is_zero = equal(cx, cookie, from_length(0))?;
    let cookie = match whence.unwrap_or(0) {
        0 => cookie,
        1 if is_zero => ask(cx, this.value(), "tell")?,
        2 if is_zero => return seek_end(cx, this),
        1 => return Err(unsupported_operation("can't do nonzero cur-relative seeks")),
        2 => return Err(unsupported_operation("can't do nonzero end-relative seeks")),
        other => return Err(Type::ValueError.error(format!("invalid whence ({other}, should be 0, 1 or 2)"))),
    };
    let place = Place::unpack(as_big(to_integer(cx, cookie)?).expect("it is an int"))?;
    ask(cx, this.value(), "flush")?;
    call_named(cx, this.attached()?, "seek", vec![from_big(&place.offset.into())?])?;
    this.forget_decoded();
    let mut input = Bytes::new(&[]);
    if let Some(reader) = present(Some(this.decoder())) {
        restart(cx, reader, place)?;
        if place.characters_to_skip > 0 {
            let answer = call_named(cx, this.attached()?, "read", vec![from_i64(place.bytes_to_feed.into())])?;
            let complaint = "underlying read() should have returned a bytes object, not '{}'";
            input = Bytes::of(answer).ok_or_else(|| Type::TypeError.error_about(complaint, answer))?;
            let text = decoder::decode(cx, reader, answer, place.needs_end)?;
            if text.length() < place.characters_to_skip as usize {
                return Err(Type::OSError.error("can't restore logical file position"));
            }
            this.set_decoded(Some(text));
            this.set_used(place.characters_to_skip as usize);
        }
    }
    this.set_snapshot(Some(input));
    this.with(|state| state.snapshot_flags = place.flags.into());
    this.reset_encoder(cx, place.offset == 0 && place.flags == 0).and(Ok(cookie))
}
