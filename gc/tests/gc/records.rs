//! Which records extend which.

use crate::{TINY_NURSERY, heap};
use sidewinder_gc::{Array, Record, collects, entry, object};

#[object]
struct Instance {
    number: i64,
}

#[test]
fn a_record_extends_itself_and_its_ancestors_and_nothing_else() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut records = vec![Record::default_of::<Instance>(), Record::default_of::<Array>()];
        let mut bases: Vec<Option<usize>> = vec![None, None];
        for _ in 0..200 {
            // Recent ones are favoured, so that chains get long.
            let other = records.len() - 1 - rng.usize(..records.len()) / rng.usize(1..40);
            let (record, base) = match rng.u8(..12) {
                0 => (Record::new::<Instance>(0), None),
                1..4 => (records[other].sibling(1), bases[other]),
                4..8 => (Record::extending::<Array>(records[other], 0), Some(other)),
                _ => (Record::extending::<Instance>(records[other], 2), Some(other)),
            };
            records.push(record.unwrap());
            bases.push(base);
        }
        cx.collect();
        let lineage = |start| std::iter::successors(Some(start), |&at: &usize| bases[at]).collect::<Vec<_>>();
        assert!((0..records.len()).any(|at| lineage(at).len() > 8));
        for (at, record) in records.iter().enumerate() {
            let extended: Vec<_> = (0..records.len()).rev().filter(|&base| record.extends(records[base])).collect();
            assert_eq!(extended, lineage(at));
        }
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
