//! Lets a line editor have the terminal's signals while it reads, and the program have them while it runs.

use std::ptr::{null, null_mut};

/// What `SIGINT` and `SIGWINCH` did at some moment.
pub struct TerminalSignals([(i32, libc::sigaction); 2]);

impl TerminalSignals {
    pub fn current() -> TerminalSignals {
        TerminalSignals([libc::SIGINT, libc::SIGWINCH].map(|number| {
            // SAFETY: zeros are a valid `sigaction`, which the call only fills in.
            unsafe {
                let mut action = std::mem::zeroed();
                libc::sigaction(number, null(), &raw mut action);
                (number, action)
            }
        }))
    }

    pub fn restore(&self) {
        for (number, action) in &self.0 {
            // SAFETY: it was this signal's action before.
            unsafe { libc::sigaction(*number, action, null_mut()) };
        }
    }
}
