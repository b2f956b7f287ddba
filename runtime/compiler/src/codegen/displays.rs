//! Builds tuples, lists, sets and dicts.
//!
//! Invariant: a display holds at most [`MAX_RUN`] items in registers, so its length does not decide the frame's size.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;
use crate::instruction::{Instruction, Reg};
use crate::literals;

pub(super) const MAX_RUN: usize = 32;
/// From this length on, copying a constant tuple takes fewer instructions than loading its items.
const MIN_COPIED_ITEMS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Collection {
    Tuple,
    List,
    Set,
}

impl Collection {
    pub(super) fn build(self, dst: Reg, first: Reg, count: u16) -> Instruction {
        match self {
            Self::Tuple => Instruction::BuildTuple { dst, first, count },
            Self::List => Instruction::BuildList { dst, first, count },
            Self::Set => Instruction::BuildSet { dst, first, count },
        }
    }

    /// A tuple grows as a list.
    pub(super) fn add(self, collection: Reg, src: Reg) -> Instruction {
        match self {
            Self::Tuple | Self::List => Instruction::ListAppend { list: collection, src },
            Self::Set => Instruction::SetAdd { set: collection, src },
        }
    }

    fn extend(self, collection: Reg, iterable: Reg) -> Instruction {
        match self {
            Self::Tuple | Self::List => Instruction::ListExtend { list: collection, iterable },
            Self::Set => Instruction::SetUpdate { set: collection, iterable },
        }
    }
}

impl<'a> Builder<'a> {
    pub(super) fn display(&mut self, dst: Reg, kind: Collection, items: &'a [Expr], at: TextRange) {
        self.reclaim(dst);
        if kind != Collection::Tuple
            && items.len() >= MIN_COPIED_ITEMS
            // CPython goes by way of a frozen set too, which decides the order.
            && let Some(constant) = (kind == Collection::Set).then(|| literals::fold_set(self.source, items)).flatten()
                .or_else(|| literals::fold_all(self.source, items))
        {
            let collection = self.temporary();
            self.emit(kind.build(collection, collection, 0), at);
            let iterable = self.constant_operand(constant, at);
            self.emit(kind.extend(collection, iterable), at);
            return self.copy(dst, collection, at);
        }
        self.collect(dst, kind, self.next_temporary, items, at);
    }

    /// Builds a collection of the temporaries from `first` on, followed by `items`. It frees those temporaries.
    pub(super) fn collect(&mut self, dst: Reg, kind: Collection, first: Reg, items: &'a [Expr], at: TextRange) {
        let (run, rest) = items.split_at(items.iter().take(MAX_RUN).take_while(|item| !item.is_starred_expr()).count());
        for item in run {
            self.push(item);
        }
        let count = self.take_run(first);
        if rest.is_empty() {
            return self.emit(kind.build(dst, first, count), at);
        }
        let collection = self.temporary();
        let growable = if kind == Collection::Set { kind } else { Collection::List };
        self.emit(growable.build(collection, first, count), at);
        for item in rest {
            let instruction = self.scoped(|this| match item {
                Expr::Starred(starred) => kind.extend(collection, this.operand(&starred.value)),
                _ => kind.add(collection, this.operand(item)),
            });
            self.emit(instruction, at);
        }
        match kind {
            Collection::Tuple => self.emit(Instruction::ListToTuple { dst, list: collection }, at),
            _ => self.copy(dst, collection, at),
        }
        self.take_run(first);
    }

    /// For a collection that is only read. A display of constants need not be built, since a constant does as well.
    pub(super) fn read_only_operand(&mut self, collection: &'a Expr) -> Reg {
        let constant = match collection {
            Expr::List(list) => literals::fold_all(self.source, &list.elts),
            Expr::Set(set) => literals::fold_set(self.source, &set.elts),
            _ => None,
        };
        match constant {
            Some(constant) => self.constant_operand(constant, collection.range()),
            None => self.operand(collection),
        }
    }

    /// Frees the temporaries from `first` on, for the next instruction to consume, and counts them.
    pub(super) fn take_run(&mut self, first: Reg) -> u16 {
        std::mem::replace(&mut self.next_temporary, first) - first
    }

    pub(super) fn dict(&mut self, dst: Reg, display: &'a ast::ExprDict) {
        self.reclaim(dst);
        let first = self.next_temporary;
        for item in display.items.iter().take(MAX_RUN / 2) {
            let Some(key) = &item.key else { break };
            self.push(key);
            self.push(&item.value);
        }
        let count = self.take_run(first);
        let rest = &display.items[usize::from(count / 2)..];
        let dict = if rest.is_empty() { dst } else { self.temporary() };
        self.emit(Instruction::BuildDict { dst: dict, first, count }, display);
        for item in rest {
            let instruction = self.scoped(|this| match &item.key {
                Some(key) => Instruction::DictInsert { dict, key: this.operand(key), src: this.operand(&item.value) },
                None => Instruction::DictUpdate { dict, mapping: this.operand(&item.value) },
            });
            self.emit(instruction, display);
        }
        self.copy(dst, dict, display);
    }
}
