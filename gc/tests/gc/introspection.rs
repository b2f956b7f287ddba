//! What the heap says about itself.

use crate::support::{TINY_NURSERY, boxed, heap};
use serde_json::{Value as Json, json};
use sidewinder_gc::{
    Array, DUMP_VERSION, Description, Object, Persistent, Record, RootKind, Traced, Value, Weak, collects, entry,
    globals, object, pauses, raw, set_globals, statistics, unmoving,
};
use std::collections::HashMap;
use std::io::{self, pipe, read_to_string};

#[object]
struct Leaf {
    number: i64,
}

fn values(objects: Vec<Object>) -> Vec<Value> {
    objects.into_iter().map(Object::value).collect()
}

#[test]
fn a_census_counts_what_is_alive_by_name() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let kept = Array::new(10_000);
        (0..30).for_each(|index| kept.set(index % 3, Leaf::new(0).value()));
        kept.set(3, Leaf::new_as(Record::new::<Leaf>(2).unwrap(), 0).value());
        let census = cx.census(Record::name);
        let rows = Vec::from_iter(census.iter().map(|ty| (&*ty.name, ty.count, ty.bytes)));
        assert_eq!(rows, [("Array", 1, kept.object().size()), ("Leaf", 4, 3 * 16 + 32)]);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn each_root_is_listed_under_its_kind() {
    #[collects]
    fn ignore(cx: Cx, _: Value) -> Result<(), Value> {
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        set_globals(Leaf::new(1).value());
        let (local, _kept) = (Leaf::new(2), Persistent::new(Leaf::new(3)));
        drop(Persistent::new(Leaf::new(-1)));
        Leaf::new(4).object().add_finalizer(entry!(ignore));
        Record::default_of::<Leaf>().set_data(unmoving(|| Leaf::new(5)).value());
        cx.collect();
        let kinds =
            [RootKind::Globals, RootKind::Stacks, RootKind::Persistent, RootKind::Finalizers, RootKind::Records];
        for (kind, number) in kinds.into_iter().zip(1..) {
            let roots = cx.roots(kind);
            assert_eq!(Vec::from_iter(roots.iter().map(|root| Leaf::of(root.value()).unwrap().number())), [number]);
        }
        assert_eq!(local.number(), 2);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn referents_are_what_an_object_keeps_alive() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let ([a, b], array) =
            ([1, 2].map(|n| Leaf::new(n).value()), Array::new_as(Record::new::<Array>(1).unwrap(), 3));
        array.items().copy_from_slice(&[a, Value::from_i32(1), a]);
        array.object().set_slot(0, b);
        assert_eq!(values(array.object().referents()), [a, a, b]);
        assert_eq!(values(Value::from(Traced::new(vec![b, a])).object().unwrap().referents()), [b, a]);
        assert_eq!(values(Weak::to(array.object()).object().referents()), []);
        assert_eq!(values(Weak::ephemeron(array.object(), b).object().referents()), [b]);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn a_draft_is_shown_only_once_it_is_finished() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let draft = Array::draft(3).unwrap();
        let before = cx.roots(RootKind::Stacks).len();
        let array = draft.finish(1);
        let after = cx.roots(RootKind::Stacks);
        assert_eq!((before, values(after)), (0, vec![array.value()]));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn pauses_and_collections_are_counted() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let size = Array::new(100).object().size();
        for _ in 0..4 {
            raw::promote_all(cx);
        }
        assert_eq!((statistics().minor_collections, statistics().allocated_bytes), (4, size as u64));
        cx.collect();
        let all = pauses(true);
        assert_eq!((all.count(), pauses(false).count(), statistics().major_collections), (5, 0, 1));
        assert!(all.quantile(0.0) <= all.quantile(1.0) && all.longest() <= all.total() && !all.longest().is_zero());
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn a_dump_is_json_lines_whatever_the_names() {
    const NAME: &str = "a \"b\" \\ \n\r\t\0\u{7f} é \u{2028} 🐍";
    #[collects]
    fn dump(cx: Cx, out: io::PipeWriter) {
        let (record, mut description) = (Record::new::<Leaf>(1).unwrap(), Description::default());
        description.name = Some(NAME.into());
        record.describe(cx, description);
        set_globals(boxed(Leaf::new_as(record, 0).value()));
        let _kept = Persistent::new(Weak::to(globals().object().unwrap()));
        Leaf::new(0);
        cx.dump_heap(out, Record::name).unwrap();
    }
    let (reader, writer) = pipe().unwrap();
    heap(TINY_NURSERY, false).enter(entry!(dump), writer);
    let lines: Vec<Json> = read_to_string(reader).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines[0], json!({"format": "sidewinder-heap", "version": DUMP_VERSION}));
    let nodes: HashMap<_, _> = lines.iter().filter_map(|line| Some((line["id"].as_u64()?, line))).collect();
    let types_from = |root: &str| {
        let first = |line: &Json| line["refs"][0].as_u64().map(|id| nodes[&id]);
        let path =
            std::iter::successors(first(lines.iter().find(|line| line["root"] == root).unwrap()), |line| first(line));
        Vec::from_iter(path.map(|node| json!([node["type"], node["bytes"]])))
    };
    assert_eq!(types_from("globals"), [json!(["Array", 24]), json!([NAME, 24]), json!([format!("record {NAME}"), 0])]);
    assert_eq!(types_from("persistent"), [json!(["Weak", 40])]);
    assert_eq!(nodes.len(), 4);
}

#[test]
fn a_dump_reports_a_failure_to_write() {
    #[collects]
    fn dump(cx: Cx, (): ()) -> io::Result<()> {
        cx.dump_heap(io::Cursor::new([0; 10]), Record::name)
    }
    assert_eq!(heap(TINY_NURSERY, false).enter(entry!(dump), ()).unwrap_err().kind(), io::ErrorKind::WriteZero);
}
