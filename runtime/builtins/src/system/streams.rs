//! What the runtime itself does with `sys.stdout` and `sys.stderr`, whatever a program has put there.

use super::sys_attribute;
use crate::call_named;
use sidewinder_core::prelude::*;
use std::io::{self, Write};

#[collects]
fn flush(cx: Cx, name: &'static str) -> Result<()> {
    let Some(file) = present(sys_attribute(name).ok()) else { return Ok(()) };
    let is_closed = find_attribute(cx, file, Str::interned("closed")).is_ok_and(|flag| flag == Some(TRUE));
    if is_closed { Ok(()) } else { call_named(cx, file, "flush", Vec::new()).map(drop) }
}

/// Flushes both, and the real ones in case they have been replaced. Only a failure of `sys.stdout` is reported.
#[collects]
pub fn flush_output(cx: Cx) -> Result<()> {
    let outcome = flush(cx, "stdout");
    for name in ["stderr", "__stdout__", "__stderr__"] {
        _ = flush(cx, name);
    }
    outcome
}

/// Writes to `sys.stderr`, or failing that to the real standard error.
#[collects]
pub fn write_error(cx: Cx, text: String) {
    let message = Str::from_text(&text).value();
    if call_named(cx, sys_attribute("stderr").unwrap_or(NONE), "write", vec![message]).is_err() {
        // There is nowhere left to report a failure.
        _ = io::stderr().write_all(text.as_bytes());
    }
    _ = flush(cx, "stderr");
}
