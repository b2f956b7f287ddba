//! From Python's tree to the parser's: expressions. Invariant: a literal's value is in [`Synthetic::constants`], since
//! the parser's nodes cannot hold every constant.
//!
//! [`Synthetic::constants`]: crate::source::Synthetic::constants

use ruff_python_ast::ExprContext::{self, Load, Store};
use ruff_python_ast::{self as ast, ConversionFlag, Expr, InterpolatedStringElement, Number};
use ruff_text_size::{TextRange, TextSize};

use super::grammar::Symbol;
use super::import::{Importer, Result, invalid, make, require};
use super::{Field, Node};
use crate::error::ErrorKind;
use crate::stack::with_stack;
use crate::unit::Constant;

pub(super) fn check_name(name: &str) -> Result<()> {
    match name {
        "None" | "True" | "False" => Err(invalid(format!("identifier field can't represent '{name}' constant"))),
        _ => Ok(()),
    }
}

impl<'a> Importer<'a> {
    pub fn boxed(&mut self, field: &Field) -> Result<Box<Expr>> {
        self.expression(field, Load).map(Box::new)
    }

    pub fn optional(&mut self, field: &Field) -> Result<Option<Box<Expr>>> {
        (!field.is_none()).then(|| self.boxed(field)).transpose()
    }

    pub fn expressions<C: FromIterator<Expr>>(&mut self, list: &Field, context: ExprContext) -> Result<C> {
        self.each(list, |this, item| this.expression(item, context))
    }

    pub fn expression(&mut self, field: &Field, context: ExprContext) -> Result<Expr> {
        require(!field.is_none(), "None disallowed in expression list")?;
        let it = self.node(field)?;
        let start = self.open(it)?;
        let wanted = context.name();
        if it.kind.fields.iter().any(|slot| slot.name == "ctx") {
            let actual = self.node(&it["ctx"])?.kind.name;
            if actual != wanted {
                return Err(invalid(format!("expression must have {wanted} context but has {actual} instead")));
            }
        } else if context != Load {
            return Err(invalid(format!("expression which can't be assigned to in {wanted} context")));
        }
        with_stack(|| self.checked_expression(it, start, context))
    }

