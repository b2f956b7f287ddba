//! `product`, `permutations` and the combinations. Invariant: a step runs no Python code, since the pools are read first.

use super::{add_iterator, given};
use sidewinder_core::prelude::*;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
enum Progress {
    Fresh,
    Running,
    Ended,
}

#[object]
struct Odometer {
    progress: Progress,
    /// The items to choose from. For a product, a tuple of them for each place.
    #[immutable]
    pool: Tuple,
    /// Of a result.
    #[immutable]
    width: usize,
    /// The first `width` say what the latest result had.
    indices: [usize],
}

impl Odometer {
    fn start(pool: Tuple, width: usize, is_empty: bool, index_count: usize) -> Result<Odometer> {
        let (progress, index_count) = if is_empty { (Progress::Ended, 0) } else { (Progress::Fresh, index_count) };
        Odometer::try_new(progress, pool, width, index_count).ok_or_else(memory_error)
    }

    fn counting_up(self, count: usize) -> Odometer {
        (0..count.min(self.len())).for_each(|place| self.set(place, place));
        self
    }

    /// `turn` moves the indices on, and says whether it could. `item` takes a place and its index.
    #[inline(always)]
    fn step(self, turn: impl FnOnce(&[Cell<usize>]) -> bool, item: impl Fn(usize, usize) -> Value) -> Result<Value> {
        let has_more = match self.progress() {
            Progress::Fresh => true,
            Progress::Running => turn(self.indices().cells()),
            Progress::Ended => false,
        };
        self.set_progress(if has_more { Progress::Running } else { Progress::Ended });
        if !has_more {
            return Ok(EXHAUSTED);
        }
        let result = Tuple::from_fn(Record::default_of::<Tuple>(), self.width(), |place| item(place, self.get(place)));
        result.map(Tuple::value).ok_or_else(memory_error)
    }
}

macro_rules! iterators {
    ($($Iterator:ident $name:literal, $new:ident, $next:ident, $step:ident;)*) => {
        $(
            #[object]
            struct $Iterator {
                #[immutable]
                odometer: Odometer,
            }

            sidewinder_core::builtin_handles!($Iterator $name);

            #[builtin(traced, name = "__next__")]
            fn $next(this: $Iterator) -> Result<Value> {
                $step(this.odometer())
            }
        )*

        #[collects]
        pub(super) fn install(cx: Cx, module: Module) {
            $(add_iterator(cx, module, ClassSpec::of::<$Iterator>($name), definitions![$new, $next]);)*
        }
    };
}

iterators! {
    Product "itertools.product", new_product, next_product, step_product;
    Combinations "itertools.combinations", new_combinations, next_combination, step_combinations;
    Multisets "itertools.combinations_with_replacement", new_multisets, next_multiset, step_multisets;
    Permutations "itertools.permutations", new_permutations, next_permutation, step_permutations;
}

#[collects]
fn pool_of(cx: Cx, iterable: Value) -> Result<Tuple> {
    if let Some(tuple) = Tuple::exactly(iterable) { Ok(tuple) } else { List::collect(cx, iterable)?.to_tuple() }
}

fn width_of(r: i64) -> Result<usize> {
    let width = usize::try_from(r).map_err(|_| Type::ValueError.error("r must be non-negative"))?;
    check_size(width.saturating_mul(size_of::<usize>())).and(Ok(width))
}

#[builtin(static_method, name = "__new__")]
fn new_product(cx: Cx, class: Class, iterables: Args, #[keyword] repeat: Option<i64>) -> Result<Product> {
    let repeat = usize::try_from(repeat.unwrap_or(1));
    let repeat = repeat.map_err(|_| Type::ValueError.error("repeat argument cannot be negative"))?;
    let width = iterables.len().saturating_mul(repeat);
    if width > isize::MAX as usize / size_of::<usize>() {
        return Err(Type::OverflowError.error("repeat argument too large"));
    }
    let mut pools: Vec<Tuple> = Vec::new();
    for index in 0..iterables.len().min(width) {
        pools.push(pool_of(cx, iterables.get(index))?);
    }
    let all = Tuple::from_fn(Record::default_of::<Tuple>(), width, |place| pools[place % pools.len()].value());
    let odometer =
        Odometer::start(all.ok_or_else(memory_error)?, width, pools.iter().any(|pool| pool.len() == 0), width)?;
    Ok(Product::new_as(record_for::<Product>(class)?, odometer))
}

