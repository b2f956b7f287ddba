//! The values of literals. Invariant: folding never hides an effect or an error that running the code would show.

use dashu_int::IBig;
use ruff_python_ast::{self as ast, Expr, Number, Operator, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use crate::source::Source;
use crate::unit::Constant;

/// Folding is tried at every level of an expression, so looking all the way down would be quadratic.
const MAX_ARITHMETIC_DEPTH: u32 = 4;

impl Constant {
    pub(crate) fn string(text: &str) -> Self {
        Self::Str(text.chars().map(u32::from).collect())
    }

    pub(crate) fn strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Tuple(texts.into_iter().map(Self::string).collect())
    }

    pub(crate) fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Ellipsis | Self::BigInt(_) => true,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Float(value) => *value != 0.0,
            Self::Str(value) => !value.is_empty(),
            Self::Bytes(value) => !value.is_empty(),
            Self::Complex(real, imaginary) => *real != 0.0 || *imaginary != 0.0,
            Self::Tuple(items) | Self::FrozenSet(items) => !items.is_empty(),
        }
    }

    /// The same constant for numbers that are equal but of different types, where one fits an `i64`.
    pub(crate) fn into_key(self) -> Self {
        match self {
            Self::Bool(value) => Self::Int(value.into()),
            Self::Float(value) if value.fract() == 0.0 && value.abs() < i64::MAX as f64 => Self::Int(value as i64),
            Self::Complex(real, 0.0) => Self::Float(real).into_key(),
            other => other,
        }
    }

    fn integer(value: IBig) -> Self {
        i64::try_from(&value).map_or(Self::BigInt(value), Self::Int)
    }
}

/// The value of `expression`, if it is a literal, a negated number, simple integer arithmetic, or a tuple of such.
pub(crate) fn fold(source: &Source, expression: &Expr) -> Option<Constant> {
    Some(match expression {
        Expr::NumberLiteral(literal) if let Some(given) = source.given(literal) => given.clone(),
        Expr::NoneLiteral(_) => Constant::None,
        Expr::EllipsisLiteral(_) => Constant::Ellipsis,
        Expr::BooleanLiteral(literal) => Constant::Bool(literal.value),
        Expr::Name(name) if name.id == "__debug__" => Constant::Bool(source.options.optimization == 0),
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(value) => {
                value.as_i64().map_or_else(|| big_integer(&source.text[literal.range]), Constant::Int)
            }
            Number::Float(value) => Constant::Float(*value),
            Number::Complex { imag, .. } => Constant::Complex(0.0, *imag),
        },
        Expr::StringLiteral(literal) => Constant::Str(string(source, literal)),
        Expr::BytesLiteral(literal) => Constant::Bytes(literal.value.bytes().collect()),
        Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::USub, operand, .. }) if operand.is_number_literal_expr() => {
            match fold(source, operand)? {
                Constant::Int(value) => Constant::integer(-IBig::from(value)),
                Constant::BigInt(value) => Constant::integer(-value),
                Constant::Float(value) => Constant::Float(-value),
                _ => return None,
            }
        }
        Expr::BinOp(_) => Constant::Int(fold_integer(expression, MAX_ARITHMETIC_DEPTH)?),
        Expr::Tuple(tuple) => fold_all(source, &tuple.elts)?,
        _ => return None,
    })
}

/// A tuple of the values of `items`, if all are constant.
pub(crate) fn fold_all(source: &Source, items: &[Expr]) -> Option<Constant> {
    crate::stack::with_stack(|| items.iter().map(|item| fold(source, item)).collect::<Option<_>>().map(Constant::Tuple))
}

/// A frozen set of the values of `items`, if all are constants that can be hashed without running code.
pub(crate) fn fold_set(source: &Source, items: &[Expr]) -> Option<Constant> {
    let is_atom = |item: &Constant| {
        matches!(
            item,
            Constant::None
                | Constant::Bool(_)
                | Constant::Int(_)
                | Constant::BigInt(_)
                | Constant::Float(_)
                | Constant::Str(_)
        )
    };
    let is_simple =
        |item: &Constant| if let Constant::Tuple(parts) = item { parts.iter().all(is_atom) } else { is_atom(item) };
    items.iter().map(|item| fold(source, item).filter(is_simple)).collect::<Option<_>>().map(Constant::FrozenSet)
}

/// The likes of `10**9 + 7` and `(1 << 32) - 1`, if no step overflows.
fn fold_integer(expression: &Expr, depth: u32) -> Option<i64> {
    let Expr::BinOp(binary) = expression else { return expression.as_number_literal_expr()?.value.as_int()?.as_i64() };
    let depth = depth.checked_sub(1)?;
    let (left, right) = (fold_integer(&binary.left, depth)?, fold_integer(&binary.right, depth)?);
    match binary.op {
        Operator::Add => left.checked_add(right),
        Operator::Sub => left.checked_sub(right),
        Operator::Mult => left.checked_mul(right),
        Operator::Pow => left.checked_pow(right.try_into().ok()?),
        Operator::LShift => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
        _ => None,
    }
}

