//! What a record says of its type, and what it inherits.

use crate::support::{TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{
    Array, Description, Entry, Native, Object, Record, Value, collects, entry, globals, object, set_globals, statistics,
};
use std::cmp::Ordering;

#[object]
struct Shape {
    sides: i64,
    label: Value,
}

#[object]
struct Polygon {
    corners: [Value],
}

fn under_stress(entry: Entry<(), ()>) {
    heap(TINY_NURSERY, true).enter(entry, ());
}

fn described(fill: impl FnOnce(&mut Description)) -> Description {
    let mut description = Description::default();
    fill(&mut description);
    description
}

fn number(n: i32) -> Value {
    boxed(Value::from_i32(n))
}

fn read(value: Value) -> Option<i64> {
    value.object().and_then(|_| unboxed(value).int())
}

#[test]
fn a_name_is_not_inherited() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (declared, _) = Record::declare::<Shape>(cx, "Declared".into(), Vec::new(), None, 0).unwrap();
        let named = Record::extending::<Shape>(declared, 0).unwrap();
        named.describe(cx, described(|own| own.name = Some("Named".into())));
        let heir = Record::extending::<Polygon>(named, 0).unwrap();
        assert_eq!(Polygon::new_as(heir, 0).object().to_string(), "<Polygon>");
        assert_eq!([declared, named, heir].map(Record::name), ["Declared", "Named", "Polygon"]);
        assert_eq!([declared, named, heir].map(Record::base), [None, Some(declared), Some(named)]);
    }
    under_stress(entry!(check));
}

#[test]
fn the_base_comes_first_in_the_vtable_and_the_image() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let base = Record::new::<Shape>(2).unwrap();
        base.describe(
            cx,
            described(|own| (own.vtable, own.image) = (vec![number(1), number(2)], vec![number(3), number(4)])),
        );
        let (derived, plain) =
            (Record::extending::<Polygon>(base, 4).unwrap(), Record::extending::<Shape>(base, 1).unwrap());
        let overrides = || vec![Value::NULL, number(5), number(6)];
        let description = described(|own| (own.vtable, own.image) = (overrides(), overrides()));
        derived.describe(cx, description);
        // The last is born old.
        let instances = [0, 3, 10_000].map(|length| Polygon::new_as(derived, length).object());
        let short = Shape::new_as(plain, 0, Value::NULL);
        cx.collect();
        let methods = |record: Record| [0, 1, 2, 3].map(|index| read(record.method(index)));
        assert_eq!(methods(derived), [Some(1), Some(5), Some(6), None]);
        assert_eq!([methods(base), methods(plain)], [[Some(1), Some(2), None, None]; 2]);
        for instance in instances {
            assert_eq!([0, 1, 2, 3].map(|index| read(instance.slot(index))), [Some(3), Some(5), Some(6), None]);
        }
        assert_eq!(read(short.slot(0)), Some(3));
    }
    under_stress(entry!(check));
}

#[test]
fn interfaces_are_inherited_and_implied() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let [sized, iterable, unrelated, base] = [(); 4].map(|()| Record::new::<Shape>(0).unwrap());
        let sequence = Record::extending::<Shape>(iterable, 0).unwrap();
        sequence.describe(cx, described(|own| own.interfaces = vec![sized]));
        base.describe(cx, described(|own| own.interfaces = vec![sequence, sequence]));
        let derived = Record::extending::<Shape>(base, 0).unwrap();
        derived.describe(cx, Description::default());
        assert!([derived, base, sequence, iterable, sized].into_iter().all(|other| derived.implements(other)));
        assert!(!derived.implements(unrelated) && !sized.implements(sequence) && !derived.extends(sequence));
        assert_eq!(derived.interfaces(), [sized, sequence]);
    }
    under_stress(entry!(check));
}

#[test]
fn the_pointer_map_has_fields_items_and_slots() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (marker, record) = (number(1), Record::new::<Shape>(1).unwrap());
        let shape = Shape::new_as(record, 3, marker).object();
        shape.set_slot(0, marker);
        // SAFETY: the offsets are inside the object, whose header is 4 bytes before its reference.
        let at = |offset: usize| unsafe { *((shape.value().bits() as usize - 4 + offset) as *const Value) };
        assert_eq!(Vec::from_iter(record.pointer_map(0).map(at)), [marker; 2]);
        assert_eq!((shape.size(), record.instance_size(0)), (32, Some(32)));
        let polygon = Polygon::new_as(Record::new::<Polygon>(1).unwrap(), 2);
        assert_eq!(Vec::from_iter(polygon.record().pointer_map(polygon.len())), [16, 24, 32]);
        assert_eq!([2, usize::MAX].map(|length| polygon.record().instance_size(length)), [Some(40), None]);
        assert!(Record::default_of::<Native<()>>().has_destructor() && !record.has_destructor());
    }
    under_stress(entry!(check));
}

