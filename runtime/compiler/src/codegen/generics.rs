//! Type parameters and `type` statements. Invariant: a generic definition is made inside a hidden function, whose
//! locals are its type parameters.

use ruff_python_ast::{self as ast, Expr, TypeParam};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use crate::instruction::{Instruction, Intrinsic, Reg};
use crate::scopes::TYPE_PARAMETERS;
use crate::unit::Constant;

impl<'a> Builder<'a> {
    /// Leaves in the temporary `dst` what `define` makes. That is given a destination, which is the top temporary if
    /// `dst` is, and the tuple of the parameters if there are any.
    pub(super) fn with_type_parameters(
        &mut self,
        dst: Reg,
        name: &str,
        parameters: Option<&'a ast::TypeParams>,
        define: impl FnOnce(&mut Self, Reg, Option<Reg>),
    ) {
        let Some(parameters) = parameters else { return define(self, dst, None) };
        let at = parameters.iter().map(Ranged::range).reduce(TextRange::cover).unwrap_or(parameters.range);
        let header = self.header_at(format!("<generic parameters of {name}>"), at);
        self.make_function(dst, self.scopes.annotation_scope(parameters.range), header, |child| {
            let first = child.next_temporary;
            parameters.iter().for_each(|parameter| child.push_type_parameter(parameter));
            let (count, tuple, defined) = (child.take_run(first), child.temporary(), child.temporary());
            child.emit(Instruction::BuildTuple { dst: tuple, first, count }, at);
            child.store_name(TYPE_PARAMETERS, tuple, at);
            define(child, defined, Some(tuple));
            child.emit(Instruction::Return { src: defined }, at);
        });
        self.emit(Instruction::Call { dst, callee: dst, count: 0 }, at);
    }

    fn push_type_parameter(&mut self, parameter: &'a TypeParam) {
        let (dst, name, at) = (self.temporary(), parameter.name().as_str(), parameter.range());
        let function = match parameter {
            TypeParam::TypeVar(_) => Intrinsic::TypeVar,
            TypeParam::TypeVarTuple(_) => Intrinsic::TypeVarTuple,
            TypeParam::ParamSpec(_) => Intrinsic::ParamSpec,
        };
        self.intrinsic(function, dst, at, |this| {
            this.constant_operand(Constant::string(name), at);
            if let TypeParam::TypeVar(ast::TypeParamTypeVar { bound, .. }) = parameter {
                this.push_lazy_value(name, bound.as_deref().filter(|bound| !bound.is_tuple_expr()), at);
                this.push_lazy_value(name, bound.as_deref().filter(|bound| bound.is_tuple_expr()), at);
            }
            this.push_lazy_value(name, parameter.default(), at);
        });
        self.store_name(name, dst, at);
    }

    fn push_lazy_value(&mut self, name: &'a str, value: Option<&'a Expr>, at: TextRange) {
        match value {
            Some(value) => {
                self.push_lazy(self.header_at(name, value.range()), value.range(), |child| child.push_type(value))
            }
            None => self.constant_operand(Constant::None, at),
        };
    }

    pub(super) fn type_alias(&mut self, alias: &'a ast::StmtTypeAlias) {
        let Some(name) = alias.name.as_name_expr() else { return self.fail(&*alias.name, "invalid syntax") };
        let (name, dst, at) = (name.id.as_str(), self.temporary(), alias.range);
        self.with_type_parameters(dst, name, alias.type_params.as_deref(), |this, dst, parameters| {
            this.intrinsic(Intrinsic::TypeAlias, dst, at, |this| {
                this.constant_operand(Constant::string(name), at);
                match parameters {
                    Some(parameters) => this.push_copy(parameters, at),
                    None => this.constant_operand(Constant::Tuple(Vec::new()), at),
                };
                this.push_lazy_value(name, Some(&alias.value), at);
            });
        });
        self.store_name(name, dst, at);
    }
}
