//! The document type and its declarations. Invariant: the first declaration of a name stands, and none counts after a
//! parameter entity that was not read, since that might have declared it first.

use super::cursor::{Cursor, Parsed, Reference, Stop, with_plain_breaks};
use super::elements::with_single_spaces;
use super::events::{Argument, Handler};
use super::faults::Fault;
use super::parser::{Parser, Place};
use std::collections::HashMap;
use std::sync::{Arc, MutexGuard};

/// The kinds of content model and their quantifiers, in the order of their numbers. The kinds start at one.
pub(super) const MODEL_KINDS: [&str; 6] = ["EMPTY", "ANY", "MIXED", "NAME", "CHOICE", "SEQ"];
pub(super) const QUANTIFIERS: [(&str, &str); 4] = [("NONE", ""), ("OPT", "?"), ("REP", "*"), ("PLUS", "+")];
const MAX_MODEL_DEPTH: usize = 500;

/// Where an external thing is found.
#[derive(Clone, Default)]
pub(super) struct Source {
    base: Option<String>,
    system: Option<String>,
    public: Option<String>,
}

impl Source {
    fn arguments(&self) -> [Argument; 3] {
        [&self.base, &self.system, &self.public].map(|part| Argument::optional(part.as_ref()))
    }
}

#[derive(Clone)]
pub(super) struct Entity {
    /// `None` if it is external.
    pub text: Option<Arc<str>>,
    pub source: Source,
    is_unparsed: bool,
}

#[derive(Clone)]
pub(super) struct Attribute {
    pub name: String,
    pub is_text: bool,
    pub default: Option<String>,
}

#[derive(Default)]
pub(super) struct Declarations {
    /// The name of a parameter entity starts with `%`.
    entities: HashMap<String, Entity>,
    pub attributes: HashMap<String, Arc<Vec<Attribute>>>,
    external_subset: Option<Source>,
    pub is_standalone: bool,
    /// Whether some may be in a part that need not be read.
    may_be_partial: bool,
    has_skipped: bool,
}

pub(super) fn predefined(name: &str) -> Option<char> {
    [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\'')]
        .iter()
        .find(|known| known.0 == name)
        .map(|known| known.1)
}

fn close(cursor: &mut Cursor) -> Parsed<()> {
    cursor.skip_space();
    cursor.expect(">", Fault::Syntax)
}

/// With the spaces around it.
fn subject<'a>(cursor: &mut Cursor<'a>) -> Parsed<&'a str> {
    cursor.expect_space(Fault::Syntax)?;
    let name = cursor.name()?;
    cursor.skip_space();
    Ok(name)
}

/// A tuple of its kind, quantifier, name and children.
fn content_model(cursor: &mut Cursor, depth: usize) -> Parsed<Argument> {
    let (mut kind, mut name, mut children) = ("SEQ", None, Vec::new());
    if depth == MAX_MODEL_DEPTH {
        return Err(Stop::Unsupported("a content model nested this deep"));
    } else if !cursor.eat("(")? {
        (kind, name) = match cursor.name()? {
            word if depth > 0 => ("NAME", Some(word)),
            "EMPTY" => ("EMPTY", None),
            "ANY" => ("ANY", None),
            _ => return Err(Fault::Syntax.into()),
        };
    } else {
        cursor.skip_space();
        let is_mixed = depth == 0 && cursor.eat("#PCDATA")?;
        if is_mixed {
            kind = "MIXED"
        } else {
            children.push(content_model(cursor, depth + 1)?)
        }
        cursor.skip_space();
        let separator = if is_mixed || cursor.peek()? == '|' { "|" } else { "," };
        while !cursor.eat(")")? {
            cursor.expect(separator, Fault::Syntax)?;
            cursor.skip_space();
            children.push(content_model(cursor, depth + 1)?);
            cursor.skip_space();
            kind = if separator == "|" && !is_mixed { "CHOICE" } else { kind };
        }
    }
    let next = cursor.peek()?;
    let quantifier = QUANTIFIERS.iter().position(|known| known.1.starts_with(next)).unwrap_or(0);
    cursor.at += QUANTIFIERS[quantifier].1.len();
    let kind = MODEL_KINDS.iter().position(|&known| known == kind).expect("it is one of them") + 1;
    Ok(Argument::Tuple(vec![
        Argument::Number(kind),
        Argument::Number(quantifier),
        Argument::optional(name),
        Argument::Tuple(children),
    ]))
}

