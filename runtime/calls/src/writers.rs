//! The files that hold data which the system has not seen. Invariant: they are flushed before a path is used or a process
//! is started, since programs count on a dropped file being closed at once, and only a collection can tell that it was dropped.

use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;
use std::time::{Duration, Instant};

const WRITERS: &str = "unflushed files";
const IN_HAND: &str = "files being flushed";
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_micros(50);

/// Returns the list that `file` is now in. Pass that back the next time, and it is not listed twice.
pub fn note_writer(file: Value, listed_in: Option<WeakList>) -> Result<WeakList> {
    let writers = vm().extension_or(WRITERS, WeakList::empty);
    file.object().filter(|_| listed_in != Some(writers)).map_or(Ok(()), |file| writers.push(file)).and(Ok(writers))
}

#[collects]
pub fn flush_writers(cx: Cx) -> Result<()> {
    // Flushing lets other threads run, and they must not take these files for done.
    let (in_hand, key) = (vm().extension_or(IN_HAND, List::empty), Str::interned(WRITERS));
    loop {
        let taken = vm().extensions().remove_name(cx, key);
        taken.into_iter().try_for_each(|writers| in_hand.push(writers))?;
        let mut outcome = Ok(());
        for writers in in_hand.to_vec() {
            outcome = outcome.and(flush_each(cx, WeakList::of(writers).expect("it holds lists")));
        }
        if let Some(position) = (0..in_hand.length()).find(|&index| Some(in_hand.get(index)) == taken) {
            in_hand.splice(position, 1, 0)?;
        }
        // Flushing text fills the buffer under it, which then lists itself.
        if outcome.is_err() || vm().extensions().get_name(key).is_none() {
            return outcome;
        }
    }
}

#[collects]
fn flush_each(cx: Cx, writers: WeakList) -> Result<()> {
    let living: Vec<Value> = writers.living().collect();
    if writers.has_lost_any() {
        await_finalizers(cx)?;
    }
    for file in living {
        // What cannot be written stays pending, and the file's owner is told.
        if let Err(error) = call_named(cx, file, "flush", Vec::new())
            && ![Type::OSError, Type::ValueError, Type::RuntimeError].iter().any(|&ty| error.is(ty))
        {
            return Err(error);
        }
    }
    Ok(())
}

/// Files that have been found dead are flushed by those. A thread that is running them may be waiting for this one.
#[collects]
fn await_finalizers(cx: Cx) -> Result<()> {
    cx.settle();
    let start = Instant::now();
    while sidewinder_gc::is_finalizing_elsewhere() && start.elapsed() < PATIENCE {
        blocking(cx, || std::thread::sleep(PAUSE));
    }
    poll(cx)
}
