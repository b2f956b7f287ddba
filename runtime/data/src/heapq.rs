//! `_heapq`. Invariant: items are only ever swapped, and the length is checked after each comparison, so an exception or
//! a `__lt__` that changes the list loses nothing.

use sidewinder_builtins::is_less;
use sidewinder_core::prelude::*;

#[builtin(name = "_heapq")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, least_first::FUNCTIONS);
    module.define(cx, greatest_first::FUNCTIONS);
}

#[derive(Clone, Copy, Root)]
struct Heap {
    list: List,
    /// What it was when the operation began.
    length: usize,
    is_max: bool,
}

#[collects]
impl Heap {
    fn of(list: List, is_max: bool) -> Heap {
        Heap { list, length: list.length(), is_max }
    }

    #[inline(always)]
    fn outranks(self, cx: Cx, a: Value, b: Value) -> Result<bool> {
        let (left, right) = if self.is_max { (b, a) } else { (a, b) };
        is_less(cx, left, right)
    }

    /// Whether the item at `a` belongs above the one at `b`.
    #[inline(always)]
    fn precedes(self, cx: Cx, a: usize, b: usize) -> Result<bool> {
        let answer = self.outranks(cx, self.list.get(a), self.list.get(b))?;
        if self.list.length() != self.length {
            return Err(Type::RuntimeError.error("list changed size during iteration"));
        }
        Ok(answer)
    }

    #[inline(always)]
    fn swap(self, a: usize, b: usize) {
        let item = self.list.get(a);
        self.list.set(a, self.list.get(b));
        self.list.set(b, item);
    }

    fn raise(self, cx: Cx, mut position: usize, top: usize) -> Result<()> {
        while position > top && self.precedes(cx, position, (position - 1) / 2)? {
            self.swap(position, (position - 1) / 2);
            position = (position - 1) / 2;
        }
        Ok(())
    }

    /// Going all the way down and then back takes fewer comparisons, since most items belong near the bottom.
    fn lower(self, cx: Cx, top: usize) -> Result<()> {
        let mut position = top;
        while position < self.length / 2 {
            let left = position * 2 + 1;
            let child = left + usize::from(left + 1 < self.length && !self.precedes(cx, left, left + 1)?);
            self.swap(position, child);
            position = child;
        }
        self.raise(cx, position, top)
    }

    fn replace_top(self, cx: Cx, item: Value) -> Result<Value> {
        if self.length == 0 {
            return Err(out_of_range());
        }
        let top = self.list.get(0);
        self.list.set(0, item);
        self.lower(cx, 0).and(Ok(top))
    }
}

fn out_of_range() -> Exception {
    Type::IndexError.error("index out of range")
}

macro_rules! functions {
    ($module:ident, $is_max:literal: $push:ident $pop:ident $replace:ident $push_and_pop:ident $heapify:ident) => {
        mod $module {
            use super::*;

            pub const FUNCTIONS: &[Definition] = definitions![$push, $pop, $replace, $push_and_pop, $heapify];

            #[builtin]
            fn $push(cx: Cx, heap: List, item: Value) -> Result<()> {
                heap.push(item)?;
                Heap::of(heap, $is_max).raise(cx, heap.length() - 1, 0)
            }

            #[builtin]
            fn $pop(cx: Cx, heap: List) -> Result<Value> {
                let end = heap.length().checked_sub(1).ok_or_else(out_of_range)?;
                let last = heap.get(end);
                heap.set(end, Value::NULL);
                heap.set_length(end);
                if end == 0 { Ok(last) } else { Heap::of(heap, $is_max).replace_top(cx, last) }
            }

            #[builtin]
            fn $replace(cx: Cx, heap: List, item: Value) -> Result<Value> {
                Heap::of(heap, $is_max).replace_top(cx, item)
            }

            #[builtin]
            fn $push_and_pop(cx: Cx, heap: List, item: Value) -> Result<Value> {
                let takes_top = heap.length() > 0 && Heap::of(heap, $is_max).outranks(cx, heap.get(0), item)?;
                if takes_top { $replace(cx, heap, item) } else { Ok(item) }
            }

            #[builtin]
            fn $heapify(cx: Cx, heap: List) -> Result<()> {
                let whole = Heap::of(heap, $is_max);
                for top in (0..whole.length / 2).rev() {
                    whole.lower(cx, top)?;
                }
                Ok(())
            }
        }
    };
}

functions!(least_first, false: heappush heappop heapreplace heappushpop heapify);
functions!(greatest_first, true: heappush_max heappop_max heapreplace_max heappushpop_max heapify_max);
