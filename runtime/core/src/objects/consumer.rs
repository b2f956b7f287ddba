//! The loops of `list`, `set`, `sum`, `any`, `min` and their kin. Invariant: a consumer takes only the items that it can
//! without running Python code, and leaves the others to its caller.
//!
//! So nothing can tell who hands it an item. A generator does that itself in place of yielding, and its loop is then
//! compiled as one with the consumer's step inside.

use crate::prelude::*;
use crate::protocols::{compare_words, small_int};
use sidewinder_metainterp::is_virtual;

const MOST_BYTES: usize = 4096;
/// After this many a builtin iterator is asked for its length, so that an absurd list does not fill the heap first.
const MANY_ITEMS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub enum Purpose {
    /// The result is a list.
    Append,
    /// The result is a list of ints below 256. It is kept short, for the caller to empty into something more compact.
    AppendByte,
    /// The result is a set.
    Add,
    Sum,
    Any,
    All,
    /// The result is the best item so far, or null.
    Min,
    Max,
}

#[object]
pub struct Consumer {
    #[immutable]
    purpose: Purpose,
    /// A list, a tuple or a frozen set, or else an iterator.
    #[immutable]
    source: Value,
    position: usize,
    pub result: Value,
    /// What rounding has cost a sum of floats.
    pub lost: f64,
}

#[collects]
impl Consumer {
    pub fn start(cx: Cx, purpose: Purpose, result: Value, iterable: Value) -> Result<Consumer> {
        let is_direct = List::exactly(iterable).is_some()
            || Tuple::exactly(iterable).is_some()
            || Generator::exactly(iterable).is_some()
            || FrozenSet::exactly(iterable).is_some();
        let source = if is_direct { iterable } else { iterate(cx, iterable)? };
        Ok(Consumer::new(purpose, source, 0, result, 0.0))
    }

    /// Takes items up to one that it cannot, and returns that. `None` at the end.
    pub fn next_refused(self, cx: Cx) -> Result<Option<Value>> {
        if let Some(list) = List::exactly(self.source()) {
            return Ok(self.take_from(list.length(), |position| list.get(position)));
        } else if let Some(tuple) = Tuple::exactly(self.source()) {
            return Ok(self.take_from(tuple.len(), |position| tuple.get(position)));
        } else if let Some(set) = FrozenSet::exactly(self.source()) {
            let refused =
                set.members().places_from(self.position()).find(|&place| !self.take(set.members().key_at(place)));
            refused.into_iter().for_each(|place| self.set_position(place + 1));
            return Ok(refused.map(|place| set.members().key_at(place)));
        }
        let class = class_of(self.source());
        if class.is_builtin()
            && Generator::of(self.source()).is_none()
            && let Some(next) = class.special(Name::Next).and_then(Builtin::of)
            && sidewinder_metainterp::stacks_have_room()
        {
            let args = Frame::push(1);
            args.set(0, self.source());
            let refused = self.take_results(cx, next, args.args(0, 1));
            args.pop();
            return refused;
        }
        loop {
            let item = match Generator::exactly(self.source()) {
                Some(generator) => generator.resume_for(cx, self, NONE, None)?.item(),
                None => next_item(cx, self.source())?,
            };
            if !item.is_some_and(|item| self.take(item)) {
                return Ok(item);
            }
        }
    }

    /// The `__next__` of a builtin class cannot change, so it is looked up once.
    fn take_results(self, cx: Cx, next: Builtin, args: Args) -> Result<Option<Value>> {
        let mut count = 0_usize;
        loop {
            count += 1;
            if count == MANY_ITEMS && self.purpose() == Purpose::Append {
                check_size((length_hint(cx, self.source())?.unwrap_or(0) as usize).saturating_mul(size_of::<Value>()))?;
            }
            cx.collect_if_due();
            match next.call(cx, args, None) {
                Ok(item) if item != EXHAUSTED && self.take(item) => {}
                Err(stop) if stop.is(Type::StopIteration) => return Ok(None),
                outcome => return outcome.map(non_null),
            }
        }
    }

    #[inline(always)]
    fn take_from(self, length: usize, item_at: impl Fn(usize) -> Value) -> Option<Value> {
        let refused = (self.position()..length).find(|&position| !self.take(item_at(position)))?;
        self.set_position(refused + 1);
        Some(item_at(refused))
    }
}

#[traced]
impl Consumer {
    /// One for a generator that the trace has made, so that the trace can go on into it. `None` for any other iterable.
    #[inline(always)]
    pub fn of_new_generator(purpose: Purpose, result: Value, iterable: Value) -> Option<Consumer> {
        if is_virtual(iterable) && Generator::exactly(iterable).is_some() {
            Some(Consumer::new(purpose, iterable, 0, result, 0.0))
        } else {
            None
        }
    }

    /// Runs that generator until it yields an item, which is for the caller. `None` at the end.
    pub fn first_yielded(self, cx: Cx) -> Result<Option<Value>> {
        let Some(generator) = Generator::exactly(self.source()) else { unreachable!("it was made for one") };
        Ok(generator.resume_for(cx, self, NONE, None)?.item())
    }

    /// Says whether it could.
    #[inline(always)]
    pub fn take(self, item: Value) -> bool {
        match self.purpose() {
            Purpose::Append => {
                if let Some(list) = List::of(self.result()) {
                    list.push(item).is_ok()
                } else {
                    false
                }
            }
            Purpose::AppendByte => match (List::of(self.result()), item.int()) {
                (Some(list), Some(n)) if (n as u64) < 256 && list.length() < MOST_BYTES => list.push(item).is_ok(),
                _ => false,
            },
            Purpose::Add => {
                if let Some(set) = Set::of(self.result()) {
                    set.try_add(item)
                } else {
                    false
                }
            }
            Purpose::Sum => self.add(item),
            Purpose::Any => item == FALSE,
            Purpose::All => item == TRUE,
            Purpose::Min => self.keep_if(Comparison::Less, item),
            Purpose::Max => self.keep_if(Comparison::Greater, item),
        }
    }

    #[inline(always)]
    fn add(self, item: Value) -> bool {
        if let Some(total) = self.result().int() {
            let Some(n) = small_int(item) else { return false };
            let Some(sum) = Value::from_i64(total + n) else { return false };
            self.set_result(sum);
            return true;
        }
        let Some(x) = self.result().float() else { return false };
        let y = match small_int(item) {
            Some(n) => n as f64,
            None if let Some(y) = item.float() => y,
            None => return false,
        };
        // Knuth's two-sum finds the error that CPython compensates for, without a branch.
        let rounded = x + y;
        let part_of_y = rounded - x;
        self.set_lost(self.lost() + ((x - (rounded - part_of_y)) + (y - part_of_y)));
        self.set_result(Value::from_f64(rounded));
        true
    }

    #[inline(always)]
    fn keep_if(self, beats: Comparison, item: Value) -> bool {
        let Some(is_better) = compare_words(beats, item, self.result()) else { return false };
        if is_better {
            self.set_result(item);
        }
        true
    }
}
