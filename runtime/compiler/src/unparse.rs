//! The text of an expression, as `from __future__ import annotations` keeps it: CPython's spacing and quotes, and no
//! more brackets than its precedence needs.

use ruff_python_ast::{self as ast, BoolOp, Expr, Operator, UnaryOp};
use ruff_text_size::Ranged;
use sidewinder_text::{float, repr};

use crate::literals;
use crate::syntax::with_stack;
use crate::unit::Constant;

/// How tightly an expression binds. One that binds less than its place asks for is bracketed.
type Precedence = u8;

const TUPLE: Precedence = 0;
const TEST: Precedence = 1;
const OR: Precedence = 2;
const AND: Precedence = 3;
const NOT: Precedence = 4;
const COMPARISON: Precedence = 5;
const BIT_OR: Precedence = 6;
const BIT_XOR: Precedence = 7;
const BIT_AND: Precedence = 8;
const SHIFT: Precedence = 9;
const SUM: Precedence = 10;
const PRODUCT: Precedence = 11;
const SIGN: Precedence = 12;
const POWER: Precedence = 13;
const ATOM: Precedence = 14;

pub(crate) fn unparse(source: &str, expression: &Expr) -> String {
    let mut printer = Printer { source, text: String::new() };
    printer.then("", expression, TEST);
    printer.text
}

fn precedence(expression: &Expr) -> Precedence {
    match expression {
        Expr::Tuple(tuple) if !tuple.is_empty() => TUPLE,
        Expr::Lambda(_) | Expr::If(_) => TEST,
        Expr::BoolOp(chain) if chain.op == BoolOp::Or => OR,
        Expr::BoolOp(_) => AND,
        Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => NOT,
        Expr::UnaryOp(_) => SIGN,
        Expr::Compare(_) => COMPARISON,
        Expr::BinOp(binary) => match binary.op {
            Operator::BitOr => BIT_OR,
            Operator::BitXor => BIT_XOR,
            Operator::BitAnd => BIT_AND,
            Operator::LShift | Operator::RShift => SHIFT,
            Operator::Add | Operator::Sub => SUM,
            Operator::Pow => POWER,
            _ => PRODUCT,
        },
        _ => ATOM,
    }
}

struct Printer<'a> {
    source: &'a str,
    text: String,
}

