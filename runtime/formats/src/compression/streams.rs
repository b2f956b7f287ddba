//! The compressor and decompressor objects that the modules have alike. Invariant: a codec is dropped as soon as its stream
//! ends, since it may hold many megabytes.

use super::{Codec, pump};
use crate::to_bytes;
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;
use sidewinder_gc::{ExternalMemory, Native};
use std::cell::RefCell;

pub(super) const COMPRESSING: &[Definition] = definitions![compress, flush];
pub(super) const DECOMPRESSING: &[Definition] = definitions![decompress, eof, unused_data, needs_input];

struct State {
    /// `None` once the stream has ended.
    codec: Option<(Box<dyn Codec>, ExternalMemory)>,
    /// Input that has been given, of which the first `used` bytes have been consumed.
    backlog: Vec<u8>,
    used: usize,
    needs_input: bool,
    check: Option<u32>,
}

#[object]
pub(super) struct CodecStream {
    #[immutable]
    state: Native<RefCell<State>>,
}

sidewinder_core::builtin_handles!(CodecStream "compression stream");

#[collects]
pub(super) fn add_class(
    cx: Cx,
    module: Module,
    name: &'static str,
    shared: &'static [Definition],
    own: &'static [Definition],
) {
    let class = Class::builtin(cx, ClassSpec::of::<CodecStream>(name).sealed(), shared);
    class.define(cx, own);
    module.keep_class(cx, class);
}

impl CodecStream {
    /// `footprint` is about what the codec allocates.
    pub fn over(class_name: &'static str, codec: impl Codec + 'static, footprint: usize) -> CodecStream {
        let (check, codec) = (codec.check(), Box::new(codec) as Box<dyn Codec>);
        let state = State {
            codec: Some((codec, ExternalMemory::new(footprint))),
            backlog: Vec::new(),
            used: 0,
            needs_input: true,
            check,
        };
        CodecStream::new_as(kept_class(class_name).instance_record(), Native::new(RefCell::new(state)))
    }

    fn with_state<R>(self, action: impl FnOnce(&mut State) -> R) -> R {
        action(&mut self.state().get().borrow_mut())
    }

    pub fn check(self) -> Option<u32> {
        self.with_state(|state| state.check)
    }
}

#[builtin]
fn compress(this: CodecStream, data: Buffer) -> Result<Bytes> {
    this.with_state(|state| {
        let (codec, _) = state.codec.as_mut().ok_or_else(|| Type::ValueError.error("Compressor has been flushed"))?;
        to_bytes(&pump(&mut **codec, &data.contents(), usize::MAX, false)?.output)
    })
}

#[builtin]
fn flush(this: CodecStream) -> Result<Bytes> {
    let taken = this.with_state(|state| state.codec.take());
    let (mut codec, _) = taken.ok_or_else(|| Type::ValueError.error("Repeated call to flush()"))?;
    to_bytes(&pump(&mut *codec, &[], usize::MAX, true)?.output)
}

#[builtin]
fn decompress(this: CodecStream, #[named] data: Buffer, #[named] max_length: Option<i64>) -> Result<Bytes> {
    let limit = usize::try_from(max_length.unwrap_or(-1)).unwrap_or(usize::MAX);
    this.with_state(|state| {
        let (codec, _) = state.codec.as_mut().ok_or_else(|| Type::EOFError.error("End of stream already reached"))?;
        if state.used >= state.backlog.len() / 2 {
            state.backlog.drain(..std::mem::take(&mut state.used));
        }
        state.backlog.extend_from_slice(&data.contents());
        let outcome = pump(&mut **codec, &state.backlog[state.used..], limit, false);
        state.check = codec.check();
        state.used = outcome.as_ref().map_or(state.backlog.len(), |outcome| state.used + outcome.consumed);
        let outcome = outcome?;
        state.needs_input = !outcome.has_ended && state.used == state.backlog.len() && outcome.output.len() < limit;
        state.codec.take_if(|_| outcome.has_ended);
        to_bytes(&outcome.output)
    })
}

#[builtin(getter)]
fn eof(this: CodecStream) -> bool {
    this.with_state(|state| state.codec.is_none())
}

#[builtin(getter)]
fn unused_data(this: CodecStream) -> Result<Bytes> {
    this.with_state(|state| to_bytes(if state.codec.is_none() { &state.backlog[state.used..] } else { &[] }))
}

#[builtin(getter)]
fn needs_input(this: CodecStream) -> bool {
    this.with_state(|state| state.needs_input)
}
