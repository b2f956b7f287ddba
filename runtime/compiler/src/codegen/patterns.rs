//! `match`. Invariant: a pattern captures into temporaries, and its names are bound only once all of it has matched.

use indexmap::{IndexMap, IndexSet};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Pattern, Singleton};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Builder;
use super::displays::Collection;
use crate::assembler::Label;
use crate::instruction::{Comparison, Instruction, Intrinsic, Reg};
use crate::stack::with_stack;
use crate::syntax::captured_name;
use crate::unit::Constant;
use crate::unparse::unparse;

#[derive(Default)]
struct Names<'a>(IndexSet<&'a str, FxBuildHasher>);

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        with_stack(|| visitor::walk_pattern(self, pattern));
        self.0.extend(captured_name(pattern));
    }
}

/// One case's pattern, part of the way through.
struct Attempt<'a> {
    registers: IndexMap<&'a str, Reg, FxBuildHasher>,
    captured: IndexSet<&'a str, FxBuildHasher>,
    mismatch: Label,
}

fn is_wildcard(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::MatchAs(ast::PatternMatchAs { pattern: None, .. }) | Pattern::MatchStar(_))
        && captured_name(pattern).is_none()
}

impl<'a> Builder<'a> {
    pub(super) fn match_statement(&mut self, statement: &'a ast::StmtMatch) {
        let (subject, end) = (self.push(&statement.subject), self.code.label());
        for (index, case) in statement.cases.iter().enumerate() {
            let mismatch = self.code.label();
            if is_wildcard(&case.pattern) {
                self.emit(Instruction::Pass, &case.pattern);
            }
            let may_always_match = case.guard.is_some() || index + 1 == statement.cases.len();
            self.scoped(|this| this.match_and_bind(&case.pattern, subject, mismatch, may_always_match));
            case.guard.iter().for_each(|guard| self.branch(guard, false, mismatch));
            self.body(&case.body);
            self.jump(end);
            self.code.bind(mismatch);
        }
        self.code.bind(end);
    }

    fn match_and_bind(&mut self, pattern: &'a Pattern, subject: Reg, mismatch: Label, may_always_match: bool) {
        let mut names = Names::default();
        names.visit_pattern(pattern);
        let registers = names.0.into_iter().map(|name| (name, self.temporary())).collect();
        let mut attempt = Attempt { registers, captured: IndexSet::default(), mismatch };
        self.pattern(pattern, subject, &mut attempt, may_always_match);
        attempt.registers.into_iter().for_each(|(name, src)| self.store_name(name, src, pattern.range()));
    }

    fn pattern(&mut self, pattern: &'a Pattern, subject: Reg, attempt: &mut Attempt<'a>, may_always_match: bool) {
        let (at, target) = (pattern.range(), attempt.mismatch);
        let mut captured = subject;
        let top = self.next_temporary;
        with_stack(|| match pattern {
            Pattern::MatchValue(it) => {
                if it.value.is_f_string_expr() || it.value.is_t_string_expr() {
                    self.fail(at, "patterns may only match literals and attribute lookups");
                }
                let (operator, right) = (Comparison::Equal, self.push(&it.value));
                self.emit(Instruction::JumpIfCompare { operator, when: false, left: subject, right, target }, at);
            }
            Pattern::MatchSingleton(it) if it.value == Singleton::None => {
                self.emit(Instruction::JumpIfNone { when: false, src: subject, target }, at);
            }
            Pattern::MatchSingleton(it) => {
                let dst = self.constant_operand(Constant::Bool(it.value == Singleton::True), at);
                self.emit(Instruction::Is { negated: false, dst, left: subject, right: dst }, at);
                self.emit(Instruction::JumpIf { when: false, src: dst, target }, at);
            }
            Pattern::MatchSequence(it) => self.sequence_pattern(&it.patterns, subject, attempt, at),
            Pattern::MatchMapping(it) => captured = self.mapping_pattern(it, subject, attempt),
            Pattern::MatchClass(it) => self.class_pattern(it, subject, attempt),
            Pattern::MatchOr(it) => self.alternatives(it, subject, attempt, may_always_match),
            Pattern::MatchAs(ast::PatternMatchAs { pattern: Some(inner), .. }) => {
                self.pattern(inner, subject, attempt, may_always_match);
            }
            Pattern::MatchAs(_) | Pattern::MatchStar(_) if may_always_match => {}
            Pattern::MatchAs(_) | Pattern::MatchStar(_) => {
                let culprit = captured_name(pattern).map_or("wildcard".into(), |name| format!("name capture '{name}'"));
                self.fail(at, format!("{culprit} makes remaining patterns unreachable"));
            }
        });
        if let Some(name) = captured_name(pattern) {
            if !attempt.captured.insert(name) {
                self.fail(at, format!("multiple assignments to name '{name}' in pattern"));
            }
            self.copy(attempt.registers[name], captured, at);
        }
        self.next_temporary = top;
    }

    fn alternatives(
        &mut self,
        choice: &'a ast::PatternMatchOr,
        subject: Reg,
        attempt: &mut Attempt<'a>,
        may_always_match: bool,
    ) {
        let (matched, mismatch, before) = (self.code.label(), attempt.mismatch, attempt.captured.len());
        let mut common = None;
        for (index, pattern) in choice.patterns.iter().enumerate() {
            attempt.mismatch = self.code.label();
            self.pattern(pattern, subject, attempt, may_always_match && index + 1 == choice.patterns.len());
            let captured = attempt.captured.split_off(before);
            if *common.get_or_insert_with(|| captured.clone()) != captured {
                self.fail(choice, "alternative patterns bind different names");
            }
            self.jump(matched);
            self.code.bind(attempt.mismatch);
        }
        self.jump(mismatch);
        self.code.bind(matched);
        attempt.mismatch = mismatch;
        attempt.captured.extend(common.into_iter().flatten());
    }