    fn checked_expression(&mut self, it: &'a Node, start: TextSize, ctx: ExprContext) -> Result<Expr> {
        macro_rules! expression {
            ($Node:ident $($fields:tt)*) => { Expr::from(make!($Node self.close(start, it) $($fields)*)) };
        }
        let count = |name| it[name].items().len();
        Ok(match it.kind.name {
            "BoolOp" => {
                require(count("values") >= 2, "BoolOp with less than 2 values")?;
                expression!(ExprBoolOp, op: self.symbol(&it["op"])?, values: self.expressions(&it["values"], Load)?)
            }
            "NamedExpr" => expression!(ExprNamed,
                target: self.name_target(&it["target"], "NamedExpr target must be a Name")?,
                value: self.boxed(&it["value"])?),
            "BinOp" => expression!(ExprBinOp,
                left: self.boxed(&it["left"])?, op: self.symbol(&it["op"])?, right: self.boxed(&it["right"])?),
            "UnaryOp" => expression!(ExprUnaryOp, op: self.symbol(&it["op"])?, operand: self.boxed(&it["operand"])?),
            "Lambda" => expression!(ExprLambda, parameters: Some(self.parameters(it)?), body: self.boxed(&it["body"])?),
            "IfExp" => expression!(ExprIf,
                body: self.boxed(&it["body"])?, test: self.boxed(&it["test"])?, orelse: self.boxed(&it["orelse"])?),
            "Dict" => {
                require(count("keys") == count("values"), "Dict doesn't have the same number of keys as values")?;
                let items = it["keys"].items().iter().zip(it["values"].items()).map(|(key, value)| {
                    Ok(ast::DictItem { key: self.optional(key)?.map(|key| *key), value: self.expression(value, Load)? })
                });
                expression!(ExprDict, items: items.collect::<Result<_>>()?)
            }
            "Set" => expression!(ExprSet, elts: self.expressions(&it["elts"], Load)?),
            "ListComp" => expression!(ExprListComp, elt: self.boxed(&it["elt"])?, generators: self.clauses(it)?),
            "SetComp" => expression!(ExprSetComp, elt: self.boxed(&it["elt"])?, generators: self.clauses(it)?),
            "DictComp" => expression!(ExprDictComp,
                key: Some(self.boxed(&it["key"])?), value: self.boxed(&it["value"])?, generators: self.clauses(it)?),
            "GeneratorExp" => expression!(ExprGenerator,
                parenthesized: true, elt: self.boxed(&it["elt"])?, generators: self.clauses(it)?),
            "Await" => expression!(ExprAwait, value: self.boxed(&it["value"])?),
            "Yield" => expression!(ExprYield, value: self.optional(&it["value"])?),
            "YieldFrom" => expression!(ExprYieldFrom, value: self.boxed(&it["value"])?),
            "Compare" => {
                require(count("comparators") > 0, "Compare with no comparators")?;
                let complaint = "Compare has a different number of comparators and operands";
                require(count("comparators") == count("ops"), complaint)?;
                expression!(ExprCompare, left: self.boxed(&it["left"])?,
                    ops: self.each(&it["ops"], |this, operator| this.symbol(operator))?,
                    comparators: self.expressions(&it["comparators"], Load)?)
            }
            "Call" => {
                let (func, arguments) = (self.boxed(&it["func"])?, self.arguments(it, "args")?);
                ast::ExprCall { range_start: start, func, arguments, node_index: Default::default() }.into()
            }
            "JoinedStr" | "FormattedValue" => {
                let (elements, flags) = (self.elements(it, false)?, ast::FStringFlags::empty());
                let part = make!(FString self.span_like(it), elements, flags);
                expression!(ExprFString, value: ast::FStringValue::single(part))
            }
            "TemplateStr" => {
                let (elements, flags) = (self.elements(it, true)?, ast::TStringFlags::empty());
                let part = make!(TString self.span_like(it), elements, flags);
                expression!(ExprTString, value: ast::TStringValue::single(part))
            }
            "Interpolation" => {
                let error = invalid("an Interpolation outside a TemplateStr is not supported");
                return Err(error.with_kind(ErrorKind::Unsupported));
            }
            "Constant" => {
                let range = self.close(start, it);
                self.literal(&it["value"], range)
            }
            "Attribute" => {
                let (value, name) = (self.boxed(&it["value"])?, it["attr"].text());
                let name_start = self.point(it.position[2], it.position[3].saturating_sub(name.len() as i32));
                expression!(ExprAttribute, ctx, value, attr: ast::Identifier::new(name, self.close(name_start, it)))
            }
            "Subscript" => {
                expression!(ExprSubscript, ctx, value: self.boxed(&it["value"])?, slice: self.boxed(&it["slice"])?)
            }
            "Starred" => expression!(ExprStarred, ctx, value: self.expression(&it["value"], ctx)?.into()),
            "Name" => {
                let name = it["id"].text();
                check_name(&name)?;
                expression!(ExprName, ctx, id: name.into())
            }
            "List" => expression!(ExprList, ctx, elts: self.expressions(&it["elts"], ctx)?),
            "Tuple" => expression!(ExprTuple, ctx, parenthesized: true, elts: self.expressions(&it["elts"], ctx)?),
            "Slice" => expression!(ExprSlice,
                lower: self.optional(&it["lower"])?, upper: self.optional(&it["upper"])?,
                step: self.optional(&it["step"])?),
            other => unreachable!("{other} is no expression"),
        })
    }

    fn remember(&mut self, field: &Field, range: TextRange) -> TextRange {
        let Field::Constant(value) = field else { unreachable!("the field holds a constant") };
        self.made.constants.insert(range.start(), value.clone());
        range
    }

    fn literal(&mut self, field: &Field, range: TextRange) -> Expr {
        let Field::Constant(constant) = field else { unreachable!("the field holds a constant") };
        self.remember(field, range);
        match *constant {
            Constant::None => make!(ExprNoneLiteral range).into(),
            Constant::Ellipsis => make!(ExprEllipsisLiteral range).into(),
            Constant::Bool(value) => make!(ExprBooleanLiteral range, value).into(),
            Constant::Str(_) => {
                let part = make!(StringLiteral range, value: "".into(), flags: ast::StringLiteralFlags::empty());
                make!(ExprStringLiteral range, value: ast::StringLiteralValue::single(part)).into()
            }
            Constant::Int(value @ 0..) => {
                make!(ExprNumberLiteral range, value: Number::Int((value as u64).into())).into()
            }
            _ => make!(ExprNumberLiteral range, value: Number::Float(f64::NAN)).into(),
        }
    }

    /// The pieces of a formatted string, of a template, or of a lone `FormattedValue`.
    fn elements(&mut self, it: &'a Node, is_template: bool) -> Result<ast::InterpolatedStringElements> {
        let elements = match it.kind.name {
            "FormattedValue" => vec![self.replacement_field(it)?],
            _ => self.each(&it["values"], |this, piece| this.element(piece, is_template))?,
        };
        Ok(elements.into())
    }

