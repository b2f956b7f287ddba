//! `tee`. Invariant: items are kept in a list of blocks that is linked forwards only, so those that every copy has passed
//! are garbage.

use super::add_iterator;
use sidewinder_core::prelude::*;

const BLOCK_LENGTH: usize = 56;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    add_iterator(cx, module, ClassSpec::of::<Tee>("itertools._tee").sealed().weak(), definitions![new, next, copy]);
    module.define(cx, definitions![tee]);
}

#[object]
struct TeeBlock {
    #[immutable]
    source: Value,
    next: Option<TeeBlock>,
    is_reading: bool,
    /// Null where the source has not got to yet.
    items: [Value],
}

#[object]
struct Tee {
    block: TeeBlock,
    index: usize,
}

sidewinder_core::builtin_handles!(Tee "itertools._tee");

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, _class: Class, iterable: Value) -> Result<Tee> {
    let source = iterate(cx, iterable)?;
    Ok(Tee::of(source).map_or_else(|| Tee::new(TeeBlock::new(source, None, false, BLOCK_LENGTH), 0), copy))
}

#[builtin(name = "__copy__")]
fn copy(this: Tee) -> Tee {
    Tee::new(this.block(), this.index())
}

#[residual(writes(TeeBlock.next))]
fn following(block: TeeBlock) -> TeeBlock {
    let next = block.next().unwrap_or_else(|| TeeBlock::new(block.source(), None, false, BLOCK_LENGTH));
    block.set_next(Some(next));
    next
}

#[builtin(traced, name = "__next__")]
fn next(cx: Cx, this: Tee) -> Result<Value> {
    if this.index() == BLOCK_LENGTH {
        this.set_block(following(this.block()));
        this.set_index(0);
    }
    let (block, index) = (this.block(), this.index());
    if block.get(index).is_null() {
        if block.is_reading() {
            return Err(Type::RuntimeError.fixed_error("cannot re-enter the tee iterator"));
        }
        block.set_is_reading(true);
        let outcome = next_item(cx, block.source());
        block.set_is_reading(false);
        let Some(item) = outcome? else { return Ok(EXHAUSTED) };
        block.set(index, item);
    }
    this.set_index(index + 1);
    Ok(block.get(index))
}

#[builtin]
fn tee(cx: Cx, iterable: Value, n: Option<i64>) -> Result<Tuple> {
    let count = usize::try_from(n.unwrap_or(2)).map_err(|_| Type::ValueError.error("n must be >= 0"))?;
    let copies = List::with_length(count)?;
    if count > 0 {
        let first = new(cx, class_for::<Tee>(), iterable)?;
        (0..count).for_each(|index| copies.set(index, copy(first).value()));
    }
    copies.to_tuple()
}
