//! What may stand where in a document, and the tokens that are neither tags nor declarations.

use super::cursor::{Cursor, Parsed, Reference, Stop, continues_name, is_space, with_plain_breaks};
use super::declarations::predefined;
use super::events::{Argument, Handler};
use super::faults::Fault;
use super::parser::{Parser, Place};

impl Parser {
    pub(super) fn token(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let (start, first) = (cursor.at, cursor.peek()?);
        let is_handled = match self.place {
            Place::Cdata if !cursor.is_last && "]]>".starts_with(cursor.rest()) && cursor.rest().len() < 3 => {
                return Err(Stop::Incomplete);
            }
            Place::Cdata if cursor.rest().starts_with("]]>") => {
                (cursor.at, self.place) = (cursor.at + 3, Place::Content);
                self.report(Handler::EndCdata, || [])
            }
            Place::Cdata => self.characters(cursor)?,
            Place::Content if first == '&' => self.reference(cursor)?,
            Place::Content if first != '<' => self.characters(cursor)?,
            _ if is_space(first) => !cursor.skip_space(),
            _ if cursor.eat("<?")? => self.instruction(cursor)?,
            _ if cursor.eat("<!--")? => self.comment(cursor)?,
            Place::Content if cursor.eat("<![CDATA[")? => {
                self.place = Place::Cdata;
                self.report(Handler::StartCdata, || [])
            }
            Place::Content if cursor.eat("</")? => self.end_tag(cursor)?,
            Place::Subset => return self.declaration(cursor),
            Place::Prolog if cursor.eat("<!DOCTYPE")? => return self.doctype(cursor, start),
            Place::Epilog if first == '<' || continues_name(first) => return Err(Fault::JunkAfterDocElement.into()),
            Place::Prolog | Place::AfterDoctype | Place::Content if first == '<' => self.start_tag(cursor)?,
            _ => return stray(cursor),
        };
        if !is_handled {
            self.report_default(&cursor.text[start..cursor.at]);
        }
        Ok(())
    }

    fn report_text(&mut self, text: &str) -> bool {
        self.report(Handler::Text, || [Argument::Text(text.into())])
    }

    /// A line break, or a run of text without one.
    fn characters(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let (rest, is_cdata) = (cursor.rest(), self.place == Place::Cdata);
        if !cursor.is_last && matches!(rest, "\r" | "]" | "]]") {
            return Err(Stop::Incomplete);
        } else if rest.starts_with("]]>") {
            return Err(Stop::Fault(Fault::InvalidToken, Some(cursor.at + 2)));
        } else if let Some(line_break) =
            ["\r\n", "\r", "\n"].into_iter().find(|line_break| rest.starts_with(line_break))
        {
            // In an entity, a carriage return came from a reference to one.
            let is_literal = self.is_expanding() && line_break != "\n";
            cursor.at += line_break.len();
            return Ok(self.report_text(if is_literal { line_break } else { "\n" }));
        }
        let ends_run = |&(index, byte): &(usize, u8)| match byte {
            b'\r' | b'\n' => true,
            b'<' | b'&' => !is_cdata,
            b']' => index > 0 && (rest[index..].starts_with("]]>") || "]]".starts_with(&rest[index..])),
            _ => false,
        };
        let run = &rest[..rest.bytes().enumerate().find(ends_run).map_or(rest.len(), |(index, _)| index)];
        cursor.at += run.len();
        Ok(self.report_text(run))
    }

    fn reference(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        cursor.at += 1;
        let name = match cursor.reference()? {
            Reference::Entity(name) if let Some(character) = predefined(name) => {
                return Ok(self.report_text(&character.to_string()));
            }
            Reference::Character(character) => return Ok(self.report_text(&character.to_string())),
            Reference::Entity(name) => name,
        };
        let skipped = || [Argument::name(name), Argument::Number(0)];
        let Some(entity) = self.general_entity(name)? else { return Ok(self.report(Handler::SkippedEntity, skipped)) };
        match entity.text {
            Some(_) if self.has(Handler::Default) => Ok(self.report(Handler::SkippedEntity, skipped)),
            Some(text) => self.expand(name, text).and(Ok(true)),
            None if self.open_entities.contains(name) => Err(Fault::RecursiveEntityRef.into()),
            None => Ok(self.report_external(Some(name), &entity.source)),
        }
    }

    fn comment(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let text = cursor.until("--")?;
        cursor.expect(">", Fault::InvalidToken)?;
        Ok(self.report(Handler::Comment, || [Argument::Text(with_plain_breaks(text))]))
    }

    fn instruction(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let target = cursor.name()?;
        if target != "xml" && target.eq_ignore_ascii_case("xml") || !cursor.skip_space() && cursor.peek()? != '?' {
            return cursor.fault(Fault::InvalidToken);
        }
        let data = cursor.until("?>")?;
        match target {
            "xml" if self.place == Place::Epilog => Err(Fault::JunkAfterDocElement.into()),
            "xml" if self.has_begun => Err(Fault::MisplacedXmlPi.into()),
            "xml" => self
                .xml_declaration(data)
                .map_err(|_| if self.is_part { Fault::TextDecl } else { Fault::XmlDecl }.into()),
            _ => {
                Ok(self
                    .report(Handler::Instruction, || [Argument::name(target), Argument::Text(with_plain_breaks(data))]))
            }
        }
    }

    fn xml_declaration(&mut self, data: &str) -> Parsed<bool> {
        let mut cursor = Cursor::over(data);
        let mut field = |name: &str| -> Parsed<Option<&str>> {
            if !cursor.rest().starts_with(name) {
                return Ok(None);
            }
            cursor.at += name.len();
            let value = cursor.assigned()?;
            let is_plain =
                value.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character));
            if is_plain && (cursor.skip_space() || cursor.rest().is_empty()) {
                Ok(Some(value))
            } else {
                Err(Fault::Syntax.into())
            }
        };
        let (version, encoding, standalone) = (field("version")?, field("encoding")?, field("standalone")?);
        let has_required = if self.is_part { encoding.is_some() && standalone.is_none() } else { version.is_some() };
        if !has_required || !cursor.rest().is_empty() || !matches!(standalone, None | Some("yes" | "no")) {
            return Err(Fault::Syntax.into());
        }
        self.declared().is_standalone |= standalone == Some("yes");
        let flag = standalone.map_or(Argument::MinusOne, |word| Argument::Number((word == "yes").into()));
        Ok(self.report(Handler::XmlDeclaration, || [Argument::optional(version), Argument::optional(encoding), flag]))
    }
}

impl<'a> Cursor<'a> {
    /// `= "value"`.
    pub(super) fn assigned(&mut self) -> Parsed<&'a str> {
        self.skip_space();
        self.expect("=", Fault::InvalidToken)?;
        self.skip_space();
        self.quoted(Fault::InvalidToken)
    }
}

/// Text outside the document's element.
fn stray(cursor: &mut Cursor) -> Parsed<()> {
    let word = cursor.take_while(continues_name);
    match cursor.peek() {
        Err(_) if !cursor.is_last => Err(Stop::Incomplete),
        Ok(next) if !(is_space(next) || word.is_empty() && "\"'[]>(),|%#".contains(next)) => {
            cursor.fault(Fault::InvalidToken)
        }
        _ => Err(Fault::Syntax.into()),
    }
}