#[residual(writes(Odometer.progress, Odometer.indices))]
fn step_product(odometer: Odometer) -> Result<Value> {
    let pool = |place| Tuple::of(odometer.pool().get(place)).expect("each place has a pool");
    let turn = |indices: &[Cell<usize>]| {
        indices.iter().enumerate().rev().any(|(place, index)| {
            index.set(if index.get() + 1 < pool(place).len() { index.get() + 1 } else { 0 });
            index.get() > 0
        })
    };
    odometer.step(turn, |place, index| pool(place).get(index))
}

#[builtin(static_method, name = "__new__")]
fn new_combinations(cx: Cx, class: Class, #[named] iterable: Value, #[named] r: i64) -> Result<Combinations> {
    let (pool, width) = (pool_of(cx, iterable)?, width_of(r)?);
    let odometer = Odometer::start(pool, width, width > pool.len(), width)?.counting_up(width);
    Ok(Combinations::new_as(record_for::<Combinations>(class)?, odometer))
}

/// Each index is at least `gap` more than the one before it.
#[inline(always)]
fn step_ascending(odometer: Odometer, gap: usize) -> Result<Value> {
    let (pool, width) = (odometer.pool(), odometer.width());
    let turn = |indices: &[Cell<usize>]| {
        let can_grow = |&place: &usize| indices[place].get() + (width - 1 - place) * gap + 1 < pool.len();
        let Some(place) = (0..width).rfind(can_grow) else { return false };
        let first = indices[place].get() + 1;
        indices[place..].iter().enumerate().for_each(|(offset, index)| index.set(first + offset * gap));
        true
    };
    odometer.step(turn, |_, index| pool.get(index))
}

#[residual(writes(Odometer.progress, Odometer.indices))]
fn step_combinations(odometer: Odometer) -> Result<Value> {
    step_ascending(odometer, 1)
}

#[builtin(static_method, name = "__new__")]
fn new_multisets(cx: Cx, class: Class, #[named] iterable: Value, #[named] r: i64) -> Result<Multisets> {
    let (pool, width) = (pool_of(cx, iterable)?, width_of(r)?);
    let odometer = Odometer::start(pool, width, width > 0 && pool.len() == 0, width)?;
    Ok(Multisets::new_as(record_for::<Multisets>(class)?, odometer))
}

#[residual(writes(Odometer.progress, Odometer.indices))]
fn step_multisets(odometer: Odometer) -> Result<Value> {
    step_ascending(odometer, 0)
}

#[builtin(static_method, name = "__new__")]
fn new_permutations(cx: Cx, class: Class, #[named] iterable: Value, #[named] r: Option<Value>) -> Result<Permutations> {
    let pool = pool_of(cx, iterable)?;
    let width = match given(r) {
        None => pool.len(),
        Some(r) if as_big(r).is_some() => width_of(to_index(cx, r)?)?,
        Some(_) => return Err(Type::TypeError.error("Expected int as r")),
    };
    let odometer = Odometer::start(pool, width, width > pool.len(), pool.len() + width)?.counting_up(pool.len());
    Ok(Permutations::new_as(record_for::<Permutations>(class)?, odometer))
}

/// The indices are an order of the whole pool, and then how many items each place has been swapped with.
#[residual(writes(Odometer.progress, Odometer.indices))]
fn step_permutations(odometer: Odometer) -> Result<Value> {
    let pool = odometer.pool();
    let turn = |indices: &[Cell<usize>]| {
        let (order, swaps) = indices.split_at(pool.len());
        swaps.iter().enumerate().rev().any(|(place, count)| {
            count.set(count.get() + 1);
            if let Some(other) = order.get(place + count.get()) {
                order[place].swap(other);
                return true;
            }
            count.set(0);
            order[place..].windows(2).for_each(|pair| pair[0].swap(&pair[1]));
            false
        })
    };
    odometer.step(turn, |_, index| pool.get(index))
}
