//! `_bisect`.

use sidewinder_builtins::{call_named, is_less};
use sidewinder_core::prelude::*;

#[builtin(name = "_bisect")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![bisect_left, bisect_right, insort_left, insort_right]);
}

#[derive(Clone, Copy, Root)]
struct Search {
    sequence: Value,
    low: Option<i64>,
    high: Option<Value>,
    key: Option<Value>,
    /// Whether it goes past equal items.
    is_right: bool,
}

#[collects]
impl Search {
    #[inline(always)]
    fn key_of(self, cx: Cx, item: Value) -> Result<Value> {
        if let Some(key) = self.key.filter(|&key| key != NONE) { call_1(cx, key, item) } else { Ok(item) }
    }

    fn position_for(self, cx: Cx, sought: Value) -> Result<i64> {
        let mut low = self.low.unwrap_or(0);
        let mut high = if let Some(high) = self.high.filter(|&high| high != NONE) { to_index(cx, high)? } else { -1 };
        if low < 0 {
            return Err(Type::ValueError.error("lo must be non-negative"));
        } else if high == -1 {
            high = length(cx, self.sequence)?;
        }
        while low < high {
            let middle = low.midpoint(high);
            let item = self.key_of(cx, get_item(cx, self.sequence, from_i64(middle))?)?;
            if if self.is_right { !is_less(cx, sought, item)? } else { is_less(cx, item, sought)? } {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    fn insert(self, cx: Cx, item: Value) -> Result<()> {
        let position = self.position_for(cx, self.key_of(cx, item)?)?;
        let Some(list) = List::exactly(self.sequence) else {
            return call_named(cx, self.sequence, "insert", vec![from_i64(position), item]).map(drop);
        };
        let position = list.length().min(position as usize);
        list.splice(position, 0, 1).map(|()| list.set(position, item))
    }
}

macro_rules! functions {
    ($($name:ident, $is_right:literal, $method:ident -> $Result:ty;)*) => {$(
        #[builtin]
        fn $name(
            cx: Cx,
            #[named] a: Value,
            #[named] x: Value,
            #[named] lo: Option<i64>,
            #[named] hi: Option<Value>,
            #[keyword] key: Option<Value>,
        ) -> Result<$Result> {
            Search { sequence: a, low: lo, high: hi, key, is_right: $is_right }.$method(cx, x)
        }
    )*};
}

functions! {
    bisect_left, false, position_for -> i64;
    bisect_right, true, position_for -> i64;
    insort_left, false, insert -> ();
    insort_right, true, insert -> ();
}
