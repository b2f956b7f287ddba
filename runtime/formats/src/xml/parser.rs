//! Feeding a document and taking its events, a token at a time. Invariant: a token changes the parser only once all of it
//! has been read, so one that is cut short is simply read again.

use super::cursor::{Cursor, Parsed, Stop, continues_name, is_space};
use super::declarations::Declarations;
use super::decoding::Decoder;
use super::elements::OpenElement;
use super::events::{Argument, Event, Handler};
use super::faults::Fault;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Place {
    #[default]
    Prolog,
    Subset,
    AfterDoctype,
    Content,
    Cdata,
    Epilog,
}

/// An internal entity whose text is being read.
struct Expansion {
    name: String,
    text: Arc<str>,
    at: usize,
    /// How many elements were open where it was referred to.
    depth: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Location {
    pub offset: usize,
    pub byte_index: usize,
    pub lines_before: usize,
    pub column: usize,
    follows_return: bool,
}

/// What a program sets, and what the parser of an external entity inherits.
#[derive(Clone)]
pub(super) struct Settings {
    /// `None` unless namespaces are processed.
    pub separator: Option<String>,
    pub reports_prefixes: bool,
    pub omits_defaults: bool,
    pub base: Option<String>,
    /// Never, unless the document is standalone, or always.
    pub parameter_entity_parsing: i64,
    pub uses_foreign_dtd: bool,
    /// Whether a token that was cut short waits for twice the text, which keeps the cost linear.
    pub defers: bool,
    /// Entities may make a document this long, and beyond that this many times its size.
    pub free_expansion: usize,
    pub max_amplification: f64,
    /// A bit for each [`Handler`] that is set.
    pub handlers: u32,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            separator: None,
            reports_prefixes: false,
            omits_defaults: false,
            base: None,
            parameter_entity_parsing: 0,
            uses_foreign_dtd: false,
            defers: true,
            free_expansion: 8 << 20,
            max_amplification: 100.0,
            handlers: 0,
        }
    }
}

#[derive(Default)]
pub(super) struct Parser {
    pub settings: Settings,
    pub decoder: Decoder,
    pub place: Place,
    /// Whether it reads an external entity, and not a document.
    pub is_part: bool,
    pub declarations: Arc<Mutex<Declarations>>,
    pub open_elements: Vec<OpenElement>,
    /// For each prefix, its namespaces from the outermost on.
    pub namespaces: HashMap<String, Vec<String>>,
    /// The names of the entities that are being read, those of the parsers above included.
    pub open_entities: HashSet<String>,
    expansions: Vec<Expansion>,
    expanded_size: usize,
    buffer: String,
    at: usize,
    /// How much text the next token must have before it is tried again.
    awaited: usize,
    is_last: bool,
    pub has_begun: bool,
    events: VecDeque<Event>,
    /// Where the events that are being made are said to be.
    pub event_offset: usize,
    reported_offset: usize,
    counted: Location,
    pub fault: Option<Fault>,
}

impl Parser {
    /// Takes what the decoder has.
    pub fn feed(&mut self, is_last: bool) {
        self.reported_offset = self.at;
        self.location();
        self.buffer.drain(..self.at);
        (self.at, self.reported_offset, self.counted.offset, self.is_last) = (0, 0, 0, is_last);
        self.decoder.decode_into(&mut self.buffer, is_last);
    }

    /// Of the latest event or fault.
    pub fn location(&mut self) -> Location {
        let passed = self.buffer.get(self.counted.offset..self.reported_offset).unwrap_or("");
        let counted = &mut self.counted;
        for character in passed.chars() {
            counted.lines_before += usize::from(character == '\r' || character == '\n' && !counted.follows_return);
            counted.column = if matches!(character, '\r' | '\n') { 0 } else { counted.column + 1 };
            counted.follows_return = character == '\r';
        }
        counted.byte_index += self.decoder.size_of(passed);
        counted.offset += passed.len();
        *counted
    }

    pub fn context(&self) -> &str {
        self.buffer.get(self.reported_offset..).unwrap_or("")
    }

    /// `None` once it needs more text, or the document has ended.
    pub fn next_event(&mut self) -> Parsed<Option<Event>> {
        loop {
            if let Some(event) = self.events.pop_front() {
                self.reported_offset = event.offset;
                return Ok(Some(event));
            }
            match self.read_token() {
                Ok(()) => self.has_begun = true,
                Err(Stop::Incomplete) => {
                    self.reported_offset = self.at;
                    return Ok(None);
                }
                Err(stop) => {
                    let offset = if let Stop::Fault(_, offset) = stop { offset } else { None };
                    self.reported_offset = offset.filter(|_| self.expansions.is_empty()).unwrap_or(self.event_offset);
                    self.events.clear();
                    return Err(stop);
                }
            }
        }
    }

