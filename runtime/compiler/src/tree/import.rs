//! From Python's tree to the parser's: statements, and what all nodes share.
//!
//! Invariant: the result holds nothing that code generation would not expect of parsed text. Its offsets index
//! [`Synthetic::points`], and are handed out in order, so spans are distinct and nest whatever the positions are.

use ruff_python_ast::ExprContext::{Del, Load, Store};
use ruff_python_ast::{self as ast, Identifier, Mod, Stmt, TypeParam};
use ruff_text_size::{TextRange, TextSize};

use super::grammar::Symbol;
use super::{Field, Node, Tree};
use crate::error::{CompileError, ErrorKind};
use crate::source::Synthetic;
use crate::stack::with_stack;
use crate::syntax;
use crate::unit::Constant;

pub(super) type Result<T> = std::result::Result<T, CompileError>;

pub(crate) fn import(tree: &Tree) -> Result<(syntax::Tree, Synthetic)> {
    let this = &mut Importer { tree, made: Synthetic { points: vec![(1, 0)], constants: Default::default() } };
    let (root, range) = (&tree.nodes[tree.root], TextRange::default());
    let root = match root.kind.name {
        "Expression" => Mod::from(make!(ModExpression range, body: this.boxed(&root["body"])?)),
        "FunctionType" => return Err(invalid("FunctionType cannot be compiled")),
        _ => make!(ModModule range, body: this.suite(&root["body"])?).into(),
    };
    Ok((syntax::Tree::new(root), std::mem::take(&mut this.made)))
}

/// Makes one of the parser's nodes. The span is evaluated last, so that it can end after the fields.
macro_rules! make {
    ($Node:ident $range:expr $(, $field:ident $(: $value:expr)?)* $(,)?) => {
        ruff_python_ast::$Node { $($field $(: $value)?,)* range: $range, node_index: Default::default() }
    };
}
pub(super) use make;

pub(super) fn invalid(message: impl Into<String>) -> CompileError {
    CompileError::unplaced(message).with_kind(ErrorKind::InvalidValue)
}

pub(super) fn mistyped(message: &str) -> CompileError {
    CompileError::unplaced(message).with_kind(ErrorKind::InvalidType)
}

pub(super) fn require(holds: bool, complaint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(complaint)) }
}

impl std::ops::Index<&str> for Node {
    type Output = Field;

    fn index(&self, name: &str) -> &Field {
        &self.fields[self.kind.fields.iter().position(|slot| slot.name == name).expect("its kind has the field")]
    }
}

impl Node {
    /// A list that must not be empty.
    pub(super) fn filled(&self, name: &str) -> Result<&Field> {
        match self[name].items() {
            [] => Err(invalid(format!("empty {name} on {}", self.kind.name))),
            _ => Ok(&self[name]),
        }
    }
}

impl Field {
    pub(super) fn items(&self) -> &[Field] {
        if let Field::List(items) = self { items } else { &[] }
    }

    pub(super) fn is_none(&self) -> bool {
        matches!(self, Field::Constant(Constant::None))
    }

    pub(super) fn number(&self) -> i64 {
        if let Field::Constant(Constant::Int(number)) = self { *number } else { 0 }
    }

    pub(super) fn text(&self) -> String {
        let Field::Constant(Constant::Str(codes)) = self else { return String::new() };
        codes.iter().map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }
}

pub(super) struct Importer<'a> {
    tree: &'a Tree,
    pub made: Synthetic,
}