#[test]
fn hooks_are_inherited_and_otherwise_go_by_identity() {
    fn sides(object: Object) -> i64 {
        Shape::of(object.value()).unwrap().sides()
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (base, mut description) = (Record::new::<Shape>(0).unwrap(), Description::default());
        description.hooks.hash = Some(|shape| sides(shape) as u64);
        description.hooks.equals = Some(|a, b| sides(a) == sides(b));
        description.hooks.order = Some(|a, b| sides(a).partial_cmp(&sides(b)));
        description.hooks.display = Some(|_, f| f.write_str("a shape"));
        base.describe(cx, description);
        let derived = Record::extending::<Shape>(base, 0).unwrap();
        derived.describe(cx, described(|own| own.hooks.display = Some(|shape, f| write!(f, "{} sides", sides(shape)))));
        let [a, b, c] =
            [(derived, 3), (base, 3), (base, 4)].map(|(record, n)| Shape::new_as(record, n, Value::NULL).object());
        assert_eq!((a.hash(), a.equals(b), a.equals(c), a.order(c)), (3, true, false, Some(Ordering::Less)));
        assert_eq!([a, b].map(|shape| shape.to_string()), ["3 sides", "a shape"]);
        let [plain, twin] = [3, 3].map(|n| Shape::new(n, Value::NULL).object());
        let hash = plain.hash();
        cx.collect();
        assert_eq!((plain.hash(), plain.equals(plain), plain.equals(twin)), (hash, true, false));
        assert_eq!((plain.order(plain), plain.order(twin)), (Some(Ordering::Equal), None));
    }
    under_stress(entry!(check));
}

#[test]
fn each_instance_gets_the_finalizer_of_its_record() {
    #[collects]
    fn add_up(cx: Cx, shape: Value) -> Result<(), Value> {
        set_globals(Value::from_small_i64(globals().int().unwrap() + Shape::of(shape).unwrap().sides()));
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        set_globals(Value::from_i32(0));
        let (base, finalizer) = (Record::new::<Shape>(0).unwrap(), entry!(add_up));
        base.describe(cx, described(|own| own.hooks.finalizer = Some(finalizer)));
        Shape::new_as(base, 1, Value::NULL);
        Shape::new_as(Record::extending::<Shape>(base, 0).unwrap(), 10, Value::NULL);
        Shape::new(100, Value::NULL);
        let kept = Shape::new_as(base, 1000, Value::NULL);
        cx.collect();
        cx.poll().unwrap();
        assert_eq!((globals().int(), kept.sides()), (Some(11), 1000));
    }
    under_stress(entry!(check));
}

#[test]
fn a_declared_type_can_refer_to_itself_and_is_freed_all_the_same() {
    /// A `List<T>` implements `Comparable<List<T>>`.
    #[collects]
    fn list_of(cx: Cx, element: Record) -> Record {
        let (list, is_new) = Record::declare::<Polygon>(cx, "List".into(), vec![element], None, 0).unwrap();
        if is_new {
            let itself = list_of(cx, element);
            let (comparable, _) = Record::declare::<Shape>(cx, "Comparable".into(), vec![itself], None, 0).unwrap();
            list.describe(cx, described(|own| own.interfaces = vec![comparable]));
        }
        list
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        let list = list_of(cx, Record::default_of::<Array>());
        let nested = list_of(cx, list);
        cx.collect();
        let again = list_of(cx, Record::default_of::<Array>());
        assert!(again == list && nested != list && nested.arguments() == [list]);
        assert_eq!((nested.interfaces()[0].arguments(), statistics().records), (vec![nested], 4));
        cx.collect();
        assert_eq!(statistics().records, 0);
    }
    under_stress(entry!(check));
}

#[test]
#[should_panic(expected = "described once, before it is used")]
fn a_record_that_has_been_asked_cannot_be_described() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let record = Record::new::<Shape>(0).unwrap();
        record.method(0);
        record.describe(cx, Description::default());
    }
    under_stress(entry!(check));
}

#[test]
#[should_panic(expected = "incompatible records")]
fn an_object_cannot_take_a_record_of_another_size() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let [small, large] = [1, 2].map(|slots| Record::new::<Shape>(slots).unwrap());
        Shape::new_as(small, 0, Value::NULL).object().set_record(large);
    }
    under_stress(entry!(check));
}
