//! The text of an expression, as `from __future__ import annotations` keeps it: CPython's spacing and quotes, and no
//! more brackets than its precedence needs.

use ruff_python_ast::{self as ast, BoolOp, Expr, FStringPart, InterpolatedStringElement, Operator, UnaryOp};
use ruff_text_size::TextRange;
use sidewinder_text::{float, repr};

use crate::literals;
use crate::source::Source;
use crate::stack::with_stack;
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

pub(crate) fn unparse(source: &Source, expression: &Expr) -> String {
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
    source: &'a Source<'a>,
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
                self.put("lambda");
                it.parameters.iter().for_each(|parameters| self.parameters(parameters));
                self.then(": ", &it.body, TEST)
            }
            Expr::ListComp(it) => self.then("[", &it.elt, TEST).clauses(&it.generators).put("]"),
            Expr::SetComp(it) => self.then("{", &it.elt, TEST).clauses(&it.generators).put("}"),
            Expr::Generator(it) => self.then("(", &it.elt, TEST).clauses(&it.generators).put(")"),
            Expr::DictComp(it) => self.put("{").entry(it.key.as_deref(), &it.value).clauses(&it.generators).put("}"),
            Expr::Named(it) => self.then("(", &it.target, ATOM).then(" := ", &it.value, ATOM).put(")"),
            Expr::Await(it) => self.then("await ", &it.value, ATOM),
            Expr::Yield(it) => self.put("(yield").optional(" ", it.value.as_deref()).put(")"),
            Expr::YieldFrom(it) => self.then("(yield from ", &it.value, TEST).put(")"),
            Expr::FString(it) => self.quoted("f", |inner| {
                for part in &it.value {
                    match part {
                        FStringPart::Literal(text) => inner.escaped(&text.value, text.range),
                        FStringPart::FString(string) => inner.elements(&string.elements),
                    }
                }
            }),
            Expr::TString(it) => {
                self.quoted("t", |inner| it.value.iter().for_each(|part| inner.elements(&part.elements)))
            }
            _ => {
                let text = literals::fold(self.source, expression).map(|value| constant_text(&value));
                self.put(&text.expect("all the others are literals"))
            }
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

    fn parameters(&mut self, all: &ast::Parameters) {
        fn ordinary(list: &[ast::ParameterWithDefault]) -> impl Iterator<Item = (String, Option<&Expr>)> {
            list.iter().map(|it| (it.name().to_string(), it.default()))
        }
        let slash = (!all.posonlyargs.is_empty()).then(|| ("/".into(), None));
        let star = all.vararg.as_ref().map(|it| it.name.as_str()).or(all.kwonlyargs.first().map(|_| ""));
        let stars = all.kwarg.as_ref().map(|it| (format!("**{}", it.name), None));
        let positional = ordinary(&all.posonlyargs).chain(slash).chain(ordinary(&all.args));
        let others =
            star.map(|name| (format!("*{name}"), None)).into_iter().chain(ordinary(&all.kwonlyargs)).chain(stars);
        self.put(if all.posonlyargs.len() + all.args.len() > 0 { " " } else { "" });
        self.separated(", ", positional.chain(others), |this, (name, default)| this.put(&name).optional("=", default));
    }

    fn quoted(&mut self, prefix: &str, print: impl FnOnce(&mut Self)) -> &mut Self {
        let mut inner = Printer { source: self.source, text: String::new() };
        print(&mut inner);
        self.put(prefix).put(&constant_text(&Constant::string(&inner.text)))
    }

    fn escaped(&mut self, value: &str, at: TextRange) {
        let mut codes = Vec::new();
        literals::append_text(&mut codes, self.source, value, at, true);
        let text: String = codes.into_iter().filter_map(char::from_u32).collect();
        self.put(&text.replace('{', "{{").replace('}', "}}"));
    }

    fn elements(&mut self, elements: &[InterpolatedStringElement]) {
        for element in elements {
            match element {
                InterpolatedStringElement::Literal(it) => self.escaped(&it.value, it.range),
                InterpolatedStringElement::Interpolation(field) => {
                    let is_debug = field.debug_text.is_some() && field.format_spec.is_none();
                    let conversion = field.conversion.to_char().or(is_debug.then_some('r'));
                    self.put(field.debug_text.as_ref().map_or("", ast::DebugText::as_str));
                    let start = self.put("{").text.len();
                    if self.then("", &field.expression, OR).text[start..].starts_with('{') {
                        self.text.insert(start, ' ');
                    }
                    self.text.extend(conversion.into_iter().flat_map(|letter| ['!', letter]));
                    field.format_spec.iter().for_each(|spec| with_stack(|| self.put(":").elements(&spec.elements)));
                    self.put("}");
                }
            }
        }
    }
}

fn constant_text(constant: &Constant) -> String {
    let number = |value| float::repr(value).replace("inf", "1e309");
    match constant {
        Constant::Ellipsis => "...".into(),
        Constant::Float(value) => number(*value),
        Constant::Complex(0.0, value) => format!("{}j", number(*value).trim_end_matches(".0")),
        Constant::Str(codes) => repr::str(codes).into_iter().filter_map(char::from_u32).collect(),
        Constant::Bytes(bytes) => repr::bytes(bytes),
        other => other.to_string(),
    }
}