impl Printer<'_> {
    fn put(&mut self, text: &str) -> &mut Self {
        self.text += text;
        self
    }

    fn then(&mut self, before: &str, expression: &Expr, place: Precedence) -> &mut Self {
        let own = precedence(expression);
        let (open, close) = if own < place { ("(", ")") } else { ("", "") };
        self.put(before).put(open);
        with_stack(|| _ = self.bare(expression, own));
        self.put(close)
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            print(self.put(if index > 0 { separator } else { "" }), item);
        }
        self
    }

    fn list(&mut self, items: &[Expr]) -> &mut Self {
        self.separated(", ", items, |this, item| this.then("", item, TEST))
    }

    fn optional(&mut self, before: &str, expression: Option<&Expr>) -> &mut Self {
        if let Some(expression) = expression { self.then(before, expression, TEST) } else { self }
    }

    fn bare(&mut self, expression: &Expr, own: Precedence) -> &mut Self {
        match expression {
            Expr::Name(name) => self.put(&name.id),
            Expr::Attribute(it) => {
                let is_int = it.value.as_number_literal_expr().is_some_and(|number| number.value.is_int());
                self.then("", &it.value, ATOM).put(if is_int { " ." } else { "." }).put(&it.attr)
            }
            Expr::Subscript(it) => self.then("", &it.value, ATOM).then("[", &it.slice, TUPLE).put("]"),
            Expr::Slice(it) => self
                .optional("", it.lower.as_deref())
                .put(":")
                .optional("", it.upper.as_deref())
                .optional(":", it.step.as_deref()),
            Expr::Starred(it) => self.then("*", &it.value, BIT_OR),
            Expr::Tuple(it) if it.is_empty() => self.put("()"),
            Expr::Tuple(it) => self.list(&it.elts).put(if it.len() == 1 { "," } else { "" }),
            Expr::List(it) => self.put("[").list(&it.elts).put("]"),
            Expr::Set(it) => self.put("{").list(&it.elts).put("}"),
            Expr::Dict(it) => self
                .put("{")
                .separated(", ", &it.items, |this, item| this.entry(item.key.as_ref(), &item.value))
                .put("}"),
            Expr::BoolOp(it) => {
                self.separated(&format!(" {} ", it.op), &it.values, |this, value| this.then("", value, own + 1))
            }
            Expr::BinOp(it) => {
                let (left, right) = if own == POWER { (own + 1, own) } else { (own, own + 1) };
                self.then("", &it.left, left).then(&format!(" {} ", it.op), &it.right, right)
            }
            Expr::UnaryOp(it) => self.then(if own == NOT { "not " } else { it.op.as_str() }, &it.operand, own),
            Expr::Compare(it) => {
                self.then("", &it.left, own + 1);
                self.separated("", it.ops.iter().zip(&it.comparators), |this, (op, right)| {
                    this.then(&format!(" {op} "), right, own + 1)
                })
            }
            Expr::If(it) => self.then("", &it.body, OR).then(" if ", &it.test, OR).then(" else ", &it.orelse, TEST),
            Expr::Call(it) => self.then("", &it.func, ATOM).arguments(&it.arguments),
            Expr::Lambda(it) => {
                let parameters = it.parameters.as_ref().map_or("", |parameters| &self.source[parameters.range]);
                self.put(format!("lambda {parameters}").trim_end()).then(": ", &it.body, TEST)
            }
            Expr::ListComp(it) => self.then("[", &it.elt, TEST).clauses(&it.generators).put("]"),
            Expr::SetComp(it) => self.then("{", &it.elt, TEST).clauses(&it.generators).put("}"),
            Expr::Generator(it) => self.then("(", &it.elt, TEST).clauses(&it.generators).put(")"),
            Expr::DictComp(it) => self.put("{").entry(it.key.as_deref(), &it.value).clauses(&it.generators).put("}"),
            _ => self.literal(expression),
        }
    }

    fn entry(&mut self, key: Option<&Expr>, value: &Expr) -> &mut Self {
        match key {
            Some(key) => self.then("", key, TEST).then(": ", value, TEST),
            None => self.then("**", value, BIT_OR),
        }
    }

    fn arguments(&mut self, arguments: &ast::Arguments) -> &mut Self {
        if let ([only @ Expr::Generator(_)], []) = (&*arguments.args, &*arguments.keywords) {
            return self.then("", only, ATOM);
        }
        let has_both = !arguments.args.is_empty() && !arguments.keywords.is_empty();
        self.put("(").list(&arguments.args).put(if has_both { ", " } else { "" });
        self.separated(", ", &arguments.keywords, |this, keyword| {
            this.then(&keyword.arg.as_ref().map_or("**".into(), |name| format!("{name}=")), &keyword.value, TEST)
        });
        self.put(")")
    }

    fn clauses(&mut self, clauses: &[ast::Comprehension]) -> &mut Self {
        self.separated("", clauses, |this, clause| {
            this.then(if clause.is_async { " async for " } else { " for " }, &clause.target, TUPLE);
            this.then(" in ", &clause.iter, OR).separated("", &clause.ifs, |this, test| this.then(" if ", test, OR))
        })
    }

    fn literal(&mut self, expression: &Expr) -> &mut Self {
        let text = match literals::fold(self.source, expression) {
            Some(Constant::Int(value)) => value.to_string(),
            Some(Constant::BigInt(value)) => value.to_string(),
            Some(Constant::Float(value)) if value.is_finite() => float::repr(value),
            Some(Constant::Str(codes)) => repr::str(&codes).into_iter().filter_map(char::from_u32).collect(),
            Some(Constant::Bytes(bytes)) => repr::bytes(&bytes),
            _ => self.source[expression.range()].to_owned(),
        };
        self.put(&text)
    }
}
