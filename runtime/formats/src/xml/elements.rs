//! Tags, their attributes and their namespaces.

use super::cursor::{Cursor, Parsed, Reference, Stop, is_space};
use super::declarations::predefined;
use super::events::{Argument, Handler};
use super::faults::Fault;
use super::parser::{Parser, Place};
use std::collections::HashSet;

const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";
const XMLNS_NAMESPACE: &str = "http://www.w3.org/2000/xmlns/";
/// Of entities inside one another in an attribute's value, which are expanded by recursion.
const MAX_NESTING: usize = 500;

pub(super) struct OpenElement {
    written: String,
    reported: String,
    /// The prefixes that it binds.
    prefixes: Vec<String>,
}

fn prefix_argument(prefix: &str) -> Argument {
    Argument::optional(Some(prefix).filter(|prefix| !prefix.is_empty()))
}

/// For a value that is declared to be made of tokens.
pub(super) fn with_single_spaces(value: &str) -> String {
    value.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Parser {
    /// With its references replaced, and each white space character a space.
    pub(super) fn attribute_value(&mut self, literal: &str, depth: usize) -> Parsed<String> {
        let (mut cursor, mut value) = (Cursor::over(literal), String::with_capacity(literal.len()));
        loop {
            value.push_str(cursor.take_while(|character| !matches!(character, '&' | '<' | '\t' | '\n' | '\r')));
            let Ok(special) = cursor.peek() else { return Ok(value) };
            cursor.at += 1 + usize::from(depth == 0 && cursor.rest().starts_with("\r\n"));
            if is_space(special) {
                value.push(' ');
                continue;
            }
            let reference = if special == '&' { cursor.reference() } else { Err(Stop::Incomplete) };
            match reference
                .map_err(|stop| if let Stop::Fault(fault, _) = stop { fault } else { Fault::InvalidToken })?
            {
                Reference::Character(character) => value.push(character),
                Reference::Entity(name) if let Some(character) = predefined(name) => value.push(character),
                Reference::Entity(_) if depth == MAX_NESTING => {
                    return Err(Stop::Unsupported("entities nested this deep in an attribute"));
                }
                Reference::Entity(name) => {
                    let Some(entity) = self.general_entity(name)? else { continue };
                    let text = entity.text.ok_or(Fault::AttributeExternalEntityRef)?;
                    self.enter_entity(name, &text)?;
                    value.push_str(&self.attribute_value(&text, depth + 1)?);
                    self.open_entities.remove(name);
                }
            }
        }
    }

    pub(super) fn start_tag(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        cursor.at += 1;
        let (name, mut literals, mut seen) = (cursor.name()?, Vec::new(), HashSet::new());
        let is_empty = loop {
            let is_spaced = cursor.skip_space();
            match cursor.peek()? {
                '>' | '/' => break cursor.eat("/")?,
                _ if !is_spaced => return cursor.fault(Fault::InvalidToken),
                _ => {}
            }
            let (start, attribute, literal) = (cursor.at, cursor.name()?, cursor.assigned()?);
            if let Some(bracket) = literal.find('<') {
                return Err(Stop::Fault(Fault::InvalidToken, Some(cursor.at - 1 - literal.len() + bracket)));
            } else if !seen.insert(attribute) {
                return Err(Stop::Fault(Fault::DuplicateAttribute, Some(start)));
            }
            literals.push((attribute, literal));
        };
        cursor.expect(">", Fault::InvalidToken)?;
        if self.place == Place::Prolog && self.settings.uses_foreign_dtd {
            self.finish_doctype();
        }
        self.place = Place::Content;
        let is_handled = self.open_element(name, &literals)?;
        if is_empty && !self.is_expanding() {
            self.event_offset = if is_handled { cursor.at } else { self.event_offset };
        }
        Ok(is_empty && self.close_element() || is_handled)
    }

    fn open_element(&mut self, name: &str, literals: &[(&str, &str)]) -> Parsed<bool> {
        let declared = self.declared().attributes.get(name).cloned().unwrap_or_default();
        let mut attributes = Vec::new();
        for &(attribute, literal) in literals {
            let value = self.attribute_value(literal, 0)?;
            let has_tokens = declared.iter().any(|known| known.name == attribute && !known.is_text);
            attributes.push((attribute, if has_tokens { with_single_spaces(&value) } else { value }, true));
        }
        let unspecified = declared.iter().filter(|known| literals.iter().all(|literal| literal.0 != known.name));
        attributes.extend(unspecified.filter_map(|known| Some((known.name.as_str(), known.default.clone()?, false))));
        let mut prefixes = Vec::new();
        if self.settings.separator.is_some() {
            let is_binding = |attribute: &mut (&str, _, _)| attribute.0 == "xmlns" || attribute.0.starts_with("xmlns:");
            for (attribute, namespace, _) in attributes.extract_if(.., is_binding) {
                prefixes.push(self.bind(attribute.get("xmlns:".len()..).unwrap_or(""), namespace)?);
            }
        }
        let (reported, mut flat, mut qualified) = (self.resolve(name, true)?, Vec::new(), HashSet::new());
        for (attribute, value, is_specified) in attributes {
            let expanded = self.expanded_name(attribute, false)?;
            if expanded.is_some_and(|(namespace, local, _)| !qualified.insert((namespace, local))) {
                return Err(Fault::DuplicateAttribute.into());
            } else if is_specified || !self.settings.omits_defaults {
                flat.extend([Argument::Name(self.resolve(attribute, false)?), Argument::Text(value)]);
            }
        }
        let is_handled = self.report(Handler::StartElement, || [Argument::name(&reported), Argument::Attributes(flat)]);
        self.open_elements.push(OpenElement { written: name.into(), reported, prefixes });
        Ok(is_handled)
    }

    fn bind(&mut self, prefix: &str, namespace: String) -> Parsed<String> {
        let separator = self
            .settings
            .separator
            .as_deref()
            .filter(|separator| separator.starts_with(is_space) || "{}|".contains(separator));
        let fault = match prefix {
            "xmlns" => Fault::ReservedPrefixXmlns,
            _ if !prefix.is_empty() && namespace.is_empty() => Fault::UndeclaringPrefix,
            "xml" if namespace != XML_NAMESPACE => Fault::ReservedPrefixXml,
            _ if prefix != "xml" && namespace == XML_NAMESPACE || namespace == XMLNS_NAMESPACE => {
                Fault::ReservedNamespaceUri
            }
            // A name could not be split again, and no URI has such a character.
            _ if separator.is_some_and(|separator| !separator.is_empty() && namespace.contains(separator)) => {
                Fault::Syntax
            }
            _ => {
                self.report(Handler::StartNamespace, || [prefix_argument(prefix), prefix_argument(&namespace)]);
                self.namespaces.entry(prefix.into()).or_default().push(namespace);
                return Ok(prefix.into());
            }
        };
        Err(fault.into())
    }

    /// Its namespace, local part and prefix, if it is in a namespace.
    fn expanded_name<'a>(&'a self, name: &'a str, is_element: bool) -> Parsed<Option<(&'a str, &'a str, &'a str)>> {
        let (prefix, local) = match name.split_once(':') {
            _ if self.settings.separator.is_none() => return Ok(None),
            None if is_element => ("", name),
            None => return Ok(None),
            Some((prefix, local)) if !prefix.is_empty() && !local.is_empty() && !local.contains(':') => (prefix, local),
            Some(_) => return Err(Fault::InvalidToken.into()),
        };
        let bound = self.namespaces.get(prefix).and_then(|nested| nested.last()).map(String::as_str);
        match bound.or((prefix == "xml").then_some(XML_NAMESPACE)).filter(|namespace| !namespace.is_empty()) {
            None if !prefix.is_empty() => Err(Fault::UnboundPrefix.into()),
            namespace => Ok(namespace.map(|namespace| (namespace, local, prefix))),
        }
    }

    fn resolve(&self, name: &str, is_element: bool) -> Parsed<String> {
        let Some((namespace, local, prefix)) = self.expanded_name(name, is_element)? else { return Ok(name.into()) };
        let count = 2 + usize::from(self.settings.reports_prefixes && !prefix.is_empty());
        Ok([namespace, local, prefix][..count].join(self.settings.separator.as_deref().unwrap_or("")))
    }

    pub(super) fn end_tag(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let (start, name) = (cursor.at, cursor.name()?);
        cursor.skip_space();
        cursor.expect(">", Fault::InvalidToken)?;
        match self.open_elements[self.outer_depth()..].last() {
            None => Err(Fault::AsyncEntity.into()),
            Some(open) if open.written != name => Err(Stop::Fault(Fault::TagMismatch, Some(start))),
            Some(_) => Ok(self.close_element()),
        }
    }

    fn close_element(&mut self) -> bool {
        let OpenElement { reported, prefixes, .. } = self.open_elements.pop().expect("an element is open");
        let is_handled = self.report(Handler::EndElement, || [Argument::Name(reported)]);
        for prefix in prefixes.iter().rev() {
            self.namespaces.get_mut(prefix).and_then(Vec::pop);
            self.report(Handler::EndNamespace, || [prefix_argument(prefix)]);
        }
        if self.open_elements.is_empty() && !self.is_part {
            self.place = Place::Epilog;
        }
        is_handled
    }
}
