//! Closing the files that a program has dropped, where it would notice that they are open. Invariant: that takes a major
//! collection, so it is done only when descriptors are scarce, or one may keep a program from starting.

use crate::{Descriptor, flush_writers};
use rustix::process::{Resource, getrlimit};
use sidewinder_builtins::system::collect_dropped;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_micros(50);
/// Descriptors are scarce when this share of them is left. Below the least number, the limit is not even asked for.
const SCARCE_DIVISOR: u64 = 8;
const LEAST_SCARCE_NUMBER: i32 = 16;

#[derive(Default)]
struct Ledger {
    /// The regular files that are open for writing.
    written: BTreeSet<i32>,
    opened_since_collection: u64,
}

#[object]
struct OpenFiles {
    #[immutable]
    ledger: Native<RefCell<Ledger>>,
}

fn with_ledger<R>(action: impl FnOnce(&mut Ledger) -> R) -> R {
    let files = vm().extension_or("open files", || OpenFiles::new(Native::new(RefCell::default())));
    action(&mut files.ledger().get().borrow_mut())
}

/// Says whether that may have closed any.
#[collects]
pub(crate) fn close_dropped_files(cx: Cx) -> bool {
    with_ledger(|ledger| ledger.opened_since_collection = 0);
    collect_dropped(cx);
    let (mut has_closed, start) = (run_finalizers(cx), Instant::now());
    // The thread that is running the others may be waiting for this one.
    while sidewinder_gc::is_finalizing_elsewhere() && start.elapsed() < PATIENCE {
        has_closed = true;
        blocking(cx, || std::thread::sleep(PAUSE));
    }
    has_closed
}

/// Keeps some descriptors free, since the C library opens files too, and does not try again.
#[collects]
pub fn note_opened(cx: Cx, file: Descriptor, is_written_on_disk: bool) {
    let count = with_ledger(|ledger| {
        ledger.written.extend(is_written_on_disk.then_some(file.number));
        ledger.opened_since_collection += 1;
        ledger.opened_since_collection
    });
    if file.number >= LEAST_SCARCE_NUMBER
        && let Some(limit) = getrlimit(Resource::Nofile).current
        && file.number as u64 >= limit - limit / SCARCE_DIVISOR
        && count > limit / SCARCE_DIVISOR
    {
        close_dropped_files(cx);
    }
}

pub fn note_closed(file: Descriptor) {
    with_ledger(|ledger| ledger.written.remove(&file.number));
}

/// The system refuses to run a file that is open for writing.
#[collects]
pub fn prepare_to_start_program(cx: Cx) -> Result<()> {
    flush_writers(cx)?;
    if with_ledger(|ledger| ledger.written.iter().any(|&number| is_executable(Descriptor { number }))) {
        close_dropped_files(cx);
    }
    Ok(())
}

fn is_executable(file: Descriptor) -> bool {
    rustix::fs::fstat(file.fd()).is_ok_and(|status| status.st_mode & 0o111 != 0)
}
