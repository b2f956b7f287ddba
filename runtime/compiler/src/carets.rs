//! What a traceback needs to know about a piece of source to underline it. Invariant: offsets count UTF-8 bytes.

use std::ops::Range;

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

use crate::source::Source;
use crate::stack::on_own_stack;
use crate::{Mode, Options, syntax};

/// The part of `segment` to mark with `^`, where the rest gets `~`: the operator of a binary operation, or the brackets
/// of a subscript or call and all between them. `None` for any other source. `segment` may span lines.
pub fn caret_anchors(segment: &str) -> Option<(usize, usize)> {
    const OPENING: &str = "(\n";
    let text = format!("{OPENING}{segment}\n)");
    let (start, end) = on_own_stack(move || anchors_in(&text))?;
    (end <= OPENING.len() + segment.len()).then(|| (start - OPENING.len(), end - OPENING.len()))
}

fn anchors_in(text: &str) -> Option<(usize, usize)> {
    let tree = syntax::parse(&Source::new(text, "", Options::default()).ok()?, Mode::Expression).ok()?;
    let expression = &*tree.root().as_expression()?.body;
    Some(match expression {
        Expr::BinOp(binary) => {
            let start = token_after(text, &binary.left)?;
            let end = start + binary.op.as_str().len();
            // CPython takes a parenthesis that touches a one-character operator for its second character.
            (
                start,
                end + usize::from(
                    end == start + 1 && end < binary.right.start().to_usize() && text[end..].starts_with('('),
                ),
            )
        }
        Expr::Subscript(subscript) => (token_after(text, &subscript.value)?, subscript.end().to_usize()),
        Expr::Call(call) => (token_after(text, &call.func)?, call.end().to_usize()),
        _ => return None,
    })
}

/// Where the next token after `operand` and its closing parentheses starts.
fn token_after(text: &str, operand: &Expr) -> Option<usize> {
    let (start, mut in_comment) = (operand.end().to_usize(), false);
    let distance = text[start..].find(|character: char| {
        in_comment = (in_comment || character == '#') && character != '\n';
        !in_comment && !character.is_whitespace() && !matches!(character, ')' | '\\')
    })?;
    Some(start + distance)
}

/// Whether the dedented `lines` read `return name(...)` or `name = call(...)`, and `span` is that call. A traceback
/// draws no carets there.
pub fn is_whole_statement_call(lines: &str, span: Range<usize>) -> bool {
    let lines = lines.to_owned();
    on_own_stack(move || statement_call(&lines)) == Some(span)
}

fn statement_call(lines: &str) -> Option<Range<usize>> {
    let tree = syntax::parse(&Source::new(lines, "", Options::default()).ok()?, Mode::Module).ok()?;
    let call = match tree.root().as_module()?.body.first() {
        Some(Stmt::Return(it)) => {
            it.value.as_deref().and_then(Expr::as_call_expr).filter(|call| call.func.is_name_expr())
        }
        Some(Stmt::Assign(it)) if matches!(it.targets[..], [Expr::Name(_)]) => it.value.as_call_expr(),
        _ => None,
    };
    call.map(|call| call.range().into())
}
