//! Making a system call: its waiting and its errors.

use crate::reclaiming::close_dropped_files;
use crate::{OsPath, flush_writers};
use rustix::io::Errno;
use sidewinder_builtins::system::os_error;
use sidewinder_core::handle_signals;
use sidewinder_core::prelude::*;
use std::any::Any;

pub const NO_PATHS: [Option<OsPath>; 2] = [None, None];

/// Other threads may use up the descriptors that one has freed.
const MOST_COLLECTIONS: usize = 16;

/// With its types erased, so that the loop around it is compiled once.
type Action = Box<dyn FnMut() -> rustix::io::Result<Box<dyn Any + Send>> + Send>;

/// Makes a call that may wait, again each time that a signal interrupts it. An error names `paths`.
#[collects]
#[inline(always)]
pub fn system_call<T, F>(cx: Cx, paths: [Option<OsPath>; 2], action: F) -> Result<T>
where
    T: Send + 'static,
    F: FnMut() -> rustix::io::Result<T> + Send + 'static,
{
    retry_erased(cx, true, paths, action)
}

/// The same, for a stream's read or write. That of a regular file flushes no other, since it may be a part of flushing.
#[collects]
#[inline(always)]
pub fn transfer<T, F>(cx: Cx, is_regular: bool, action: F) -> Result<T>
where
    T: Send + 'static,
    F: FnMut() -> rustix::io::Result<T> + Send + 'static,
{
    retry_erased(cx, !is_regular, NO_PATHS, action)
}

#[collects]
#[inline(always)]
fn retry_erased<T, F>(cx: Cx, flushes: bool, paths: [Option<OsPath>; 2], mut action: F) -> Result<T>
where
    T: Send + 'static,
    F: FnMut() -> rustix::io::Result<T> + Send + 'static,
{
    let erased: Action = Box::new(move || Ok(Box::new(action()?)));
    Ok(*retry(cx, flushes, paths[0], paths[1], erased)?.downcast().expect("the action returns this type"))
}

#[collects]
fn retry(
    cx: Cx,
    flushes: bool,
    first: Option<OsPath>,
    second: Option<OsPath>,
    mut action: Action,
) -> Result<Box<dyn Any + Send>> {
    if flushes {
        flush_writers(cx)?;
    }
    let mut collections_left = MOST_COLLECTIONS;
    loop {
        let (outcome, returned) = blocking(cx, move || (action(), action));
        action = returned;
        match outcome {
            Ok(result) => return Ok(result),
            Err(Errno::INTR) => handle_signals(cx)?,
            // Files that the program has dropped are closed only once a collection finds them.
            Err(Errno::MFILE | Errno::NFILE) if collections_left > 0 => {
                collections_left = if close_dropped_files(cx) { collections_left - 1 } else { 0 };
            }
            Err(error) => {
                let names: Vec<Value> = first.into_iter().chain(second).map(|path| path.given).collect();
                return Err(os_error(error.into(), &names));
            }
        }
    }
}

/// For a call that does not wait.
pub fn checked<T>(outcome: rustix::io::Result<T>) -> Result<T> {
    outcome.map_err(|error| os_error(error.into(), &[]))
}

/// For libc's calls that return -1 and set `errno`.
pub fn last_error<T: PartialEq + From<i8>>(result: T) -> rustix::io::Result<T> {
    if result != T::from(-1) {
        return Ok(result);
    }
    Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO))
}