    fn sequence_pattern(&mut self, items: &'a [Pattern], subject: Reg, attempt: &mut Attempt<'a>, at: TextRange) {
        let star = items.iter().position(Pattern::is_match_star);
        if star != items.iter().rposition(Pattern::is_match_star) {
            return self.fail(at, "multiple starred names in sequence pattern");
        }
        let (length, fixed) = (self.temporary(), items.len() - usize::from(star.is_some()));
        self.unary_intrinsic(Intrinsic::SequenceLength, length, subject, at);
        let operator = if star.is_some() { Comparison::GreaterOrEqual } else { Comparison::Equal };
        let (right, target) = (self.constant_operand(Constant::Int(fixed as i64), at), attempt.mismatch);
        self.emit(Instruction::JumpIfCompare { operator, when: false, left: length, right, target }, at);
        match star {
            None if items.iter().all(is_wildcard) => {}
            None => self.match_items(items.iter().collect(), subject, attempt, at),
            // The middle is not wanted, so it is not copied.
            Some(star) if is_wildcard(&items[star]) => {
                for (index, item) in items.iter().enumerate().filter(|(_, item)| !is_wildcard(item)) {
                    let from_end = if index > star { items.len() as i64 } else { 0 };
                    self.load_constant(right, Constant::Int(index as i64 - from_end), at);
                    if index > star {
                        self.emit(Instruction::Add { in_place: false, dst: right, left: length, right }, at);
                    }
                    self.emit(Instruction::LoadItem { dst: right, object: subject, key: right }, at);
                    self.pattern(item, right, attempt, true);
                }
            }
            Some(star) => {
                let (first, before, after) = (self.temporaries(items.len()), star as u16, (fixed - star) as u16);
                self.emit(Instruction::UnpackStarred { src: subject, first, before, after }, at);
                items
                    .iter()
                    .zip(first..=Reg::MAX)
                    .for_each(|(item, subject)| self.pattern(item, subject, attempt, true));
            }
        }
    }

    fn match_items(&mut self, items: Vec<&'a Pattern>, src: Reg, attempt: &mut Attempt<'a>, at: TextRange) {
        let first = self.temporaries(items.len());
        self.emit(Instruction::Unpack { src, first, count: items.len() as u16 }, at);
        items.into_iter().zip(first..=Reg::MAX).for_each(|(item, subject)| self.pattern(item, subject, attempt, true));
    }

    /// Returns the register of what `**rest` captures.
    fn mapping_pattern(
        &mut self,
        pattern: &'a ast::PatternMatchMapping,
        subject: Reg,
        attempt: &mut Attempt<'a>,
    ) -> Reg {
        let (at, mut seen) = (pattern.range, FxHashSet::default());
        for key in &pattern.keys {
            match self.fold(key).map(|constant| seen.insert(constant.into_key())) {
                Some(false) => {
                    self.fail(at, format!("mapping pattern checks duplicate key ({})", unparse(self.source, key)))
                }
                None if key.is_f_string_expr() || key.is_t_string_expr() => {
                    self.fail(at, "mapping pattern keys may only match literals and attribute lookups");
                }
                _ => {}
            }
        }
        let (first, keys) = (self.push_copy(subject, at), self.temporary());
        self.scoped(|this| this.display(keys, Collection::Tuple, &pattern.keys, at));
        let dst = self.temporary();
        self.emit(Instruction::CallIntrinsic { function: Intrinsic::MatchMapping, dst, first, count: 2 }, at);
        self.emit(Instruction::JumpIfNone { when: true, src: dst, target: attempt.mismatch }, at);
        self.match_items(pattern.patterns.iter().collect(), dst, attempt, at);
        if pattern.rest.is_some() {
            self.emit(Instruction::CallIntrinsic { function: Intrinsic::MappingRest, dst, first, count: 2 }, at);
        }
        dst
    }

    fn class_pattern(&mut self, pattern: &'a ast::PatternMatchClass, subject: Reg, attempt: &mut Attempt<'a>) {
        let ast::PatternArguments { patterns, keywords, .. } = &pattern.arguments;
        let (at, attributes, mut seen) = (pattern.range, self.temporary(), FxHashSet::default());
        if let Some(twice) = keywords.iter().find(|keyword| !seen.insert(keyword.attr.as_str())) {
            self.fail(&twice.pattern, format!("attribute name repeated in class pattern: {}", twice.attr));
        }
        self.intrinsic(Intrinsic::MatchClass, attributes, at, |this| {
            this.push_copy(subject, at);
            this.push(&pattern.cls);
            this.constant_operand(Constant::Int(patterns.len() as i64), at);
            this.constant_operand(Constant::strings(keywords.iter().map(|keyword| keyword.attr.as_str())), at);
        });
        self.emit(Instruction::JumpIfNone { when: true, src: attributes, target: attempt.mismatch }, at);
        let items = patterns.iter().chain(keywords.iter().map(|keyword| &keyword.pattern));
        self.match_items(items.collect(), attributes, attempt, at);
    }
}
