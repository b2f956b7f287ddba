//! Arrays of structs that hold values.

use crate::{TINY_NURSERY, heap};
use sidewinder_gc::{Array, Record, Stored, Value, Zeroable, collects, entry, object};

#[derive(Clone, Copy)]
#[repr(C)]
struct Row {
    /// The bits of a reference as they were, which the collector must leave alone.
    decoy: u64,
    key: Value,
    content: Value,
}

// SAFETY: the second and third words are its only values.
unsafe impl Stored for Row {
    const VALUE_WORDS: u64 = 0b110;
}

// SAFETY: zero is a number, and null.
unsafe impl Zeroable for Row {}

#[object]
struct Table {
    name: Value,
    rows: [Row],
}

fn wrap(number: usize) -> Value {
    let array = Array::new(1);
    array.set(0, Value::from_small_i64(number as i64));
    array.value()
}

fn unwrap(value: Value) -> usize {
    Array::of(value).unwrap().get(0).int().unwrap() as usize
}

/// Gives every row young objects, and returns the decoys.
fn refill(table: Table, round: usize) -> Vec<u64> {
    let is_copied = round % 2 == 1;
    let target = if is_copied { Table::new(Value::NULL, table.len()) } else { table };
    for index in 0..table.len() {
        let key = wrap(index);
        target.set(index, Row { decoy: key.bits(), key, content: wrap(index + round) });
    }
    if is_copied {
        table.rows().copy_from(target.rows());
    }
    table.rows().iter().map(|row| row.decoy).collect()
}

#[test]
fn the_values_in_an_array_of_structs_survive_collections() {
    #[collects]
    fn check(cx: Cx, length: usize) {
        let table = Table::new_as(Record::new::<Table>(1).unwrap(), wrap(7), length);
        table.object().set_slot(0, wrap(8));
        // From the second round on the table is old, so only the barrier can tell of its rows.
        for round in 0..4 {
            let decoys = refill(table, round);
            cx.collect();
            // This overwrites what a stale reference would find.
            Array::new(TINY_NURSERY / 8 - 2);
            for (index, decoy) in decoys.into_iter().enumerate() {
                let row = table.get(index);
                assert_eq!((row.decoy, unwrap(row.key), unwrap(row.content)), (decoy, index, index + round));
            }
            assert_eq!((unwrap(table.name()), unwrap(table.object().slot(0))), (7, 8));
            cx.collect();
        }
    }
    // The longest is born old.
    for length in [0, 1, 5, 3000] {
        for stress in [false, true] {
            heap(TINY_NURSERY, stress).enter(entry!(check), length);
        }
    }
}
