//! Staging branches, loops and matches.

use super::{
    Integer, Number, Scalar, Storage, UNIT, Var, add, bits, builder, constant, equal, err, less, never, none, some,
};
use crate::Data;
use crate::jitcode::{self, Register, Step, Target};

#[derive(Clone, Copy)]
pub struct Label(Target);

#[inline(never)]
pub fn label() -> Label {
    Label(builder::with(builder::Builder::label))
}

impl Label {
    #[inline(never)]
    pub fn place(self) {
        builder::with(|builder| builder.labels[self.0 as usize] = builder.steps.len() as Target);
    }

    #[inline(never)]
    pub fn jump(self) {
        builder::emit(Step::Jump(self.0));
    }
}

/// Where the arms of a branch, or the returns of a function, meet.
pub struct Join<T> {
    result: Var<T>,
    end: Label,
    first_free: Register,
}

impl<T> Clone for Join<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Join<T> {}

impl<T: Data> Join<T> {
    #[inline(never)]
    pub fn open() -> Join<T> {
        Join { result: Var::fresh(), end: label(), first_free: builder::with(|builder| builder.next_register) }
    }

    #[inline(never)]
    pub fn leave(self, value: Var<T>) {
        self.result.assign(value);
        self.end.jump();
    }

    /// Also frees the arm's registers.
    #[inline(never)]
    pub fn arm(self, value: Var<T>) {
        self.leave(value);
        builder::with(|builder| builder.next_register = self.first_free);
    }

    #[inline(never)]
    pub fn close(self) -> Var<T> {
        self.end.place();
        self.result
    }
}

/// `if test { Some(content()) } else { None }`, where `test` jumps to its label to fail.
pub(super) fn some_if<T: Data>(test: impl FnOnce(Label), content: impl FnOnce() -> Var<T>) -> Var<Option<T>> {
    choose(test, || some(content()), none)
}

pub(super) fn choose<T: Data>(
    test: impl FnOnce(Label),
    then: impl FnOnce() -> Var<T>,
    otherwise: impl FnOnce() -> Var<T>,
) -> Var<T> {
    let (join, fail) = (Join::open(), label());
    test(fail);
    join.arm(then());
    fail.place();
    join.arm(otherwise());
    join.close()
}

#[inline(never)]
pub fn panic<T>(message: &'static str) -> Var<T> {
    builder::emit(Step::Panic(Box::new(message)));
    never()
}

pub fn unreachable() {
    panic::<()>("no arm of a `match` applies");
}

/// Panics where native code would.
pub(super) fn assert(holds: Var<bool>, message: &'static str) {
    let fine = label();
    holds.require_flag(false, fine);
    panic::<()>(message);
    fine.place();
}

pub fn merge_point() {
    builder::emit(Step::MergePoint);
}

pub fn back_edge() {
    builder::emit(Step::BackEdge);
}

#[derive(Clone, Copy)]
pub struct Switch(usize);

impl Switch {
    /// No cases means all the rest.
    #[inline(never)]
    pub fn arm(self, cases: &[u64]) {
        let start = label();
        start.place();
        builder::with(|builder| {
            let Step::Switch(switch) = &mut builder.steps[self.0] else { unreachable!("a `Switch` names its step") };
            if cases.is_empty() {
                switch.otherwise = Some(start.0);
            }
            for &case in cases {
                if let Err(position) = switch.cases.binary_search_by_key(&case, |case| case.0) {
                    switch.cases.insert(position, (case, start.0));
                }
            }
        });
    }
}

impl<T: Data> Var<T> {
    #[inline(never)]
    pub(super) fn require_flag(self, expected: bool, otherwise: Label) {
        let flag = builder::operand(self.part::<bool>(0).words());
        builder::with(|builder| builder.require(flag, expected, otherwise.0));
    }

    #[inline(never)]
    pub fn require_tag(self, tag: u64, otherwise: Label) {
        equal(self.part(0), constant(tag)).require(otherwise);
    }

    /// A table rather than a chain of tests, since the tracer pays for every step of a dispatch.
    #[inline(never)]
    pub fn switch(self) -> Switch {
        let on = builder::operand(self.words());
        builder::emit(Step::Switch(Box::new(jitcode::Switch { on, cases: Vec::new(), otherwise: None })));
        Switch(builder::with(|builder| builder.steps.len() - 1))
    }

    #[inline(never)]
    pub fn variant_case(self, variant: T) -> u64 {
        bits(variant)[0]
    }

    pub fn case(self, constant: T) -> u64
    where
        T: Scalar,
    {
        const {
            assert!(
                !matches!(T::STORAGE, Storage::F32 | Storage::F64),
                "a traced `match` on floats needs literals; use `==`"
            )
        };
        self.variant_case(constant)
    }

    pub fn require_variant(self, variant: T, otherwise: Label) {
        self.require_tag(self.variant_case(variant), otherwise);
    }
}

impl Var<bool> {
    pub fn require(self, otherwise: Label) {
        self.require_flag(true, otherwise);
    }
}

impl<T: Data> Var<Option<T>> {
    pub fn require_some(self, otherwise: Label) -> Var<T> {
        self.require_flag(true, otherwise);
        self.part(1)
    }

    pub fn require_none(self, otherwise: Label) {
        self.require_flag(false, otherwise);
    }

    #[inline(never)]
    pub fn propagate<U: Data>(self, exit: Join<Option<U>>) -> Var<T> {
        let present = label();
        self.require_none(present);
        exit.leave(none());
        present.place();
        self.part(1)
    }
}

impl<T: Data, E: Data> Var<Result<T, E>> {
    pub fn require_ok(self, otherwise: Label) -> Var<T> {
        self.require_flag(true, otherwise);
        self.part(1)
    }

    pub fn require_err(self, otherwise: Label) -> Var<E> {
        self.require_flag(false, otherwise);
        self.part(1 + T::WORDS)
    }

    #[inline(never)]
    pub fn propagate<U: Data>(self, exit: Join<Result<U, E>>) -> Var<T> {
        let succeeded = label();
        exit.leave(err(self.require_err(succeeded)));
        succeeded.place();
        self.part(1)
    }
}

/// The state of `for _ in start..end`.
#[derive(Clone, Copy)]
pub struct Counter<T> {
    next: Var<T>,
    end: Var<T>,
}

impl<T: Number + Integer> Counter<T> {
    pub fn new(start: Var<T>, end: Var<T>) -> Counter<T> {
        Counter { next: start.copy(), end }
    }

    pub fn next(self, finished: Label) -> Var<T> {
        less(self.next, self.end).require(finished);
        let current = self.next.copy();
        self.next.assign(add(current, constant(1_u64).part(0)));
        current
    }
}

pub(super) fn statement(step: Step) -> Var<()> {
    builder::emit(step);
    UNIT
}