/// As it is reported, without spaces.
fn attribute_type(cursor: &mut Cursor) -> Parsed<String> {
    let mut written = String::from(if cursor.peek()? == '(' { "" } else { cursor.name()? });
    if !matches!(written.as_str(), "" | "NOTATION") {
        let is_known =
            "CDATA ID IDREF IDREFS ENTITY ENTITIES NMTOKEN NMTOKENS".split(' ').any(|known| known == written);
        return if is_known { Ok(written) } else { Err(Fault::Syntax.into()) };
    }
    cursor.skip_space();
    let mut sign = "(";
    while sign == "(" || !cursor.eat(")")? {
        cursor.expect(sign, Fault::Syntax)?;
        cursor.skip_space();
        written.extend([std::mem::replace(&mut sign, "|"), cursor.name_token()?]);
        cursor.skip_space();
    }
    Ok(written + ")")
}

impl Parser {
    pub(super) fn declared(&self) -> MutexGuard<'_, Declarations> {
        self.declarations.lock().expect("no parser has panicked")
    }

    /// `None` if it is not declared, and that may be because a part has not been read.
    pub(super) fn general_entity(&self, name: &str) -> Parsed<Option<Entity>> {
        let declared = self.declared();
        match declared.entities.get(name) {
            Some(entity) if entity.is_unparsed => Err(Fault::BinaryEntityRef.into()),
            None if declared.is_standalone || !declared.may_be_partial => Err(Fault::UndefinedEntity.into()),
            found => Ok(found.cloned()),
        }
    }

    /// `name` is `None` for a part of the document type.
    pub(super) fn report_external(&mut self, name: Option<&str>, source: &Source) -> bool {
        let [base, system, public] = source.arguments();
        self.report(Handler::ExternalEntity, || [Argument::optional(name), base, system, public])
    }

    fn reads_parameters(&self) -> bool {
        self.settings.parameter_entity_parsing > i64::from(self.declared().is_standalone)
    }

    /// `None` if there is no `SYSTEM` or `PUBLIC`. A notation may have a public name alone.
    fn source(&self, cursor: &mut Cursor, is_notation: bool) -> Parsed<Option<Source>> {
        let mut source = Source { base: self.settings.base.clone(), ..Source::default() };
        if cursor.eat("PUBLIC")? {
            cursor.expect_space(Fault::Syntax)?;
            let public = cursor.quoted(Fault::Syntax)?;
            if !public
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || " \r\n-'()+,./:=?;!*#@$_%".contains(character))
            {
                return Err(Fault::Publicid.into());
            }
            source.public = Some(public.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
        } else if !cursor.eat("SYSTEM")? {
            return Ok(None);
        }
        cursor.skip_space();
        if !(is_notation && source.public.is_some() && cursor.peek()? == '>') {
            source.system = Some(cursor.quoted(Fault::Syntax)?.into());
        }
        cursor.skip_space();
        Ok(Some(source))
    }

    /// After `<!DOCTYPE`, which is at `start`.
    pub(super) fn doctype(&mut self, cursor: &mut Cursor, start: usize) -> Parsed<()> {
        let (name, source) = (subject(cursor)?, self.source(cursor, false)?);
        let has_subset = cursor.eat("[")?;
        if !has_subset {
            close(cursor)?;
        }
        if source.is_some() && !self.declared().is_standalone && !self.reads_parameters() {
            self.report(Handler::NotStandalone, || []);
        }
        let [_, system, public] = source.clone().unwrap_or_default().arguments();
        self.declared().may_be_partial |= source.is_some();
        self.declared().external_subset = source;
        if !self.report(Handler::StartDoctype, || {
            [Argument::name(name), system, public, Argument::Number(has_subset.into())]
        }) {
            self.report_pieces(&cursor.text[start..cursor.at]);
        }
        self.place = Place::Subset;
        if !has_subset {
            self.finish_doctype();
            self.report(Handler::EndDoctype, || []);
        }
        Ok(())
    }

    pub(super) fn finish_doctype(&mut self) {
        let foreign = self.settings.uses_foreign_dtd.then(Source::default);
        let subset = self.declared().external_subset.take().or(foreign);
        if let Some(subset) = subset.filter(|_| self.reads_parameters()) {
            self.declared().may_be_partial = true;
            self.report_external(None, &subset);
        }
        self.place = Place::AfterDoctype;
    }

    pub(super) fn declaration(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let start = cursor.at;
        let outcome = if cursor.eat("%")? {
            self.parameter_reference(cursor)
        } else if !self.is_part && cursor.eat("]")? {
            close(cursor)?;
            self.finish_doctype();
            Ok(self.report(Handler::EndDoctype, || []))
        } else if cursor.eat("<!ENTITY")? {
            self.entity(cursor)
        } else if cursor.eat("<!ATTLIST")? {
            self.attribute_list(cursor)
        } else if cursor.eat("<!ELEMENT")? {
            self.element_type(cursor)
        } else if cursor.eat("<!NOTATION")? {
            self.notation(cursor)
        } else if self.is_part && cursor.eat("<![")? {
            Err(Stop::Unsupported("conditional sections in a DTD"))
        } else {
            Err(Fault::Syntax.into())
        };
        match outcome {
            Ok(false) => self.report_pieces(&cursor.text[start..cursor.at]),
            Ok(true) => {}
            Err(Stop::Fault(..)) if self.is_part && cursor.rest().starts_with('%') => {
                return Err(Stop::Unsupported("a parameter entity inside a declaration"));
            }
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    fn parameter_reference(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let name = cursor.name()?;
        cursor.expect(";", Fault::InvalidToken)?;
        let (key, is_standalone) = (format!("%{name}"), self.declared().is_standalone);
        let entity = self.declared().entities.get(&key).cloned();
        self.declared().may_be_partial = true;
        let is_read = match entity.filter(|_| self.reads_parameters()) {
            Some(Entity { text: Some(text), .. }) => self.expand(&key, text).and(Ok(true))?,
            Some(external) => self.report_external(None, &external.source),
            None if self.reads_parameters() => {
                self.report(Handler::SkippedEntity, || [Argument::name(name), Argument::Number(1)]);
                false
            }
            None if is_standalone => false,
            None => {
                self.report(Handler::NotStandalone, || []);
                false
            }
        };
        self.declared().has_skipped |= !is_read && !is_standalone;
        Ok(is_read)
    }

    fn element_type(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let (name, model) = (subject(cursor)?, content_model(cursor, 0)?);
        close(cursor)?;
        Ok(self.report(Handler::ElementType, || [Argument::name(name), model]))
    }

    fn notation(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let (name, source) = (subject(cursor)?, self.source(cursor, true)?.ok_or(Fault::Syntax)?);
        close(cursor)?;
        let [base, system, public] = source.arguments();
        Ok(self.report(Handler::Notation, || [Argument::name(name), base, system, public]))
    }

    fn attribute_list(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let (element, mut definitions) = (subject(cursor)?, Vec::new());
        while !cursor.eat(">")? {
            let name = cursor.name()?;
            cursor.expect_space(Fault::Syntax)?;
            let kind = attribute_type(cursor)?;
            cursor.expect_space(Fault::Syntax)?;
            let is_fixed = cursor.eat("#FIXED")? && cursor.skip_space();
            let is_required = !is_fixed && cursor.eat("#REQUIRED")?;
            let literal =
                if is_required || cursor.eat("#IMPLIED")? { None } else { Some(cursor.quoted(Fault::Syntax)?) };
            definitions.push((name, kind, literal, is_fixed || is_required));
            cursor.skip_space();
        }
        if self.declared().has_skipped {
            return Ok(false);
        }
        for (name, kind, literal, is_required) in definitions {
            let (is_text, default) =
                (kind == "CDATA", literal.map(|literal| self.attribute_value(literal, 0)).transpose()?);
            let default = default.map(|value| if is_text { value } else { with_single_spaces(&value) });
            let (shown, flag) = (Argument::optional(default.as_ref()), Argument::Number(is_required.into()));
            self.report(Handler::AttributeList, || {
                [Argument::name(element), Argument::name(name), Argument::Text(kind), shown, flag]
            });
            let mut declared = self.declared();
            let known = Arc::make_mut(declared.attributes.entry(element.into()).or_default());
            if known.iter().all(|earlier| earlier.name != name) {
                known.push(Attribute { name: name.into(), is_text, default });
            }
        }
        Ok(self.has(Handler::AttributeList))
    }

    /// References to characters are replaced now, and those to general entities when it is used.
    fn replacement_text(&self, literal: &str) -> Parsed<String> {
        let literal = with_plain_breaks(literal);
        let (mut cursor, mut text) = (Cursor::over(&literal), String::new());
        loop {
            text.push_str(cursor.take_while(|character| character != '&' && character != '%'));
            let Ok(sign) = cursor.peek() else { return Ok(text) };
            cursor.at += 1;
            match cursor
                .reference()
                .map_err(|stop| if let Stop::Fault(fault, _) = stop { fault } else { Fault::InvalidToken })?
            {
                _ if sign == '%' && self.is_part => {
                    return Err(Stop::Unsupported("a parameter entity inside a declaration"));
                }
                _ if sign == '%' => return Err(Fault::ParamEntityRef.into()),
                Reference::Character(character) => text.push(character),
                Reference::Entity(name) => text.extend(["&", name, ";"]),
            }
        }
    }

    fn entity(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let before = cursor.at;
        let is_parameter = cursor.skip_space() && cursor.eat("%")?;
        cursor.at = if is_parameter { cursor.at } else { before };
        let (name, source) = (subject(cursor)?, self.source(cursor, false)?);
        let text = if source.is_some() { None } else { Some(self.replacement_text(cursor.quoted(Fault::Syntax)?)?) };
        let notation =
            if source.is_some() && !is_parameter && cursor.eat("NDATA")? { Some(subject(cursor)?) } else { None };
        close(cursor)?;
        let key = if is_parameter { format!("%{name}") } else { name.into() };
        let is_known = predefined(&key).is_some() || self.declared().entities.contains_key(&key);
        if is_known || self.declared().has_skipped {
            return Ok(false);
        }
        let source = source.unwrap_or_else(|| Source { base: self.settings.base.clone(), ..Source::default() });
        let [base, system, public] = source.arguments();
        let entity = Entity { text: text.as_deref().map(Arc::from), source, is_unparsed: notation.is_some() };
        self.declared().entities.insert(key, entity);
        let (name, is_unparsed, notation) = (Argument::name(name), notation.is_some(), Argument::optional(notation));
        if is_unparsed && self.has(Handler::UnparsedEntity) {
            return Ok(self.report(Handler::UnparsedEntity, || [name, base, system, public, notation]));
        }
        let (flag, value) = (Argument::Number(is_parameter.into()), text.map_or(Argument::Absent, Argument::Text));
        Ok(self.report(Handler::Entity, || [name, flag, value, base, system, public, notation]))
    }
}