    fn element(&mut self, piece: &Field, is_template: bool) -> Result<InterpolatedStringElement> {
        require(!piece.is_none(), "None disallowed in expression list")?;
        let it = self.node(piece)?;
        match (it.kind.name, is_template) {
            ("Constant", _) if matches!(it["value"], Field::Constant(Constant::Str(_))) => {
                let range = self.span_like(it);
                Ok(make!(InterpolatedStringLiteralElement self.remember(&it["value"], range), value: "".into()).into())
            }
            ("FormattedValue", false) | ("Interpolation", true) => with_stack(|| self.replacement_field(it)),
            (other, true) => Err(invalid(format!("a TemplateStr cannot hold this {other}"))),
            (_, false) => Ok(make!(InterpolatedElement self.span_like(it), expression: self.boxed(piece)?,
                debug_text: None, conversion: ConversionFlag::None, format_spec: None)
            .into()),
        }
    }

    fn replacement_field(&mut self, it: &'a Node) -> Result<InterpolatedStringElement> {
        use ConversionFlag::{Ascii, Repr, Str};
        let (start, expression, code) = (self.open(it)?, self.boxed(&it["value"])?, it["conversion"].number());
        let conversion = [ConversionFlag::None, Str, Repr, Ascii].into_iter().find(|&flag| flag as i64 == code);
        let conversion = conversion.ok_or_else(|| invalid(format!("Unrecognized conversion character {code}")))?;
        let elements = match self.node(&it["format_spec"]).ok() {
            Some(spec) if spec.kind.name == "JoinedStr" => Some(self.elements(spec, false)?),
            Some(_) => Some(vec![self.element(&it["format_spec"], false)?].into()),
            None => None,
        };
        let format_spec =
            elements.map(|elements| make!(InterpolatedStringFormatSpec self.span_like(it), elements).into());
        let range = self.close(start, it);
        if it.kind.name == "Interpolation" {
            self.remember(&it["str"], range);
        }
        Ok(make!(InterpolatedElement range, expression, debug_text: None, conversion, format_spec).into())
    }

    fn clauses(&mut self, owner: &Node) -> Result<Vec<ast::Comprehension>> {
        require(!owner["generators"].items().is_empty(), "comprehension with no generators")?;
        self.each(&owner["generators"], |this, clause| {
            let it = this.node(clause)?;
            Ok(make!(Comprehension this.span_like(owner), is_async: it["is_async"].number() != 0,
                target: this.expression(&it["target"], Store)?, iter: this.expression(&it["iter"], Load)?,
                ifs: this.expressions(&it["ifs"], Load)?))
        })
    }

    pub fn arguments(&mut self, owner: &Node, positional: &str) -> Result<ast::Arguments> {
        let args = self.expressions(&owner[positional], Load)?;
        let keywords = self.each(&owner["keywords"], |this, keyword| {
            let it = this.node(keyword)?;
            Ok(make!(Keyword this.span_like(it),
                arg: this.optional_name(it, &it["arg"]), value: this.expression(&it["value"], Load)?))
        })?;
        Ok(make!(Arguments self.span_like(owner), args, keywords))
    }

    pub fn parameters(&mut self, owner: &Node) -> Result<Box<ast::Parameters>> {
        let it = self.node(&owner["args"])?;
        let [only, ordinary, named, defaults, named_defaults] =
            ["posonlyargs", "args", "kwonlyargs", "defaults", "kw_defaults"].map(|name| it[name].items());
        let required = (only.len() + ordinary.len()).checked_sub(defaults.len());
        let required = required.ok_or_else(|| invalid("more positional defaults than args on arguments"))?;
        let complaint = "length of kwonlyargs is not the same as kw_defaults on arguments";
        require(named.len() == named_defaults.len(), complaint)?;
        require(!defaults.iter().any(Field::is_none), "None disallowed in expression list")?;

        let mut defaults = (0..required).map(|_| &Field::NONE).chain(defaults).chain(named_defaults);
        let mut with_default = |this: &mut Self, field: &Field| {
            let default = this.optional(defaults.next().expect("the lengths have been checked"))?;
            Ok(make!(ParameterWithDefault TextRange::default(), parameter: this.parameter(field)?, default))
        };
        let [posonlyargs, args, kwonlyargs] =
            ["posonlyargs", "args", "kwonlyargs"].map(|name| self.each(&it[name], &mut with_default));
        let [vararg, kwarg] = ["vararg", "kwarg"]
            .map(|name| (!it[name].is_none()).then(|| self.parameter(&it[name]).map(Box::new)).transpose());
        Ok(Box::new(make!(Parameters self.span_like(owner),
            posonlyargs: posonlyargs?, args: args?, vararg: vararg?, kwonlyargs: kwonlyargs?, kwarg: kwarg?)))
    }

    fn parameter(&mut self, field: &Field) -> Result<ast::Parameter> {
        let it = self.node(field)?;
        let (start, name) = (self.open(it)?, self.name(it, &it["arg"]));
        Ok(make!(Parameter self.close(start, it), name, annotation: self.optional(&it["annotation"])?))
    }
}
