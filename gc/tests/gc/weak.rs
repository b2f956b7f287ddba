//! A weak reference that is read in the middle of a collection gives a target that then lives, or none.

use crate::support::{Drops, TINY_NURSERY, finish_cycle, heap};
use sidewinder_gc::{Weak, collects, entry};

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
