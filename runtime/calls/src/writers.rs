//! The files that hold data which the system has not seen. Invariant: they are flushed before a path is used or a process
//! is started, since programs count on a dropped file being closed at once, and only a collection can tell that it was dropped.

use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;

const WRITERS: &str = "unflushed files";

/// Returns the list that `file` is now in. Pass that back the next time, and it is not listed twice.
pub fn note_writer(file: Value, listed_in: Option<WeakList>) -> Result<WeakList> {
    let writers = vm().extension_or(WRITERS, WeakList::empty);
    file.object().filter(|_| listed_in != Some(writers)).map_or(Ok(()), |file| writers.push(file)).and(Ok(writers))
}

#[collects]
pub fn flush_writers(cx: Cx) -> Result<()> {
    // Flushing text fills the buffer under it, which then lists itself.
    while let Some(writers) = vm().extensions().remove_name(cx, Str::interned(WRITERS)).and_then(WeakList::of) {
        // Those that have been found dead are in no list, and wait for their finalizers.
        poll(cx)?;
        let living: Vec<Value> = writers.living().collect();
        for file in living {
            // What cannot be written stays pending, and the file's owner is told.
            if let Err(error) = call_named(cx, file, "flush", Vec::new())
                && ![Type::OSError, Type::ValueError, Type::RuntimeError].iter().any(|&ty| error.is(ty))
            {
                return Err(error);
            }
        }
    }
    Ok(())
}
