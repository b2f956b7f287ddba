//! `--jit-log`. Invariant: each message is written at once, so the log is whole even if the process is killed.

use log::{Level, Log, Metadata, Record};
use sidewinder_builtins::system::describe_os_error;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

/// `None` once a write has failed.
struct PlainLog(Mutex<Option<Box<dyn Write + Send>>>);

pub fn start(path: &Path) -> Result<(), String> {
    let failed = |error| format!("can't write the JIT log '{}': {}", path.display(), describe_os_error(&error));
    let output: Box<dyn Write + Send> =
        if path == "-" { Box::new(io::stderr()) } else { Box::new(File::create(path).map_err(failed)?) };
    log::set_boxed_logger(Box::new(PlainLog(Mutex::new(Some(output))))).expect("this is the only logger");
    log::set_max_level(Level::Debug.to_level_filter());
    Ok(())
}

impl Log for PlainLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Debug
    }

    fn log(&self, record: &Record) {
        let message = format!("{}\n", record.args());
        let mut output = self.0.lock().expect("writing does not panic");
        if let Some(Err(error)) = output.as_mut().map(|output| output.write_all(message.as_bytes())) {
            *output = None;
            crate::complain(&format!("sidewinder: the JIT log stops here: {}\n", describe_os_error(&error)));
        }
    }

    fn flush(&self) {}
}
