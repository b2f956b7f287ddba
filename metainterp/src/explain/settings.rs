//! Which reports to write, and where.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// What the JIT is to say about itself. By default it says nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reports {
    /// It is written as things happen.
    pub log: Option<Destination>,
    /// What the log has.
    pub log_categories: Vec<Category>,
    /// Without one, a file that ends in `.jsonl` gets JSON, and all else text.
    pub log_format: Option<LogFormat>,
    /// One screen of text, which [`Engine::write_reports`](crate::Engine::write_reports) writes.
    pub summary: Option<Destination>,
    /// One page of HTML, likewise.
    pub page: Option<Destination>,
    /// Whether to name traces in `/tmp/perf-PID.map`.
    pub perf_map: bool,
    /// Whether to name them to gdb.
    pub gdb: bool,
}

impl Default for Reports {
    fn default() -> Reports {
        let log_categories = vec![Category::Optimized, Category::Assembly, Category::Aborts, Category::Invalidations];
        Reports { log: None, log_categories, log_format: None, summary: None, page: None, perf_map: false, gdb: false }
    }
}

/// A kind of section in the log.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Category {
    /// A trace's IR before its loop is peeled and dead code is dropped.
    Recorded,
    /// The IR that is compiled, with its source lines.
    Optimized,
    /// Its machine code, between the IR and the source lines.
    Assembly,
    /// Recordings that were dropped, and why.
    Aborts,
    /// Each failure of a guard that has no bridge, and why.
    Exits,
    /// Traces that were invalidated, with the cause, or freed.
    Invalidations,
    /// Each pause of the collector.
    Gc,
}

impl Category {
    pub(crate) const NAMES: [(&str, Category); 7] = [
        ("recorded", Category::Recorded),
        ("optimized", Category::Optimized),
        ("assembly", Category::Assembly),
        ("aborts", Category::Aborts),
        ("exits", Category::Exits),
        ("invalidations", Category::Invalidations),
        ("gc", Category::Gc),
    ];
}

/// How the log is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum LogFormat {
    /// All but IR is a comment, so a trace can be pasted into a test.
    Text,
    /// JSON Lines.
    Json,
}

/// Where a report goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Destination {
    /// The process's.
    StandardError,
    /// If another process is writing its own report there, as a parent may be, this one adds its id to the name.
    File(PathBuf),
    /// The text is appended.
    Memory(Arc<Mutex<String>>),
}

pub(super) struct Output {
    sink: Sink,
    /// For errors.
    name: String,
    /// What a forked process starts its own file with.
    pub header: String,
}

enum Sink {
    StandardError,
    File(Claimed),
    Memory(Arc<Mutex<String>>),
}

impl Destination {
    pub(super) fn open(&self, what: &str) -> io::Result<Output> {
        let name = match self {
            Destination::File(path) => format!("the JIT {what} '{}'", path.display().to_string().escape_debug()),
            _ => format!("the JIT {what}"),
        };
        let sink = match self {
            Destination::StandardError => Sink::StandardError,
            Destination::File(path) => Sink::File(Claimed::new(path).map_err(|error| failure(&name, &error))?),
            Destination::Memory(text) => Sink::Memory(text.clone()),
        };
        Ok(Output { sink, name, header: String::new() })
    }
}

/// A file that is this process's alone.
struct Claimed {
    /// `None` once the guest has closed its descriptor, which may be another file's by now.
    file: Option<File>,
    path: PathBuf,
    identity: (u64, u64),
    process: u32,
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

impl Claimed {
    fn new(path: &Path) -> io::Result<Claimed> {
        let file = claim(path)?;
        Ok(Claimed {
            identity: identity(&file)?,
            file: Some(file),
            path: std::path::absolute(path)?,
            process: std::process::id(),
        })
    }

    fn write(&mut self, header: &str, text: &str) -> io::Result<()> {
        std::mem::forget(self.file.take_if(|file| identity(file).ok() != Some(self.identity)));
        let Some(file) = &mut self.file else { return Err(io::Error::other("the program has closed it")) };
        if self.process == std::process::id() {
            return file.write_all(text.as_bytes());
        }
        *self = Claimed::new(&self.path)?;
        self.write(header, &[header, text].concat())
    }
}

fn claim(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).append(true).open(path)?;
    if !file.metadata()?.is_file() {
        return Ok(file);
    } else if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        let extension = path.extension().unwrap_or_default();
        return claim(&path.with_extension(std::process::id().to_string()).with_added_extension(extension));
    }
    file.set_len(0).and(Ok(file))
}

fn failure(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("can't write {name}: {error}"))
}

impl Output {
    pub fn write(&mut self, text: &str) -> io::Result<()> {
        match &mut self.sink {
            Sink::StandardError => io::stderr().write_all(text.as_bytes()).map_err(|error| failure(&self.name, &error)),
            Sink::File(file) => file.write(&self.header, text).map_err(|error| failure(&self.name, &error)),
            Sink::Memory(kept) => {
                kept.lock().unwrap_or_else(PoisonError::into_inner).push_str(text);
                Ok(())
            }
        }
    }
}