    fn read_token(&mut self) -> Parsed<()> {
        if !self.expansions.is_empty() {
            return self.read_from_entity();
        }
        let (left, is_last) = (self.buffer.len() - self.at, self.is_last || self.decoder.fault.is_some());
        self.event_offset = self.at;
        if left > 0 && (left >= self.awaited || is_last || !self.settings.defers) {
            let buffer = std::mem::take(&mut self.buffer);
            let mut cursor = Cursor { text: &buffer, at: self.at, is_last };
            let outcome = self.token(&mut cursor);
            (self.at, self.awaited) = if outcome.is_ok() { (cursor.at, 0) } else { (self.at, 2 * left) };
            self.buffer = buffer;
            if !matches!(outcome, Err(Stop::Incomplete)) {
                return outcome;
            }
        }
        Err(match self.decoder.fault {
            Some(Fault::InvalidToken) => Stop::Fault(Fault::InvalidToken, Some(self.buffer.len())),
            Some(fault) => fault.into(),
            None if !is_last => Stop::Incomplete,
            None if self.place == Place::Cdata => Fault::UnclosedCdataSection.into(),
            None if left > 0 => Fault::UnclosedToken.into(),
            None if self.is_part && !self.open_elements.is_empty() => Fault::AsyncEntity.into(),
            None if self.is_part || self.place == Place::Epilog => Stop::Incomplete,
            None => Fault::NoElements.into(),
        })
    }

    fn read_from_entity(&mut self) -> Parsed<()> {
        let index = self.expansions.len() - 1;
        let Expansion { ref text, at, depth, .. } = self.expansions[index];
        let text = text.clone();
        if at == text.len() {
            self.open_entities.remove(&self.expansions.remove(index).name);
            return if depth == self.open_elements.len() { Ok(()) } else { Err(Fault::AsyncEntity.into()) };
        }
        let mut cursor = Cursor { text: &text, at, is_last: true };
        let outcome = self.token(&mut cursor);
        self.expansions[index].at = cursor.at;
        outcome.map_err(|stop| if matches!(stop, Stop::Incomplete) { Fault::UnclosedToken.into() } else { stop })
    }

    /// How many of the open elements the text that is being read may not close.
    pub fn outer_depth(&self) -> usize {
        self.expansions.last().map_or(0, |expansion| expansion.depth)
    }

    pub fn is_expanding(&self) -> bool {
        !self.expansions.is_empty()
    }

    /// Marks an entity as open, and counts its text against the limit.
    pub fn enter_entity(&mut self, name: &str, text: &str) -> Parsed<()> {
        if !self.open_entities.insert(name.into()) {
            return Err(Fault::RecursiveEntityRef.into());
        }
        self.expanded_size += text.len();
        let direct = self.counted.byte_index + self.at + 1;
        let total = direct + self.expanded_size;
        let is_too_much =
            total > self.settings.free_expansion && total as f64 > self.settings.max_amplification * direct as f64;
        if is_too_much { Err(Fault::AmplificationLimitBreach.into()) } else { Ok(()) }
    }

    pub fn expand(&mut self, name: &str, text: Arc<str>) -> Parsed<()> {
        self.enter_entity(name, &text)?;
        self.expansions.push(Expansion { name: name.into(), text, at: 0, depth: self.open_elements.len() });
        Ok(())
    }

    pub fn has(&self, handler: Handler) -> bool {
        self.settings.handlers & 1 << handler as u32 != 0
    }

    /// Says whether the handler is set.
    pub fn report<const N: usize>(&mut self, handler: Handler, arguments: impl FnOnce() -> [Argument; N]) -> bool {
        if self.has(handler) {
            self.events.push_back(Event { handler, arguments: arguments().into(), offset: self.event_offset });
        }
        self.has(handler)
    }

    /// For source text that no other handler took.
    pub fn report_default(&mut self, source: &str) {
        _ = self.report(Handler::Default, || [Argument::Text(source.into())])
            || self.report(Handler::DefaultExpanding, || [Argument::Text(source.into())]);
    }

    /// The same, a word, literal or sign at a time, as `xml.etree` expects of a doctype.
    pub fn report_pieces(&mut self, source: &str) {
        let mut cursor = Cursor::over(source);
        while let Ok(first) = cursor.peek() {
            let start = cursor.at;
            if !(is_space(first) && cursor.skip_space() || cursor.quoted(Fault::Syntax).is_ok()) {
                cursor.at = start + if cursor.rest().starts_with("<!") { 2 } else { first.len_utf8() };
                cursor.take_while(|next| continues_name(next) && (continues_name(first) || matches!(first, '<' | '#')));
            }
            self.report_default(&source[start..cursor.at]);
        }
    }
}
