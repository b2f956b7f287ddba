//! A weak reference gives a target that then lives, or none, whenever it is read.

use crate::support::{Drops, TINY_NURSERY, boxed, finish_cycle, heap};
use sidewinder_gc::{Array, Object, Value, Weak, collects, entry, raw, statistics};

#[test]
fn a_target_that_has_been_read_is_not_freed() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        for polls in 0.. {
            let drops = Drops::default();
            let original = drops.object().object().unwrap();
            let weak = Weak::to(original);
            cx.collect();
            std::hint::black_box(original);
            for _ in 0..polls {
                cx.collect_if_due();
            }
            if drops.count() == 1 {
                return assert!(polls > 3 && weak.target().is_none(), "after {polls} polls");
            }
            let target = weak.target();
            finish_cycle(cx);
            assert!(weak.target() == target && (target.is_none() || drops.count() == 0), "after {polls} polls");
        }
    }
    // Only stress mode stops between marking and clearing, however little there is to clear.
    heap(TINY_NURSERY, true).enter(entry!(check), ());
}

#[test]
fn a_minor_collection_clears_those_of_young_objects() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let young = || boxed(Value::NULL).object().unwrap();
        let (kept, dependent) = (young(), young());
        let (living, dead) = (Weak::ephemeron(kept, dependent.value()), Weak::ephemeron(young(), young().value()));
        let through_an_ephemeron = Weak::to(dependent);
        raw::promote_all(cx);
        assert!(living.target() == Some(kept) && dead.dependent().is_none());
        assert!(through_an_ephemeron.target().map(Object::value) == living.dependent());
        assert_eq!(statistics().major_collections, 0);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn a_long_chain_of_young_ephemerons_survives() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (mut head, mut links): (Object, Vec<Weak>) = (boxed(Value::NULL).object().unwrap(), Vec::new());
        for _ in 0..50 {
            let key = boxed(Value::NULL).object().unwrap();
            links.push(Weak::ephemeron(key, head.value()));
            head = key;
        }
        raw::promote_all(cx);
        assert!(links[49].target() == Some(head));
        assert!(links.windows(2).all(|pair| pair[1].dependent().unwrap().object() == pair[0].target()));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn a_lasting_one_is_cleared_only_if_no_finalizer_reaches_its_target() {
    #[collects]
    fn ignore(cx: Cx, _: Value) -> Result<(), Value> {
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, is_old: bool) {
        let (reached, lost) = (Array::new(0).object(), Array::new(0).object());
        let holder = boxed(reached.value()).object().unwrap();
        holder.add_finalizer(entry!(ignore));
        let (plain, lasting, cleared) = (Weak::to(reached), Weak::lasting(reached), Weak::lasting(lost));
        if is_old {
            raw::promote_all(cx);
            std::hint::black_box((holder, lost));
        }
        cx.collect();
        assert!(plain.target().is_none() && lasting.target().is_some() && cleared.target().is_none());
    }
    for is_old in [false, true] {
        heap(TINY_NURSERY, false).enter(entry!(check), is_old);
    }
}
