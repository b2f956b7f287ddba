//! Staging calls, and the two ends of a function.

use super::control::choose;
use super::{Kind, Var, Words, builder, err, ok};
use crate::jit::jit;
use crate::jitcode::{Call, Callee, Intrinsic, Operand, PORTAL_STATE, Step};
use crate::portal::{Portal, info};
use crate::{Data, Frame};
use sidewinder_backend::{self as backend, CallDescr, Convention, MAX_CALL_WORDS, Storage};
use sidewinder_gc::Value;
use std::cell::OnceCell;

pub fn parameter<T: Data>() -> Var<T> {
    Var::fresh()
}

pub fn finish<T: Data>(result: Var<T>) {
    leave(&[result.words()]);
}

/// A portal returns a flag and the payload that it names, as a trace does, and then its frame.
pub fn finish_portal<E: Data>(result: Var<Result<Value, E>>) {
    crate::inspect::leave::twin();
    let (frame, failed) = (builder::single(Operand::register(PORTAL_STATE[0])), super::label());
    leave(&[super::constant(true).words(), result.require_ok(failed).words(), frame]);
    failed.place();
    leave(&[super::constant(false).words(), result.part::<E>(2).words(), frame]);
}

#[inline(never)]
fn leave(results: &[Words]) {
    builder::emit(Step::Return(Box::new(builder::with(|builder| builder.flatten(results)))));
}

#[inline(never)]
fn append(callee: Callee, arguments: &[Words], result_words: usize) -> Words {
    let results = builder::fresh(result_words);
    builder::with(|builder| {
        let (arguments, end) = (builder.flatten(arguments), builder.next_register);
        builder.steps.push(Step::Call(Box::new(Call { callee, arguments, results: end - result_words as u16..end })));
    });
    results
}

pub fn call<R: Data>(build: fn(), arguments: &[Words]) -> Var<R> {
    Var::new(append(Callee::Direct { build, code: OnceCell::new() }, arguments, R::WORDS))
}

pub(crate) fn call_indirect<R: Data>(pointer: Var<u64>, build: fn(u64), arguments: Words) -> Var<R> {
    let pointer = builder::operand(promote(pointer).words());
    Var::new(append(Callee::Indirect { pointer, build }, &[arguments], R::WORDS))
}

pub fn call_portal<P: Portal>(frame: Var<Frame>, code: Var<P::Code>, pc: Var<usize>) -> Var<P::Result> {
    let arguments = [frame.words(), promote(code).words(), promote(pc).words()];
    let (succeeded, payload) = Var::<(bool, Value)>::new(append(Callee::Portal(info::<P>()), &arguments, 2)).split();
    choose(|fail| succeeded.require(fail), || ok::<_, Value>(payload), || err(payload)).part(0)
}

pub(crate) fn intrinsic<R: Data>(intrinsic: Intrinsic, arguments: &[Words]) -> Var<R> {
    Var::new(append(Callee::Intrinsic(intrinsic), arguments, R::WORDS))
}

pub fn promote<T: Data>(value: Var<T>) -> Var<T> {
    Var::new(promote_words(value.words(), false))
}

pub(crate) fn try_promote<T: Data>(value: Var<T>) -> Var<T> {
    Var::new(promote_words(value.words(), true))
}

#[inline(never)]
fn promote_words(words: Words, may_give_up: bool) -> Words {
    builder::with(|builder| {
        let promoted: Vec<_> =
            builder.flatten(&[words]).into_iter().map(|word| builder.promote(word, may_give_up)).collect();
        builder.group(promoted)
    })
}

pub enum Effects<'a> {
    Pure,
    /// These two have the names of the fields.
    Reads(&'a [&'static str]),
    Writes(&'a [&'static str]),
    WritesEverything,
    Anything,
}

/// `function` captures nothing, so its type alone says what to call.
pub fn residual<P: Data, R: Data, F: Fn(P) -> R + Copy>(
    name: &'static str,
    _function: F,
    effects: Effects,
    is_conditional: bool,
    arguments: &[Words],
) -> Var<R> {
    const {
        assert!(P::WORDS <= MAX_CALL_WORDS && R::WORDS <= MAX_CALL_WORDS, "a residual function's signature is too long")
    };
    const { assert!(!P::HAS_FRAME, "compiled code has no frame to lend; pass `Args` or single values") };
    const { assert!(size_of::<F>() == 0) };
    let callee = describe(name, shim::<P, R, F>, [P::kinds, R::kinds], effects, is_conditional);
    Var::new(append(callee, arguments, R::WORDS))
}

unsafe extern "C" fn shim<P: Data, R: Data, F: Fn(P) -> R + Copy>(words: *mut u64) {
    // SAFETY: `F` is a `Copy` type of no size, of which `residual` saw an instance. The descr sized the words.
    unsafe {
        let function = std::ptr::NonNull::<F>::dangling().read();
        let result = function(P::load(std::slice::from_raw_parts(words, P::WORDS)));
        result.store(std::slice::from_raw_parts_mut(words, R::WORDS));
    }
}

#[inline(never)]
fn describe(
    name: &'static str,
    function: backend::Function,
    kinds: [fn(&mut Vec<Kind>); 2],
    effects: Effects,
    is_conditional: bool,
) -> Callee {
    let [arguments, results] = kinds.map(|list| {
        let mut kinds = Vec::new();
        list(&mut kinds);
        kinds
    });
    assert!(!results.contains(&Kind::Frame), "the residual function `{name}` cannot return a frame or `Args`");
    let effects = match effects {
        Effects::Pure | Effects::Reads(_) if arguments.contains(&Kind::Frame) => {
            panic!("the residual function `{name}` takes `Args`, so its results cannot be reused")
        }
        Effects::Pure => backend::Effects::Pure,
        Effects::Reads(fields) => backend::Effects::Reads(fields.to_vec()),
        Effects::Writes(fields) => backend::Effects::Writes(fields.to_vec()),
        Effects::WritesEverything => backend::Effects::WritesEverything,
        Effects::Anything => backend::Effects::Anything,
    };
    let [arguments, results] =
        [arguments, results].map(|kinds| kinds.into_iter().map(|kind| Storage::of(kind.ty())).collect());
    let descr = CallDescr::new(name, function as usize, Convention::Words, arguments, results, effects);
    Callee::Residual { id: jit().descrs.borrow_mut().call(descr.clone()), descr, is_conditional }
}
