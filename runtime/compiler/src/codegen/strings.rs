//! Builds f-strings and t-strings. Invariant: neither holds more than [`MAX_RUN`] pieces in registers.

use ruff_python_ast::{self as ast, ConversionFlag, FStringPart, InterpolatedStringElement};
use ruff_text_size::TextRange;

use super::Builder;
use super::displays::MAX_RUN;
use crate::instruction::{Conversion, Instruction, Intrinsic, Reg};
use crate::literals::{append_text, interpolation_text};
use crate::stack::with_stack;
use crate::unit::Constant;

/// A formatted string under construction. Its pieces so far are the temporaries from `first` on, then `text`.
struct Pieces {
    first: Reg,
    text: Vec<u32>,
    at: TextRange,
}

impl<'a> Builder<'a> {
    pub(super) fn formatted_string(&mut self, dst: Reg, string: &'a ast::ExprFString) {
        self.reclaim(dst);
        self.join(dst, string.range, |this, pieces| {
            for part in &string.value {
                match part {
                    FStringPart::Literal(it) => {
                        append_text(&mut pieces.text, this.source, &it.value, it.range, it.flags.prefix().is_raw());
                    }
                    FStringPart::FString(it) => this.add_elements(pieces, &it.elements, it.flags.prefix().is_raw()),
                }
            }
        });
    }

    fn join(&mut self, dst: Reg, at: TextRange, add_pieces: impl FnOnce(&mut Self, &mut Pieces)) {
        let first = self.next_temporary;
        let mut pieces = Pieces { first, text: Vec::new(), at };
        add_pieces(self, &mut pieces);
        if self.next_temporary == first {
            return self.load_constant(dst, Constant::Str(pieces.text), at);
        }
        self.flush_text(&mut pieces);
        match self.take_run(first) {
            1 => self.copy(dst, first, at),
            count => self.emit(Instruction::BuildString { dst, first, count }, at),
        }
    }

    fn flush_text(&mut self, pieces: &mut Pieces) {
        if !pieces.text.is_empty() {
            self.constant_operand(Constant::Str(std::mem::take(&mut pieces.text)), pieces.at);
        }
    }

    fn add_elements(&mut self, pieces: &mut Pieces, elements: &'a [InterpolatedStringElement], is_raw: bool) {
        for element in elements {
            match element {
                InterpolatedStringElement::Literal(it) => {
                    append_text(&mut pieces.text, self.source, &it.value, it.range, is_raw)
                }
                InterpolatedStringElement::Interpolation(field) => {
                    pieces.text.extend(debug_text(field));
                    self.flush_text(pieces);
                    if usize::from(self.next_temporary - pieces.first) >= MAX_RUN - 1 {
                        let (count, dst) = (self.take_run(pieces.first), self.temporary());
                        self.emit(Instruction::BuildString { dst, first: pieces.first, count }, pieces.at);
                    }
                    let dst = self.temporary();
                    with_stack(|| self.scoped(|this| this.format_field(dst, field, is_raw)));
                }
            }
        }
    }

    fn format_field(&mut self, dst: Reg, field: &'a ast::InterpolatedElement, is_raw: bool) {
        let mut src = self.operand_for(dst, &field.expression);
        if let Some(conversion) = conversion_of(field) {
            self.emit(Instruction::Convert { conversion, dst, src }, field);
            src = dst;
        }
        if field.format_spec.is_none() {
            return self.emit(Instruction::Format { dst, src }, field);
        }
        let spec = self.push_format_spec(field, is_raw);
        self.emit(Instruction::FormatWithSpec { dst, src, spec }, field);
    }

    fn push_format_spec(&mut self, field: &'a ast::InterpolatedElement, is_raw: bool) -> Reg {
        let Some(format) = &field.format_spec else { return self.constant_operand(Constant::string(""), field.range) };
        let spec = self.temporary();
        self.scoped(|this| {
            this.reclaim(spec);
            this.join(spec, field.range, |this, pieces| this.add_elements(pieces, &format.elements, is_raw));
        });
        spec
    }

    pub(super) fn template(&mut self, dst: Reg, string: &'a ast::ExprTString) {
        let (list, src, at) = (self.temporary(), self.temporary(), string.range);
        self.emit(Instruction::BuildList { dst: list, first: list, count: 0 }, at);
        for part in string.value.as_slice() {
            let is_raw = part.flags.prefix().is_raw();
            for element in &part.elements {
                let mut text = Vec::new();
                match element {
                    InterpolatedStringElement::Literal(it) => {
                        append_text(&mut text, self.source, &it.value, it.range, is_raw)
                    }
                    InterpolatedStringElement::Interpolation(field) => text.extend(debug_text(field)),
                }
                if !text.is_empty() {
                    self.load_constant(src, Constant::Str(text), at);
                    self.emit(Instruction::ListAppend { list, src }, at);
                }
                if let InterpolatedStringElement::Interpolation(field) = element {
                    self.interpolation(src, field, is_raw);
                    self.emit(Instruction::ListAppend { list, src }, at);
                }
            }
        }
        self.unary_intrinsic(Intrinsic::Template, dst, list, at);
    }

    fn interpolation(&mut self, dst: Reg, field: &'a ast::InterpolatedElement, is_raw: bool) {
        let text = interpolation_text(self.source, field);
        let conversion = conversion_of(field).map_or(Constant::None, |conversion| {
            Constant::string(match conversion {
                Conversion::Str => "s",
                Conversion::Repr => "r",
                Conversion::Ascii => "a",
            })
        });
        self.intrinsic(Intrinsic::Interpolation, dst, field.range, |this| {
            this.push(&field.expression);
            this.constant_operand(text, field.range);
            this.constant_operand(conversion, field.range);
            this.push_format_spec(field, is_raw);
        });
    }
}

/// What `{x = }` puts before the value.
fn debug_text(field: &ast::InterpolatedElement) -> impl Iterator<Item = u32> {
    field.debug_text.iter().flat_map(|text| text.as_str().chars()).map(u32::from)
}

fn conversion_of(field: &ast::InterpolatedElement) -> Option<Conversion> {
    match field.conversion {
        ConversionFlag::Str => Some(Conversion::Str),
        ConversionFlag::Repr => Some(Conversion::Repr),
        ConversionFlag::Ascii => Some(Conversion::Ascii),
        ConversionFlag::None => (field.debug_text.is_some() && field.format_spec.is_none()).then_some(Conversion::Repr),
    }
}
