//! What is valid and probably a mistake. Invariant: it changes nothing in the code that is generated.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, Mod, Number, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::error::CompileError;
use crate::literals;
use crate::source::Source;
use crate::stack::with_stack;

/// The `SyntaxWarning`s, in the order of the source.
pub(crate) fn find(source: &Source, root: &Mod) -> Vec<CompileError> {
    let mut finder = Finder { source, found: Vec::new(), leaves_finally: Exits::default() };
    match root {
        Mod::Module(module) => finder.visit_body(&module.body),
        Mod::Expression(expression) => finder.visit_expr(&expression.body),
    }
    finder.found
}

/// Which statements would leave a `finally` clause from here.
#[derive(Clone, Copy, Default)]
struct Exits {
    returning: bool,
    breaking: bool,
}

struct Finder<'a> {
    source: &'a Source<'a>,
    found: Vec<CompileError>,
    leaves_finally: Exits,
}

impl Finder<'_> {
    fn warn(&mut self, at: impl Ranged, message: impl Into<String>) {
        self.found.push(self.source.error(at, message));
    }

    fn body_with(&mut self, exits: Exits, body: &[Stmt]) {
        let outer = std::mem::replace(&mut self.leaves_finally, exits);
        self.visit_body(body);
        self.leaves_finally = outer;
    }

    fn statement(&mut self, statement: &Stmt) {
        let exits = self.leaves_finally;
        let in_loop = Exits { breaking: false, ..exits };
        match statement {
            Stmt::Return(_) if exits.returning => self.warn(statement, "'return' in a 'finally' block"),
            Stmt::Break(_) if exits.breaking => self.warn(statement, "'break' in a 'finally' block"),
            Stmt::Continue(_) if exits.breaking => self.warn(statement, "'continue' in a 'finally' block"),
            Stmt::Assert(it) if it.test.as_tuple_expr().is_some_and(|tuple| !tuple.is_empty()) => {
                self.warn(statement, "assertion is always true, perhaps remove parentheses?");
            }
            Stmt::FunctionDef(_) => self.leaves_finally = Exits::default(),
            Stmt::For(ast::StmtFor { iter: head, body, orelse, .. })
            | Stmt::While(ast::StmtWhile { test: head, body, orelse, .. }) => {
                self.visit_expr(head);
                self.body_with(in_loop, body);
                return self.visit_body(orelse);
            }
            Stmt::Try(it) => {
                self.visit_body(&it.body);
                it.handlers.iter().for_each(|handler| self.visit_except_handler(handler));
                self.visit_body(&it.orelse);
                return self.body_with(Exits { returning: true, breaking: true }, &it.finalbody);
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
        self.leaves_finally = exits;
    }

    fn expression(&mut self, expression: &Expr) {
        const HINT: &str = "perhaps you missed a comma?";
        match expression {
            Expr::Compare(chain) => self.identity_tests(chain),
            Expr::Call(call) if let Some(callee) = evident_type(&call.func).filter(|&name| name != "function") => {
                self.warn(&*call.func, format!("'{callee}' object is not callable; {HINT}"));
            }
            Expr::Subscript(it) if it.ctx.is_load() => match (evident_type(&it.value), evident_type(&it.slice)) {
                (None | Some("dict"), _) | (Some("str" | "bytes" | "tuple" | "list"), None | Some("int" | "bool")) => {}
                (Some(name @ ("str" | "bytes" | "tuple" | "list")), Some(index)) => {
                    self.warn(&*it.value, format!("{name} indices must be integers or slices, not {index}; {HINT}"));
                }
                (Some(name), _) => self.warn(&*it.value, format!("'{name}' object is not subscriptable; {HINT}")),
            },
            Expr::NumberLiteral(number) => self.number_before_keyword(number),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn identity_tests(&mut self, chain: &ast::ExprCompare) {
        let lefts = std::iter::once(&*chain.left).chain(&chain.comparators);
        let literal_type = |operand: &Expr| {
            let name = evident_type(operand.as_unary_op_expr().map_or(operand, |negated| &negated.operand));
            name.filter(|name| {
                !["NoneType", "bool", "ellipsis"].contains(name) && literals::fold(self.source, operand).is_some()
            })
        };
        let mut tests =
            lefts.zip(&chain.ops).zip(&chain.comparators).filter(|((_, op), _)| matches!(op, CmpOp::Is | CmpOp::IsNot));
        if let Some((operator, name)) =
            tests.find_map(|((left, op), right)| Some((op, literal_type(left).or(literal_type(right))?)))
        {
            let meant = if *operator == CmpOp::Is { "==" } else { "!=" };
            self.warn(chain, format!("\"{operator}\" with '{name}' literal. Did you mean \"{meant}\"?"));
        }
    }

    fn number_before_keyword(&mut self, number: &ast::ExprNumberLiteral) {
        let Some(rest) = self.source.text.get(number.start().to_usize()..) else { return };
        if rest.as_bytes().get(number.range.len().to_usize()).is_some_and(u8::is_ascii_alphabetic) {
            let kind = match rest.get(..2).map(str::to_ascii_lowercase).as_deref() {
                Some("0x") => "hexadecimal",
                Some("0o") => "octal",
                Some("0b") => "binary",
                _ if matches!(number.value, Number::Complex { .. }) => "imaginary",
                _ => "decimal",
            };
            self.warn(number, format!("invalid {kind} literal"));
        }
    }

    /// Only the first in a literal is reported.
    fn escapes(&mut self, literal: TextRange, is_bytes: bool) {
        let Some(text) = self.source.text.get(literal.to_std_range()) else { return };
        let mut position = 0;
        while let Some(backslash) =
            text.get(position..).and_then(|rest| rest.find('\\')).map(|offset| position + offset)
        {
            let rest = &text[backslash + 1..];
            let Some(letter) = rest.chars().next() else { return };
            let octal =
                rest.get(..3).filter(|digits| matches!(digits.as_bytes(), [b'4'..=b'7', b'0'..=b'7', b'0'..=b'7']));
            let is_known =
                "\n\\'\"abfnrtvx01234567".contains(letter) || !is_bytes && "NuU".contains(letter) || !letter.is_ascii();
            if octal.is_some() || !is_known {
                let (kind, escape) = octal.map_or(("", &rest[..1]), |digits| ("octal ", digits));
                let message = format!(
                    "\"\\{escape}\" is an invalid {kind}escape sequence. Such sequences will not work in the future. Did you \
                     mean \"\\\\{escape}\"? A raw string is also an option."
                );
                return self
                    .warn(TextRange::at(literal.start() + TextSize::new(backslash as u32), TextSize::new(2)), message);
            }
            position = backslash + 1 + letter.len_utf8();
        }
    }

    fn escapes_between_fields(&mut self, elements: &ast::InterpolatedStringElements, prefix: &str) {
        for text in elements.literals().filter(|_| !prefix.contains(['r', 'R'])) {
            self.escapes(text.range, false);
        }
    }
}

impl Visitor<'_> for Finder<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        with_stack(|| self.statement(statement));
    }

    fn visit_expr(&mut self, expression: &Expr) {
        with_stack(|| self.expression(expression));
    }

    fn visit_string_literal(&mut self, literal: &ast::StringLiteral) {
        if !literal.flags.prefix().is_raw() {
            self.escapes(literal.range, false);
        }
    }

    fn visit_bytes_literal(&mut self, literal: &ast::BytesLiteral) {
        if !literal.flags.prefix().is_raw() {
            self.escapes(literal.range, true);
        }
    }

    fn visit_f_string(&mut self, string: &ast::FString) {
        self.escapes_between_fields(&string.elements, string.flags.prefix().as_str());
        visitor::walk_f_string(self, string);
    }

    fn visit_t_string(&mut self, string: &ast::TString) {
        self.escapes_between_fields(&string.elements, string.flags.prefix().as_str());
        visitor::walk_t_string(self, string);
    }
}

/// The name of the type that `expression` has whatever its parts are.
fn evident_type(expression: &Expr) -> Option<&'static str> {
    Some(match expression {
        Expr::NoneLiteral(_) => "NoneType",
        Expr::EllipsisLiteral(_) => "ellipsis",
        Expr::BooleanLiteral(_) => "bool",
        Expr::NumberLiteral(literal) => match literal.value {
            Number::Int(_) => "int",
            Number::Float(_) => "float",
            Number::Complex { .. } => "complex",
        },
        Expr::StringLiteral(_) | Expr::FString(_) => "str",
        Expr::TString(_) => "string.templatelib.Template",
        Expr::BytesLiteral(_) => "bytes",
        Expr::Tuple(_) => "tuple",
        Expr::List(_) | Expr::ListComp(_) => "list",
        Expr::Dict(_) | Expr::DictComp(_) => "dict",
        Expr::Set(_) | Expr::SetComp(_) => "set",
        Expr::Generator(_) => "generator",
        Expr::Lambda(_) => "function",
        _ => return None,
    })
}