impl<'a> Importer<'a> {
    pub fn node(&self, field: &Field) -> Result<&'a Node> {
        match field {
            Field::Node(index) => Ok(&self.tree.nodes[*index]),
            _ => Err(invalid("None disallowed in a list of nodes")),
        }
    }

    pub fn symbol<T: Symbol>(&self, field: &Field) -> Result<T> {
        Ok(T::named(self.node(field)?.kind.name))
    }

    pub fn point(&mut self, line: i32, column: i32) -> TextSize {
        self.made.points.push((line.max(0) as u32, column.max(0) as u32));
        TextSize::new(self.made.points.len() as u32 - 1)
    }

    /// Checks the position of `node`, and returns where it starts.
    pub fn open(&mut self, node: &Node) -> Result<TextSize> {
        let [line, column, end_line, end_column] = node.position;
        Err(invalid(if line > end_line || (line < 0 && end_line != line) {
            format!("AST node line range ({line}, {end_line}) is not valid")
        } else if column < 0 && column != end_column {
            format!("AST node column range ({column}, {end_column}) for line range ({line}, {end_line}) is not valid")
        } else if line == end_line && column > end_column {
            format!("line {line}, column {column}-{end_column} is not a valid range")
        } else {
            return Ok(self.point(line, column));
        }))
    }

    pub fn close(&mut self, start: TextSize, node: &Node) -> TextRange {
        TextRange::new(start, self.point(node.position[2], node.position[3]))
    }

    /// A new span for a part of `node` that has no position of its own.
    pub fn span_like(&mut self, node: &Node) -> TextRange {
        let start = self.point(node.position[0], node.position[1]);
        self.close(start, node)
    }

    pub fn each<T, C: FromIterator<T>>(
        &mut self,
        list: &Field,
        mut convert: impl FnMut(&mut Self, &Field) -> Result<T>,
    ) -> Result<C> {
        list.items().iter().map(|item| convert(self, item)).collect()
    }

    /// Like [`Self::each`], for nodes with positions. `convert` gets each one's start.
    pub fn each_placed<T, C: FromIterator<T>>(
        &mut self,
        list: &Field,
        convert: impl Fn(&mut Self, &'a Node, TextSize) -> Result<T>,
    ) -> Result<C> {
        self.each(list, |this, item| {
            let node = this.node(item)?;
            let start = this.open(node)?;
            with_stack(|| convert(this, node, start))
        })
    }

    pub fn name(&mut self, node: &Node, field: &Field) -> Identifier {
        Identifier::new(field.text(), self.span_like(node))
    }

    pub fn optional_name(&mut self, node: &Node, field: &Field) -> Option<Identifier> {
        (!field.is_none()).then(|| self.name(node, field))
    }

    fn suite(&mut self, list: &Field) -> Result<ast::Suite> {
        require(!list.items().iter().any(Field::is_none), "None disallowed in statement list")?;
        self.each_placed(list, Self::statement)
    }

    pub fn body(&mut self, node: &Node) -> Result<ast::Suite> {
        self.suite(node.filled("body")?)
    }

    fn statement(&mut self, it: &'a Node, start: TextSize) -> Result<Stmt> {
        macro_rules! statement {
            ($Node:ident $($fields:tt)*) => { Stmt::from(make!($Node self.close(start, it) $($fields)*)) };
        }
        let is_async = it.kind.name.starts_with("Async");
        Ok(match it.kind.name {
            "FunctionDef" | "AsyncFunctionDef" => statement!(StmtFunctionDef, is_async,
                decorator_list: self.each(&it["decorator_list"], Self::decorator)?, name: self.name(it, &it["name"]),
                type_params: self.type_parameters(it)?, parameters: self.parameters(it)?,
                returns: self.optional(&it["returns"])?, body: self.body(it)?),
            "ClassDef" => statement!(StmtClassDef,
                decorator_list: self.each(&it["decorator_list"], Self::decorator)?, name: self.name(it, &it["name"]),
                type_params: self.type_parameters(it)?, arguments: Some(self.arguments(it, "bases")?.into()),
                body: self.body(it)?),
            "Return" => statement!(StmtReturn, value: self.optional(&it["value"])?),
            "Delete" => statement!(StmtDelete, targets: self.expressions(it.filled("targets")?, Del)?),
            "Assign" => statement!(StmtAssign,
                targets: self.expressions(it.filled("targets")?, Store)?, value: self.boxed(&it["value"])?),
            "TypeAlias" => {
                statement!(StmtTypeAlias, name: self.name_target(&it["name"], "TypeAlias with non-Name name")?,
                type_params: self.type_parameters(it)?, value: self.boxed(&it["value"])?)
            }
            "AugAssign" => statement!(StmtAugAssign,
                target: self.single_target(it)?, op: self.symbol(&it["op"])?, value: self.boxed(&it["value"])?),
            "AnnAssign" => {
                let simple = it["simple"].number() != 0;
                let target = match simple {
                    true => self.name_target(&it["target"], "AnnAssign with simple non-Name target")?,
                    false => self.single_target(it)?,
                };
                statement!(StmtAnnAssign, simple, target,
                    annotation: self.boxed(&it["annotation"])?, value: self.optional(&it["value"])?)
            }
            "For" | "AsyncFor" => statement!(StmtFor, is_async, target: self.expression(&it["target"], Store)?.into(),
                iter: self.boxed(&it["iter"])?, body: self.body(it)?, orelse: self.suite(&it["orelse"])?),
            "While" => statement!(StmtWhile,
                test: self.boxed(&it["test"])?, body: self.body(it)?, orelse: self.suite(&it["orelse"])?),
            "If" => statement!(StmtIf,
                test: self.boxed(&it["test"])?, body: self.body(it)?, elif_else_clauses: self.later_clauses(it)?),
            "With" | "AsyncWith" => statement!(StmtWith, is_async,
                items: self.each(it.filled("items")?, Self::with_item)?, body: self.body(it)?),
            "Match" => statement!(StmtMatch,
                subject: self.boxed(&it["subject"])?, cases: self.each(it.filled("cases")?, Self::case)?),
            "Raise" => {
                require(!it["exc"].is_none() || it["cause"].is_none(), "Raise with cause but no exception")?;
                statement!(StmtRaise, exc: self.optional(&it["exc"])?, cause: self.optional(&it["cause"])?)
            }
            "Try" | "TryStar" => {
                let (body, kind) = (self.body(it)?, it.kind.name);
                let [has_handlers, has_else, has_finally] =
                    ["handlers", "orelse", "finalbody"].map(|name| !it[name].items().is_empty());
                require(has_handlers || has_finally, &format!("{kind} has neither except handlers nor finalbody"))?;
                require(has_handlers || !has_else, &format!("{kind} has orelse but no except handlers"))?;
                statement!(StmtTry, body, is_star: kind == "TryStar" && has_handlers,
                    handlers: self.each_placed(&it["handlers"], Self::handler)?,
                    orelse: self.suite(&it["orelse"])?, finalbody: self.suite(&it["finalbody"])?)
            }
            "Assert" => statement!(StmtAssert, test: self.boxed(&it["test"])?, msg: self.optional(&it["msg"])?),
            "Import" => statement!(StmtImport, is_lazy: false, names: self.aliases(it)?),
            "ImportFrom" => statement!(StmtImportFrom, is_lazy: false,
                level: it["level"].number().try_into().map_err(|_| invalid("Negative ImportFrom level"))?,
                module: self.optional_name(it, &it["module"]), names: self.aliases(it)?),
            "Global" => statement!(StmtGlobal, names: self.names(it)?),
            "Nonlocal" => statement!(StmtNonlocal, names: self.names(it)?),
            "Expr" => statement!(StmtExpr, value: self.boxed(&it["value"])?),
            "Pass" => statement!(StmtPass),
            "Break" => statement!(StmtBreak),
            "Continue" => statement!(StmtContinue),
            other => unreachable!("{other} is no statement"),
        })
    }

    pub fn name_target(&mut self, field: &Field, complaint: &str) -> Result<Box<ast::Expr>> {
        if self.node(field)?.kind.name != "Name" {
            return Err(mistyped(complaint));
        }
        self.expression(field, Store).map(Box::new)
    }

    fn single_target(&mut self, statement: &Node) -> Result<Box<ast::Expr>> {
        let target = self.expression(&statement["target"], Store)?;
        let is_single = target.is_name_expr() || target.is_attribute_expr() || target.is_subscript_expr();
        require(is_single, &format!("invalid target for {}", statement.kind.name))?;
        Ok(target.into())
    }

    fn later_clauses(&mut self, mut statement: &'a Node) -> Result<Vec<ast::ElifElseClause>> {
        let mut clauses = Vec::new();
        while let [only @ Field::Node(_)] = statement["orelse"].items()
            && let inner = self.node(only)?
            && inner.kind.name == "If"
            && inner.position[1] == statement.position[1]
        {
            let (start, test) = (self.open(inner)?, Some(self.expression(&inner["test"], Load)?));
            clauses.push(make!(ElifElseClause self.close(start, inner), test, body: self.body(inner)?));
            statement = inner;
        }
        let body = self.suite(&statement["orelse"])?;
        clauses.extend((!body.is_empty()).then(|| make!(ElifElseClause self.span_like(statement), test: None, body)));
        Ok(clauses)
    }

    fn decorator(&mut self, field: &Field) -> Result<ast::Decorator> {
        Ok(make!(Decorator TextRange::default(), expression: self.expression(field, Load)?))
    }

    fn with_item(&mut self, field: &Field) -> Result<ast::WithItem> {
        let it = self.node(field)?;
        let target = Some(&it["optional_vars"]).filter(|target| !target.is_none());
        Ok(make!(WithItem TextRange::default(), context_expr: self.expression(&it["context_expr"], Load)?,
            optional_vars: target.map(|target| self.expression(target, Store).map(Box::new)).transpose()?))
    }

    fn handler(&mut self, it: &Node, start: TextSize) -> Result<ast::ExceptHandler> {
        let (type_, name) = (self.optional(&it["type"])?, self.optional_name(it, &it["name"]));
        Ok(make!(ExceptHandlerExceptHandler self.close(start, it), type_, name, body: self.body(it)?).into())
    }

    fn names(&mut self, statement: &Node) -> Result<Vec<Identifier>> {
        self.each(statement.filled("names")?, |this, name| Ok(this.name(statement, name)))
    }

    fn aliases(&mut self, statement: &Node) -> Result<Vec<ast::Alias>> {
        self.each(statement.filled("names")?, |this, alias| {
            let it = this.node(alias)?;
            Ok(make!(Alias this.span_like(it),
                name: this.name(it, &it["name"]), asname: this.optional_name(it, &it["asname"])))
        })
    }

    fn type_parameters(&mut self, owner: &Node) -> Result<Option<Box<ast::TypeParams>>> {
        let type_params: Vec<TypeParam> = self.each_placed(&owner["type_params"], |this, it, start| {
            let (name, default) = (this.name(it, &it["name"]), this.optional(&it["default_value"])?);
            Ok(match it.kind.name {
                "TypeVar" => {
                    make!(TypeParamTypeVar this.close(start, it), name, default, bound: this.optional(&it["bound"])?)
                        .into()
                }
                "ParamSpec" => make!(TypeParamParamSpec this.close(start, it), name, default).into(),
                _ => make!(TypeParamTypeVarTuple this.close(start, it), name, default).into(),
            })
        })?;
        Ok((!type_params.is_empty()).then(|| make!(TypeParams self.span_like(owner), type_params).into()))
    }
}
