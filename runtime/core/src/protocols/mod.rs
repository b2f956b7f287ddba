//! What Python's operations mean for any object. Each tries the exact builtin types first, then the special methods.

mod arithmetic;
mod attribute;
mod bind;
mod bind_error;
mod calling;
mod comparing;
pub mod complex_math;
mod convert;
mod hash;
mod item;
mod iterating;
pub mod numeric;
mod plan;
mod slicing;

pub use arithmetic::*;
pub use attribute::*;
pub use calling::*;
pub use comparing::*;
pub use convert::*;
pub use hash::*;
pub use item::*;
pub use iterating::*;
pub(crate) use plan::{Action, Plan, PlanCache, plan_at, plan_for};
pub use sidewinder_compiler::{BinaryOperator, Comparison, UnaryOperator};
pub use slicing::*;
