//! The log: timed sections, which may have others inside. Invariant: each is written whole and at once, so the log is of use
//! even if the process is killed.

use super::program::Location;
use super::settings::{Category, Destination, LogFormat, Output, Reports};
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::io::Write;
use std::time::{Duration, Instant};

/// Of both formats of the log. It changes only if a reader of the last one would go wrong.
pub const LOG_VERSION: u32 = 1;

pub(super) struct Section {
    /// What JSON calls it.
    pub kind: &'static str,
    /// What the text says.
    pub title: String,
    /// An object, with the same in parts.
    pub details: Value,
    pub start: Instant,
    pub length: Duration,
    pub lines: Vec<String>,
    pub parts: Vec<Section>,
}

impl Section {
    /// One that has just happened, and took no time.
    pub fn new(kind: &'static str, title: String, details: Value) -> Section {
        let (start, length, lines, parts) = (Instant::now(), Duration::ZERO, Vec::new(), Vec::new());
        Section { kind, title, details, start, length, lines, parts }
    }

    pub fn during(self, start: Instant, length: Duration) -> Section {
        Section { start, length, ..self }
    }
}

impl Location {
    pub(super) fn to_json(&self) -> Value {
        json!({"file": self.file, "line": self.line, "function": self.function, "text": self.text})
    }
}

pub(super) struct Log {
    /// `None` once a write has failed.
    output: RefCell<Option<Output>>,
    format: LogFormat,
    categories: Vec<Category>,
    opened: Instant,
    /// How many minor and major collections it has told of.
    pub collections: Cell<[u64; 2]>,
}

impl Log {
    pub fn new(mut output: Output, reports: &Reports) -> Log {
        let is_named_json =
            matches!(&reports.log, Some(Destination::File(path)) if path.extension().is_some_and(|it| it == "jsonl"));
        let format = reports.log_format.unwrap_or(if is_named_json { LogFormat::Json } else { LogFormat::Text });
        let header = match format {
            LogFormat::Text => format!("# sidewinder-jit-log, version {LOG_VERSION}\n"),
            LogFormat::Json => format!("{}\n", json!({"format": "sidewinder-jit-log", "version": LOG_VERSION})),
        };
        output.header.clone_from(&header);
        let (output, categories) = (RefCell::new(Some(output)), reports.log_categories.clone());
        let log = Log { output, format, categories, opened: Instant::now(), collections: Cell::default() };
        log.write(&header);
        log
    }

    pub fn has(&self, category: Category) -> bool {
        self.categories.contains(&category)
    }

    pub fn add(&self, section: Section) {
        self.write(&match self.format {
            LogFormat::Text => self.as_text(&section, 0),
            LogFormat::Json => format!("{}\n", self.as_json(section)),
        });
    }

    fn as_text(&self, section: &Section, depth: usize) -> String {
        let [start, length] = [section.start - self.opened, section.length].map(|time| time.as_secs_f64() * 1e3);
        let length = if section.length.is_zero() { String::new() } else { format!(", for {length:.3} ms") };
        let mut text = format!("# {}{}  (at {start:.3} ms{length})\n", "> ".repeat(depth), section.title);
        text.extend(section.lines.iter().flat_map(|line| [line, "\n"]));
        text.extend(section.parts.iter().map(|part| self.as_text(part, depth + 1)));
        text + if section.parts.is_empty() { "" } else { "\n" }
    }

    fn as_json(&self, Section { kind, details: mut object, start, length, lines, parts, .. }: Section) -> Value {
        object["section"] = kind.into();
        object["start"] = (start - self.opened).as_secs_f64().into();
        object["seconds"] = length.as_secs_f64().into();
        if !lines.is_empty() {
            object["lines"] = lines.into();
        }
        if !parts.is_empty() {
            object["sections"] = parts.into_iter().map(|part| self.as_json(part)).collect();
        }
        object
    }

    fn write(&self, text: &str) {
        let mut output = self.output.borrow_mut();
        if let Some(Err(error)) = output.as_mut().map(|output| output.write(text)) {
            *output = None;
            // If standard error fails too, there is nowhere left to say so.
            _ = writeln!(std::io::stderr(), "{error}; it stops here");
        }
    }
}
