//! Calls. Invariant: a callee and its arguments are computed straight into consecutive temporaries at the stack's top.

use ruff_python_ast::{self as ast, Arguments, Expr, Keyword};
use ruff_text_size::{Ranged, TextRange};

use super::displays::{Collection, MAX_RUN};
use super::names::Place;
use super::{Builder, FIRST_PARAMETER};
use crate::instruction::{Instruction, Reg};
use crate::scopes::CLASS;
use crate::unit::Constant;

/// A call with more arguments passes them in a list and a dict.
const MAX_REGISTER_ARGUMENTS: usize = 255;

impl<'a> Builder<'a> {
    pub(super) fn call(&mut self, dst: Reg, call: &'a ast::ExprCall) {
        self.reclaim(dst);
        let arguments = &call.arguments;
        if let Expr::Attribute(attribute) = &*call.func
            && fits_registers(arguments)
        {
            let callee = self.temporary();
            let (object, site) = (self.operand_for(callee, &attribute.value), self.site(&attribute.attr));
            self.temporary();
            self.emit(Instruction::LoadMethod { dst: callee, object, site }, self.attribute_span(attribute, attribute));
            return self.call_in_registers(dst, callee, true, arguments, self.attribute_span(attribute, call));
        }
        let callee = self.push(&call.func);
        match self.class_cell_for(call) {
            Some(class_cell) => {
                let receiver = self.receiver(call.range());
                self.emit(Instruction::CallSuper { dst, callee, class_cell, receiver }, call);
            }
            None => self.finish_call(dst, callee, arguments, call.range()),
        }
    }

    /// The `__class__` cell, if `call` is `super()` in a method.
    fn class_cell_for(&self, call: &ast::ExprCall) -> Option<Reg> {
        let parameters = self.header.parameters?;
        let has_receiver = !parameters.posonlyargs.is_empty() || !parameters.args.is_empty();
        if call.func.as_name_expr()?.id != "super" || !call.arguments.is_empty() || !has_receiver {
            return None;
        }
        match self.place(CLASS) {
            Place::Cell(cell) => Some(cell),
            _ => None,
        }
    }

    fn receiver(&mut self, at: TextRange) -> Reg {
        if self.scopes.variable(self.scopes.scope(self.unit).variables[0]).is_cell {
            let dst = self.temporary();
            self.emit(Instruction::LoadCell { dst, cell: FIRST_PARAMETER }, at);
            return dst;
        }
        self.check_bound(FIRST_PARAMETER, at);
        FIRST_PARAMETER
    }

    /// Calls `callee` with the temporaries above it, followed by the given arguments.
    pub(super) fn finish_call(&mut self, dst: Reg, callee: Reg, arguments: &'a Arguments, at: TextRange) {
        if self.error.is_some() {
            return;
        }
        if fits_registers(arguments) {
            return self.call_in_registers(dst, callee, false, arguments, at);
        }
        let positional = match &*arguments.args {
            [Expr::Starred(only)] if self.next_temporary == callee + 1 => self.operand(&only.value),
            _ => {
                self.collect(callee + 1, Collection::Tuple, callee + 1, &arguments.args, at);
                self.temporary()
            }
        };
        let keywords = self.keyword_dict(callee, &arguments.keywords, at);
        self.emit(Instruction::CallUnpacked { dst, callee, positional, keywords }, at);
    }

    fn call_in_registers(&mut self, dst: Reg, callee: Reg, method: bool, arguments: &'a Arguments, at: TextRange) {
        let keywords = &*arguments.keywords;
        for value in arguments.args.iter().chain(keywords.iter().map(|keyword| &keyword.value)) {
            let argument = self.temporary();
            match value {
                // Its span takes in the call's parentheses.
                Expr::Generator(it) if !it.parenthesized => {
                    self.scoped(|this| this.generator_expression(argument, it, arguments.range))
                }
                _ => self.evaluate(argument, value),
            }
        }
        let count = (self.next_temporary - callee).saturating_sub(1 + u16::from(method));
        let instruction = match (keywords, method) {
            ([], false) => Instruction::Call { dst, callee, count },
            ([], true) => Instruction::CallMethod { dst, callee, count },
            _ => {
                let names = self.constant_index(Constant::strings(keywords.iter().filter_map(|it| it.arg.as_deref())));
                Instruction::CallWithKeywords { method, dst, callee, count, names }
            }
        };
        self.emit(instruction, at);
    }

    /// Leaves a new dict of `keywords` in the next temporary, or `None` if there are none.
    fn keyword_dict(&mut self, callee: Reg, keywords: &'a [Keyword], at: TextRange) -> Reg {
        if keywords.is_empty() {
            return self.constant_operand(Constant::None, at);
        }
        let (dict, mut rest) = self.push_named_keywords(keywords, at);
        while let [next, after @ ..] = rest {
            let mapping;
            (mapping, rest) = self.scoped(|this| match next.arg {
                Some(_) => this.push_named_keywords(rest, at),
                None => (this.operand(&next.value), after),
            });
            self.emit(Instruction::MergeKeywords { dict, mapping, callee }, at);
        }
        dict
    }

    /// Builds a dict of a run of `name=value` arguments from the start of `keywords`. Returns it and what is left.
    fn push_named_keywords(&mut self, keywords: &'a [Keyword], at: TextRange) -> (Reg, &'a [Keyword]) {
        let (first, mut taken) = (self.next_temporary, 0);
        for keyword in keywords.iter().take(MAX_RUN / 2) {
            let Some(name) = &keyword.arg else { break };
            self.constant_operand(Constant::string(name), at);
            self.push(&keyword.value);
            taken += 1;
        }
        let (count, dst) = (self.take_run(first), self.temporary());
        self.emit(Instruction::BuildDict { dst, first, count }, at);
        (dst, &keywords[taken..])
    }
}

fn fits_registers(Arguments { args: positional, keywords, .. }: &Arguments) -> bool {
    positional.len() + keywords.len() <= MAX_REGISTER_ARGUMENTS
        && !positional.iter().any(Expr::is_starred_expr)
        && keywords.iter().all(|keyword| keyword.arg.is_some())
}
