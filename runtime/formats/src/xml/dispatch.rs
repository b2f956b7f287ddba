//! The parser object, which turns events into calls. Invariant: text that is held back is handed over before any other
//! handler runs, and before `Parse` returns.

use super::ERROR;
use super::cursor::Stop;
use super::decoding::Encoding;
use super::events::{Argument, Event, HANDLER_NAMES, Handler};
use super::faults::{FAULTS, Fault};
use super::parser::{Parser, Place};
use sidewinder_builtins::{Buffer, call_named};
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use std::cell::RefCell;

pub(super) const METHODS: &[Definition] = definitions![parse, parse_file, create_for_entity];
const DEFAULT_BUFFER_SIZE: usize = 8192;
const READ_SIZE: usize = 64 * 1024;

#[object]
pub(super) struct XmlParser {
    /// With the text that is held back.
    #[immutable]
    state: Native<RefCell<(Parser, String)>>,
    /// Null where there is none.
    #[immutable]
    pub handlers: Array,
    #[immutable]
    pub interned: Option<Dict>,
    pub joins_text: bool,
    pub buffer_size: usize,
    pub orders_attributes: bool,
    pub is_parsing: bool,
}

sidewinder_core::builtin_handles!(XmlParser "pyexpat.xmlparser");

fn optional_text(given: Option<Value>, parameter: &str) -> Result<Option<String>> {
    let Some(given) = given.filter(|&given| given != NONE) else { return Ok(None) };
    let complaint = || Type::TypeError.error(format!("{parameter} must be str or None, not {}", type_name(given)));
    Str::of(given).map(|text| Some(text.to_string())).ok_or_else(complaint)
}

#[builtin(name = "ParserCreate")]
pub(super) fn create(
    #[named] encoding: Option<Value>,
    #[named] namespace_separator: Option<Value>,
    #[named] intern: Option<Value>,
) -> Result<XmlParser> {
    let mut parser = Parser::default();
    parser.decoder.imposed = optional_text(encoding, "ParserCreate() argument 'encoding'")?;
    parser.settings.separator = optional_text(namespace_separator, "ParserCreate() argument 'namespace_separator'")?;
    if parser.settings.separator.as_ref().is_some_and(|separator| separator.len() > 1) {
        return Err(Type::ValueError.error("namespace_separator must be at most one character, omitted, or None"));
    }
    let interned = match intern {
        None => Some(Dict::empty()),
        Some(NONE) => None,
        Some(given) => Some(Dict::of(given).ok_or_else(|| Type::TypeError.error("intern must be a dictionary"))?),
    };
    let (state, handlers) = (Native::new(RefCell::new((parser, String::new()))), Array::new(HANDLER_NAMES.len()));
    Ok(XmlParser::new(state, handlers, interned, false, DEFAULT_BUFFER_SIZE, false, false))
}

/// The context is the entity's name, or `None` for a part of the document type.
#[builtin(name = "ExternalEntityParserCreate")]
fn create_for_entity(this: XmlParser, context: Value, encoding: Option<Value>) -> Result<XmlParser> {
    let name = optional_text(Some(context), "ExternalEntityParserCreate() argument 1")?;
    let child = create(encoding, None, Some(this.interned().into_value()))?;
    child.handlers().items().copy_from(this.handlers().items());
    child.set_joins_text(this.joins_text());
    child.set_buffer_size(this.buffer_size());
    child.set_orders_attributes(this.orders_attributes());
    this.with(|outer| {
        child.with(|inner| {
            (inner.settings, inner.declarations) = (outer.settings.clone(), outer.declarations.clone());
            (inner.namespaces, inner.open_entities) = (outer.namespaces.clone(), outer.open_entities.clone());
            (inner.is_part, inner.place) = (true, if name.is_some() { Place::Content } else { Place::Subset });
            inner.open_entities.extend(name);
        });
    });
    Ok(child)
}

#[collects]
impl XmlParser {
    pub fn with<R>(self, action: impl FnOnce(&mut Parser) -> R) -> R {
        action(&mut self.state().get().borrow_mut().0)
    }

    pub fn with_text<R>(self, action: impl FnOnce(&mut String) -> R) -> R {
        action(&mut self.state().get().borrow_mut().1)
    }

    fn handler(self, handler: Handler) -> Option<Value> {
        non_null(self.handlers().get(handler as usize))
    }

    fn convert(self, cx: Cx, argument: Argument) -> Result<Value> {
        let (parts, is_tuple) = match argument {
            Argument::Absent => return Ok(NONE),
            Argument::MinusOne => return Ok(from_i64(-1)),
            Argument::Number(number) => return Ok(from_length(number)),
            Argument::Text(text) => return Ok(Str::from(text).value()),
            Argument::Name(text) => return Ok(self.intern(cx, Str::from(text))),
            Argument::Tuple(parts) => (parts, true),
            Argument::Attributes(parts) => (parts, false),
        };
        let values = self.convert_each(cx, parts)?;
        if is_tuple {
            return Ok(Tuple::new(&values).value());
        } else if self.orders_attributes() {
            return Ok(List::from_slice(&values).value());
        }
        let attributes = Dict::empty();
        for index in (0..values.len()).step_by(2) {
            attributes.insert(cx, values[index], values[index + 1])?;
        }
        Ok(attributes.value())
    }

    fn intern(self, cx: Cx, name: Str) -> Value {
        let Some(interned) = self.interned() else { return name.value() };
        if let Some(known) = interned.get_name(name) {
            return known;
        }
        interned.insert_name(cx, name, name.value());
        name.value()
    }

    fn convert_each(self, cx: Cx, arguments: Vec<Argument>) -> Result<Vec<Value>> {
        let mut values: Vec<Value> = Vec::with_capacity(arguments.len());
        for argument in arguments {
            values.push(self.convert(cx, argument)?);
        }
        Ok(values)
    }