fn big_integer(literal: &str) -> Constant {
    let digits = literal.replace('_', "").to_ascii_lowercase();
    Constant::integer(IBig::from_str_with_radix_prefix(&digits).expect("the lexer has checked the digits").0)
}

fn string(source: &Source, literal: &ast::ExprStringLiteral) -> Vec<u32> {
    let mut text = Vec::new();
    for part in &literal.value {
        append_text(&mut text, source, &part.value, part.range, part.flags.prefix().is_raw());
    }
    text
}

/// Appends `value`, which the parser read from `range`, with the lone surrogates that it turned into U+FFFD restored.
pub(crate) fn append_text(text: &mut Vec<u32>, source: &Source, value: &str, range: TextRange, is_raw: bool) {
    if let Some(Constant::Str(given)) = source.given(range) {
        return text.extend(given);
    }
    let mut originals = replaced_code_points(&source.text[range]);
    text.extend(value.chars().map(|character| match character {
        char::REPLACEMENT_CHARACTER if !is_raw => originals.next().unwrap_or(character.into()),
        _ => character.into(),
    }));
}

/// The source of a t-string's field, up to its `=`, conversion or format.
pub(crate) fn interpolation_text(source: &Source, field: &ast::InterpolatedElement) -> Constant {
    source.given(field).cloned().unwrap_or_else(|| {
        // The expression's own span leaves out the brackets around it.
        let (start, end) = (field.start().to_usize() + 1, field.expression.end().to_usize());
        let closing = source.text[end..].find(['=', '!', ':', '}']).unwrap_or(0);
        Constant::string(&source.text[start..end + closing])
    })
}

/// The true value of each thing in `written` that the parser reads as U+FFFD.
fn replaced_code_points(written: &str) -> impl Iterator<Item = u32> {
    const REPLACEMENT: u32 = char::REPLACEMENT_CHARACTER as u32;
    const REPLACEMENT_NAME: &str = "{REPLACEMENT CHARACTER}";
    let mut after_backslash = false;
    let candidates = written.char_indices().filter_map(move |(offset, character)| {
        let is_escaped = after_backslash;
        after_backslash = character == '\\' && !is_escaped;
        let following = |length: usize| written.get(offset + 1..offset + 1 + length);
        match character {
            'u' if is_escaped => u32::from_str_radix(following(4)?, 16).ok(),
            'U' if is_escaped => u32::from_str_radix(following(8)?, 16).ok(),
            'N' if is_escaped => {
                following(REPLACEMENT_NAME.len())?.eq_ignore_ascii_case(REPLACEMENT_NAME).then_some(REPLACEMENT)
            }
            _ => Some(character.into()),
        }
    });
    candidates.filter(|code| matches!(*code, 0xD800..=0xDFFF | REPLACEMENT))
}

/// The docstring of `body`, with its tabs expanded and its common indentation removed.
pub(crate) fn docstring(source: &Source, body: &[Stmt]) -> Option<Vec<u32>> {
    const SPACE: u32 = ' ' as u32;
    const NEWLINE: u32 = '\n' as u32;
    let body = if source.options.optimization < 2 { body } else { &[] };
    let text = expand_tabs(&string(source, body.first()?.as_expr_stmt()?.value.as_string_literal_expr()?));
    let indentation = |line: &[u32]| line.iter().take_while(|&&code| code == SPACE).count();
    let lines = text.split_inclusive(|&code| code == NEWLINE);
    let filled_lines = lines.clone().skip(1).filter(|line| !matches!(line[indentation(line)..], [] | [NEWLINE]));
    let margin = filled_lines.map(indentation).min().unwrap_or(0);
    let limits = [usize::MAX].into_iter().chain(std::iter::repeat(margin));
    Some(lines.zip(limits).flat_map(|(line, limit)| &line[indentation(line).min(limit)..]).copied().collect())
}

fn expand_tabs(text: &[u32]) -> Vec<u32> {
    let (mut expanded, mut line_start) = (Vec::with_capacity(text.len()), 0);
    for &code in text {
        if code == u32::from('\t') {
            expanded.resize(line_start + (expanded.len() - line_start + 1).next_multiple_of(8), ' '.into());
        } else {
            expanded.push(code);
        }
        if matches!(char::from_u32(code), Some('\n' | '\r')) {
            line_start = expanded.len();
        }
    }
    expanded
}
