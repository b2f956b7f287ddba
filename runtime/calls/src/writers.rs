//! The files that hold data which the system has not seen. Programs count on a dropped file being closed at once, and only
//! a collection can tell that it was dropped.
//!
//! Invariant: they are flushed before each `system_call`, each `transfer` but a regular file's, and before a process is
//! started, signalled or ended. A wait for a lock flushes nothing.

use sidewinder_core::prelude::*;
use sidewinder_gc::Entry;

const WRITERS: &str = "unflushed files";

/// Hands the system what a stream that has been listed holds, or lists it again if it is in use. It leaves any other object alone.
#[derive(Clone, Copy)]
pub struct Flusher(pub Entry<Value, Result<()>>);

sidewinder_gc::plain!(Flusher);

#[object]
struct Writers {
    #[immutable]
    flusher: Flusher,
    listed: Option<WeakList>,
    /// The lists that are being flushed. Waiting for a finalizer lets other threads run, and they must not take those files for done.
    in_hand: List,
}

fn writers() -> Option<Writers> {
    vm().extensions().get_name(Str::interned(WRITERS)).and_then(Writers::of)
}

/// Comes before any file is opened.
pub fn flush_writers_with(flusher: Flusher) {
    vm().extension_or(WRITERS, || Writers::new(flusher, None, List::empty()));
}

/// Returns the list that `file` is now in. Pass that back the next time, and it is not listed twice.
pub fn note_writer(file: Value, listed_in: Option<WeakList>) -> Result<WeakList> {
    let writers = writers().expect("there is a flusher");
    let listed = writers.listed().unwrap_or_else(WeakList::empty);
    writers.set_listed(Some(listed));
    file.object().filter(|_| listed_in != Some(listed)).map_or(Ok(()), |file| listed.push(file)).and(Ok(listed))
}

/// For the child of a fork. What other threads have written since the last flush is the parent's to flush.
pub fn forget_writers() {
    if let Some(writers) = writers() {
        writers.set_listed(None);
        writers.set_in_hand(List::empty());
    }
}

#[collects]
pub fn flush_writers(cx: Cx) -> Result<()> {
    let Some(writers) = writers().filter(|it| it.listed().is_some() || it.in_hand().length() > 0) else {
        return Ok(());
    };
    let (in_hand, taken) = (writers.in_hand(), writers.listed().map(WeakList::value));
    taken.into_iter().try_for_each(|list| in_hand.push(list))?;
    writers.set_listed(None);
    let mut outcome = Ok(());
    for list in in_hand.to_vec() {
        outcome = outcome.and(flush_each(cx, writers, WeakList::of(list).expect("it holds lists")));
    }
    if let Some(position) = (0..in_hand.length()).find(|&index| Some(in_hand.get(index)) == taken) {
        in_hand.splice(position, 1, 0)?;
    }
    outcome
}

#[collects]
fn flush_each(cx: Cx, writers: Writers, list: WeakList) -> Result<()> {
    let living: Vec<Value> = list.living().collect();
    // Closing those would be too early, since a finalizer that comes before theirs may still write to them.
    let mut files: Vec<Value> = if list.has_lost_any() { cx.awaiting_finalization() } else { Vec::new() };
    files.extend(living);
    for file in files {
        writers.flusher().0.call(cx, file)?;
    }
    Ok(())
}