    pub fn flush_text(self, cx: Cx) -> Result<()> {
        let held = self.with_text(std::mem::take);
        match self.handler(Handler::Text).filter(|_| !held.is_empty()) {
            Some(function) => call_1(cx, function, Str::from(held).value()).map(drop),
            None => Ok(()),
        }
    }

    fn deliver(self, cx: Cx, event: Event) -> Result<()> {
        let Event { handler, mut arguments, .. } = event;
        let held = match arguments.first_mut() {
            Some(Argument::Text(text))
                if handler == Handler::Text && self.joins_text() && text.len() <= self.buffer_size() =>
            {
                Some(std::mem::take(text))
            }
            _ => None,
        };
        if held.as_ref().is_none_or(|text| self.with_text(|earlier| earlier.len()) + text.len() > self.buffer_size()) {
            self.flush_text(cx)?;
        }
        let Some(function) = self.handler(handler) else { return Ok(()) };
        if let Some(text) = held {
            self.with_text(|earlier| earlier.push_str(&text));
            return Ok(());
        }
        let answer = call_with(cx, function, self.convert_each(cx, arguments)?, Vec::new())?;
        let refusal = match handler {
            Handler::ExternalEntity => Fault::ExternalEntityHandling,
            Handler::NotStandalone => Fault::NotStandalone,
            _ => return Ok(()),
        };
        if to_index(cx, answer)? == 0 { Err(self.failure(cx, refusal)) } else { Ok(()) }
    }

    fn failure(self, cx: Cx, fault: Fault) -> Exception {
        let location = self.with(|parser| {
            parser.fault = Some(fault);
            parser.location()
        });
        let (line, column) = (location.lines_before + 1, location.column);
        let error = ERROR.error(format!("{}: line {line}, column {column}", FAULTS[fault as usize].2));
        for (name, number) in [("code", fault.number()), ("offset", column), ("lineno", line)] {
            if let Err(other) = set_attribute(cx, error.value(), Str::interned(name), from_length(number)) {
                return other;
            }
        }
        error
    }

    /// Takes an encoding of one byte a character from Python's codecs.
    fn learn_encoding(self, cx: Cx, name: String) -> Result<()> {
        let (bytes, policy) = (Bytes::new(&(0..=u8::MAX).collect::<Vec<_>>()), Str::from_text("replace"));
        let decoded = Str::of(call_named(cx, bytes.value(), "decode", vec![Str::from(name).value(), policy.value()])?);
        let decoded = decoded.filter(|text| text.length() == 256);
        let codes = decoded.ok_or_else(|| Type::ValueError.error("multi-byte encodings are not supported"))?.to_codes();
        if "<>?\"' \nxml".bytes().any(|byte| codes[usize::from(byte)] != u32::from(byte)) {
            return Err(self.failure(cx, Fault::UnknownEncoding));
        }
        let character =
            |&code| char::from_u32(code).filter(|&found| found != char::REPLACEMENT_CHARACTER).unwrap_or('\0');
        self.with(|parser| parser.decoder.encoding = Some(Encoding::Table(codes.iter().map(character).collect())));
        Ok(())
    }

    fn run(self, cx: Cx, is_last: bool) -> Result<()> {
        if let Some(name) = self.with(|parser| parser.decoder.detect(is_last)) {
            self.learn_encoding(cx, name)?;
        }
        self.with(|parser| parser.feed(is_last));
        loop {
            match self.with(Parser::next_event) {
                Ok(Some(event)) => self.deliver(cx, event)?,
                Err(Stop::Fault(fault, _)) => return Err(self.failure(cx, fault)),
                Err(Stop::Unsupported(what)) => return Err(unsupported(what)),
                Ok(None) | Err(Stop::Incomplete) => return self.flush_text(cx),
            }
        }
    }

    fn take(self, cx: Cx, input: Buffer, is_last: bool) -> Result<()> {
        if self.is_parsing() {
            return Err(Type::RuntimeError.error("cannot call Parse() from within a handler"));
        } else if let Some(fault) = self.with(|parser| parser.fault) {
            return Err(self.failure(cx, fault));
        }
        self.with(|parser| parser.decoder.push(&input.contents()));
        self.set_is_parsing(true);
        let outcome = self.run(cx, is_last);
        self.set_is_parsing(false);
        let ending = if outcome.is_err() { Some(Fault::Aborted) } else { is_last.then_some(Fault::Finished) };
        self.with(|parser| parser.fault = parser.fault.or(ending));
        outcome
    }
}

#[builtin(name = "Parse")]
fn parse(cx: Cx, this: XmlParser, data: Value, isfinal: Option<bool>) -> Result<i64> {
    let mut bytes = data;
    if Str::of(data).is_some() {
        bytes = call_named(cx, data, "encode", Vec::new())?;
        this.with(|parser| parser.decoder.imposed = Some("UTF-8".into()));
    }
    this.take(cx, Buffer::of(cx, bytes)?, isfinal == Some(true)).and(Ok(1))
}

#[builtin(name = "ParseFile")]
fn parse_file(cx: Cx, this: XmlParser, file: Value) -> Result<i64> {
    let read = find_attribute(cx, file, Str::interned("read"))?;
    let read = read.ok_or_else(|| Type::TypeError.error("argument must have 'read' attribute"))?;
    loop {
        let block = call_1(cx, read, from_length(READ_SIZE))?;
        let complaint = "read() did not return a bytes object (type={})";
        let input = Buffer::of_binary(block).ok_or_else(|| Type::TypeError.error_about(complaint, block))?;
        let is_last = input.size() == 0;
        this.take(cx, input, is_last)?;
        if is_last {
            return Ok(1);
        }
    }
}
