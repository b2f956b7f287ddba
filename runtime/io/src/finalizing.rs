//! Closing the streams that a program has left open. Invariant: at its end they are closed after every other finalizer has
//! run, and each before the one that it writes to, so nothing is lost.

use crate::support::{ask, attribute};
use crate::{buffered, file, text};
use sidewinder_builtins::system::{import_name, report_unraisable};
use sidewinder_core::prelude::*;
use sidewinder_gc::{Object, entry};

const REMAINING: &str = "streams to close";
const ACTIVITY: &str = "while finalizing file";

fn remaining() -> Option<List> {
    vm().extensions().get_name(Str::interned(REMAINING)).and_then(List::of)
}

pub(crate) fn is_ending() -> bool {
    remaining().is_some()
}

/// For a stream that has just been opened. A subclass's instances have a finalizer already, for `__del__`.
pub(crate) fn watch(stream: Value) {
    if let Some(object) = stream.object().filter(|_| class_of(stream).is_builtin()) {
        object.add_finalizer(entry!(finalize));
    }
}

/// For a stream that has just been closed.
pub(crate) fn unwatch(stream: Value) {
    stream.object().filter(|_| class_of(stream).is_builtin()).into_iter().for_each(Object::spare_finalizer);
}

#[collects]
fn finalize(cx: Cx, stream: Value) -> std::result::Result<(), Value> {
    abandon(cx, stream).map_err(|error| unraisable(error, ACTIVITY, stream))
}

#[builtin(name = "__del__")]
pub(crate) fn abandon(cx: Cx, this: Value) -> Result<()> {
    if !is_open(cx, this) {
        return Ok(());
    } else if let Some(list) = remaining() {
        return list.push(this);
    }
    // The warning is ignored by default, so only a program that has imported `warnings` can want it.
    if vm().modules().get_name(Str::interned("warnings")).is_some()
        && let Some(method) = class_of(this).lookup(Str::interned("_dealloc_warn"))
    {
        _ = call_method_1(cx, method, this, this);
    }
    ask(cx, this, "close").map(drop)
}

/// See [`Flusher`](sidewinder_calls::Flusher).
#[collects]
pub(crate) fn flush_if_listed(cx: Cx, stream: Value) -> Result<()> {
    if let Some(text) = text::Wrapper::of(stream).filter(|text| text.is_listed()) {
        if text.hand_to_system(cx)? { Ok(()) } else { text.list() }
    } else if let Some(buffer) = buffered::Buffered::of(stream).filter(|buffer| buffer.is_listed()) {
        if buffer.hand_to_system(cx, None)? { Ok(()) } else { buffer.list() }
    } else {
        Ok(())
    }
}

/// One that cannot tell was never fully made.
#[collects]
fn is_open(cx: Cx, stream: Value) -> bool {
    let Ok(closed) = attribute(cx, stream, "closed") else { return false };
    is_true(cx, closed).is_ok_and(|closed| !closed)
}

#[collects]
pub(crate) fn warn_unclosed(cx: Cx, stream: Value) -> Result<()> {
    let shown = to_repr(cx, stream)?;
    let (message, category) = (Str::from(format!("unclosed file {shown}")), Type::ResourceWarning.class());
    let arguments: Vec<Value> = vec![message.value(), category.value(), from_length(1), stream];
    if let Err(error) = call_with(cx, import_name(cx, "warnings", "warn")?, arguments, Vec::new()) {
        report_unraisable(cx, unraisable(error, ACTIVITY, stream));
    }
    Ok(())
}

/// Runs every finalizer, for a program that is ending. [`close_remaining`] must follow.
#[collects]
pub fn finalize_all(cx: Cx) {
    vm().extensions().insert_name(cx, Str::interned(REMAINING), List::empty().value());
    cx.finalize_all();
}

/// Streams of one layer usually write to those of a later one.
fn layer(stream: Value) -> u8 {
    match () {
        _ if text::Wrapper::of(stream).is_some() => 0,
        _ if buffered::Buffered::of(stream).is_some() => 2,
        _ if file::FileIO::of(stream).is_some() => 3,
        _ => 1,
    }
}

#[collects]
pub fn close_remaining(cx: Cx) {
    // A daemon thread may be waiting for a reader, which has nothing to lose.
    let is_reader = |stream: Value| buffered::is_only_reader(text::buffer_of(stream).unwrap_or(stream));
    let mut streams = remaining().map(List::to_vec).unwrap_or_default();
    streams.retain(|&stream| !is_reader(stream));
    streams.reverse();
    streams.sort_by_key(|&stream| layer(stream));
    // A buffer may also write to a stream of a program's own class. Closing reports what this fails to write.
    for stream in streams.clone() {
        if layer(stream) != 1 && is_open(cx, stream) {
            _ = ask(cx, stream, "flush");
        }
    }
    for stream in streams {
        if is_open(cx, stream)
            && let Err(error) = ask(cx, stream, "close")
        {
            report_unraisable(cx, unraisable(error, ACTIVITY, stream));
        }
    }
    // A program's own `close` may have written another file. Only a lack of memory can make this fail.
    _ = sidewinder_calls::flush_writers(cx);
}
