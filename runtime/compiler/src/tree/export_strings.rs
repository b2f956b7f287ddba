//! The nodes of f-strings and t-strings. Invariant: adjacent pieces of text are one constant, and none is empty.

use ruff_python_ast::{self as ast, ConversionFlag, FStringPart, InterpolatedStringElement};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Field;
use super::export::{Export, Exporter, node};
use crate::literals::{append_text, interpolation_text};
use crate::stack::with_stack;
use crate::unit::Constant;

#[derive(Default)]
struct Pieces {
    done: Vec<Field>,
    text: Vec<u32>,
    text_span: Option<TextRange>,
}

impl Pieces {
    fn cover(&mut self, at: TextRange) {
        self.text_span = Some(self.text_span.map_or(at, |span| span.cover(at)));
    }
}

impl Exporter<'_> {
    pub fn formatted_string(&mut self, string: &ast::ExprFString) -> Field {
        self.joined("JoinedStr", string.range, |this, pieces| {
            for part in &string.value {
                match part {
                    FStringPart::Literal(it) => this.add_text(pieces, &it.value, it.range, it.flags.prefix().is_raw()),
                    FStringPart::FString(it) => {
                        this.add_elements(pieces, &it.elements, it.flags.prefix().is_raw(), false)
                    }
                }
            }
        })
    }

    pub fn template(&mut self, string: &ast::ExprTString) -> Field {
        self.joined("TemplateStr", string.range, |this, pieces| {
            for part in string.value.as_slice() {
                this.add_elements(pieces, &part.elements, part.flags.prefix().is_raw(), true);
            }
        })
    }

    fn joined(&mut self, kind: &str, at: TextRange, add_pieces: impl FnOnce(&mut Self, &mut Pieces)) -> Field {
        let mut pieces = Pieces::default();
        with_stack(|| add_pieces(self, &mut pieces));
        self.flush_text(&mut pieces);
        self.add(kind, at, vec![Field::List(pieces.done)])
    }

    fn add_text(&self, pieces: &mut Pieces, value: &str, at: TextRange, is_raw: bool) {
        append_text(&mut pieces.text, self.source, value, at, is_raw);
        pieces.cover(at);
    }

    fn flush_text(&mut self, pieces: &mut Pieces) {
        if let Some(at) = pieces.text_span.take().filter(|_| !pieces.text.is_empty()) {
            let is_marked = ["u'", "u\""].iter().any(|prefix| self.source.text[at].starts_with(prefix));
            let text = Constant::Str(std::mem::take(&mut pieces.text));
            pieces.done.push(node!(self, "Constant", at, text, is_marked.then(|| Constant::string("u"))));
        }
    }

    fn add_elements(
        &mut self,
        pieces: &mut Pieces,
        all: &[InterpolatedStringElement],
        is_raw: bool,
        is_template: bool,
    ) {
        for element in all {
            match element {
                InterpolatedStringElement::Literal(it) => self.add_text(pieces, &it.value, it.range, is_raw),
                InterpolatedStringElement::Interpolation(field) => {
                    if let Some(text) = field.debug_text.as_ref().map(ast::DebugText::as_str) {
                        let at = TextRange::at(field.start() + TextSize::of('{'), TextSize::of(text));
                        self.add_text(pieces, text, at, true);
                    }
                    self.flush_text(pieces);
                    pieces.done.push(self.replacement_field(field, is_raw, is_template));
                }
            }
        }
    }

    fn replacement_field(&mut self, field: &ast::InterpolatedElement, is_raw: bool, is_template: bool) -> Field {
        let conversion = match field.conversion {
            ConversionFlag::None if field.debug_text.is_some() && field.format_spec.is_none() => ConversionFlag::Repr,
            written => written,
        };
        let (value, conversion) = (field.expression.export(self), Field::Constant(Constant::Int(conversion as i64)));
        let spec = field.format_spec.as_ref().map_or(Field::NONE, |spec| {
            let at = spec.range.sub_start(TextSize::of(':'));
            self.joined("JoinedStr", at, |this, pieces| this.add_elements(pieces, &spec.elements, is_raw, false))
        });
        if is_template {
            let text = Field::Constant(interpolation_text(self.source, field));
            self.add("Interpolation", field.range, vec![value, text, conversion, spec])
        } else {
            self.add("FormattedValue", field.range, vec![value, conversion, spec])
        }
    }
}
