//! Views of what a class lends through `__buffer__`. Invariant: `__release_buffer__` is called once, when the last view
//! that shares the loan is released.

use super::view::MemoryView;
use sidewinder_core::prelude::*;

/// Values of `inspect.BufferFlags`.
pub(super) const SIMPLE: i64 = 0;
pub(super) const WRITABLE: i64 = 0x1;
pub(super) const FULL_READ_ONLY: i64 = 0x11c;

#[object]
pub(in crate::scalars) struct Loan {
    #[immutable]
    pub lender: Value,
    /// What `__buffer__` returned.
    #[immutable]
    lent: MemoryView,
    pub view_count: usize,
}

/// An object that stands for a view wherever a buffer is wanted, as `PickleBuffer` does.
#[object]
pub struct ViewHolder {
    #[immutable]
    pub view: Value,
}

sidewinder_core::builtin_handles!(ViewHolder "pickle.PickleBuffer");

/// The view that `value` is or holds.
pub(super) fn view_in(value: Value) -> Option<MemoryView> {
    MemoryView::of(ViewHolder::of(value).map_or(value, ViewHolder::view))
}

pub(super) fn method_of(value: Value) -> Option<Value> {
    class_of(value).lookup(Str::interned("__buffer__")).filter(|&method| method != NONE)
}

/// `None` if it has no `__buffer__`.
#[collects]
pub(super) fn borrow(cx: Cx, lender: Value, flags: i64) -> Result<Option<MemoryView>> {
    let Some(method) = method_of(lender) else { return Ok(None) };
    let lent = MemoryView::of(call_method_1(cx, method, lender, from_i64(flags))?);
    let lent = lent.ok_or_else(|| Type::TypeError.error("__buffer__ returned non-memoryview object"))?;
    lent.open()?.on_loan(Loan::new(lender, lent, 0)).map(Some)
}

/// An error in `__release_buffer__` has nowhere to go, and is reported.
#[collects]
pub(super) fn release(cx: Cx, view: MemoryView) {
    let loan = view.loan().filter(|_| !view.is_released());
    view.set_owner(Value::NULL);
    let Some(loan) = loan else { return };
    loan.set_view_count(loan.view_count() - 1);
    if loan.view_count() > 0 {
        return;
    }
    let lender = loan.lender();
    if let Some(method) = class_of(lender).lookup(Str::interned("__release_buffer__"))
        && let Err(error) = call_method_1(cx, method, lender, loan.lent().value())
    {
        crate::report::report_unraisable(cx, unraisable(error, "calling __release_buffer__ of", lender));
    }
    if loan.lent().owner() == lender {
        release(cx, loan.lent());
    }
}
