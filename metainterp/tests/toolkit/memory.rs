//! Arrays of structs, strings, raw memory and C functions.

use crate::probe::{mix, probes};
use sidewinder_gc::{Record, Value};
use sidewinder_metainterp::{
    CArguments, CSignature, CType, Data, Inline, call_c, function, object, raw_load, raw_store, residual, traced,
};

#[derive(Clone, Copy, Data, Inline)]
struct Entry {
    tag: i8,
    key: Value,
    weight: f32,
    link: Option<Table>,
    count: u16,
}

#[object]
struct Table {
    spare: Entry,
    entries: [Entry],
}

#[object]
struct Bytes {
    #[immutable]
    mark: i16,
    #[immutable]
    units: [u8],
}

#[object]
struct Wide {
    #[immutable]
    units: [u32],
}

#[object]
struct Buffer {
    words: [i32],
}

/// Whatever goes through it is allocated.
#[residual]
fn escaping<T: Data + sidewinder_gc::Root>(cx: Cx, value: T) -> T {
    cx.collect_if_due();
    value
}

#[traced]
fn entry(n: i64) -> Entry {
    let key = Value::from_f64(n as f64 * 1e200);
    Entry { tag: n as i8, key, weight: n as f32, link: None, count: n as u16 }
}

#[traced]
fn checksum(entry: Entry) -> i64 {
    let linked = if let Some(table) = entry.link { table.len() as i64 } else { -1 };
    let numbers = mix(mix(entry.tag as i64, entry.count as i64), entry.weight.to_bits() as i64);
    mix(mix(numbers, linked), entry.key.float().unwrap_or(1.0).to_bits() as i64)
}

#[traced]
fn fill_and_sum(cx: Cx, a: i64, b: i64, escapes: bool) -> i64 {
    let mut table = Table::new(entry(b), 4);
    table.set(0, entry(a));
    if escapes {
        table = escaping(cx, table);
    }
    let first = table.get(0);
    table.set(1, Entry { tag: first.tag, key: entry(b).key, weight: first.weight, link: Some(table), count: 9 });
    if escapes {
        table.set((a & 3) as usize, table.spare());
        table.copy_from(1, table, 0, (b & 3) as usize);
        table = escaping(cx, table);
    }
    table.set_spare(table.get(1));
    let mut sum = checksum(table.spare());
    #[unroll]
    for index in 0..4 {
        sum = mix(sum, checksum(table.get(index)));
    }
    sum
}

#[traced]
fn structs(cx: Cx, a: i64, b: i64) -> i64 {
    mix(fill_and_sum(cx, a, b, false), fill_and_sum(cx, a, b, true))
}

#[residual(writes())]
fn spell(n: i64) -> (Bytes, Wide) {
    let text = n.to_string();
    (
        Bytes::new(n as i16, text.as_bytes()),
        Wide::new(&text.bytes().map(|unit| u32::from(unit) << 20).collect::<Vec<_>>()),
    )
}

#[residual(pure)]
fn digest(bytes: Bytes, wide: Wide) -> i64 {
    bytes
        .units()
        .iter()
        .map(|&unit| unit.into())
        .chain(wide.units().iter().map(|&unit| unit.into()))
        .fold(bytes.mark().into(), mix)
}

#[traced]
fn strings(a: i64, b: i64) -> i64 {
    let ((first, wide_first), (second, wide_second)) = (spell(a), spell(b));
    let (joined, wide) = (Bytes::new_joined(7, first, second), Wide::new_joined(wide_first, wide_second));
    let (tail, wide_tail) =
        (Bytes::new_sliced(-1, joined, 1, joined.len() - 1), Wide::new_sliced(wide, first.len(), 1));
    let ends =
        Bytes::new_joined(0, Bytes::new_sliced(0, joined, 0, 1), Bytes::new_sliced(0, second, second.len() - 1, 1));
    mix(mix(digest(joined, wide), digest(tail, wide_tail)), ends.get(0) as i64 * 256 + ends.get(1) as i64)
}

/// An exit rebuilds an array that has grown by copying, and is still virtual.
#[traced]
fn growing(a: i64, b: i64) -> i64 {
    let mut buffer = Buffer::new(0);
    #[unroll]
    for length in 0..5 {
        let grown = Buffer::new(length + 1);
        grown.copy_from(0, buffer, 0, length);
        grown.set(length, (if a < b { a } else { b } >> length) as i32);
        buffer = grown;
    }
    buffer.copy_from(1, buffer, 0, 3);
    mix(mix(buffer.get(1) as i64, buffer.get(3) as i64), buffer.get((a & 3) as usize) as i64)
}

#[derive(Clone, Copy, Data, Inline)]
#[repr(C)]
struct Point {
    x: i16,
    y: f32,
}

#[residual(pure)]
fn scratch() -> usize {
    thread_local!(static SCRATCH: std::cell::Cell<[u8; 64]> = const { std::cell::Cell::new([0; 64]) });
    SCRATCH.with(|scratch| scratch.as_ptr() as usize)
}

#[traced]
fn raw_memory(a: i64, b: i64) -> i64 {
    let start = scratch() + (b & 7) as usize;
    // SAFETY: all of it lies in the scratch buffer.
    unsafe {
        raw_store(start, a);
        raw_store(start + 8, b as f64);
        raw_store(start + 3, b as u8);
        raw_store(start + 16, Point { x: a as i16, y: b as f32 });
        let (point, whole) = (raw_load::<Point>(start + 16), raw_load::<i64>(start));
        let narrow = mix(raw_load::<i8>(start + 3) as i64, raw_load::<u32>(start + 6) as i64);
        mix(mix(mix(narrow, whole), point.x as i64), mix(point.y as i64, raw_load::<f64>(start + 8) as i64))
    }
}

/// The last two ints go on the stack.
#[allow(clippy::too_many_arguments)]
extern "C" fn weigh(a: i8, x: f32, b: u16, c: i32, y: f64, d: i64, e: u8, f: u32, g: i16, h: i64) -> i16 {
    [a.into(), x as i64, b.into(), c.into(), y as i64, d, e.into(), f.into(), g.into(), h].into_iter().fold(0, mix)
        as i16
}

unsafe extern "C" {
    fn ldexpf(x: f32, exponent: i32) -> f32;
}

#[residual(pure)]
fn c_functions() -> ((CSignature, usize), (CSignature, usize)) {
    use CType::*;
    let describe = |arguments: &[CType], result| CSignature::describe(arguments, Some(result)).unwrap();
    let weighing = describe(&[I8, F32, U16, I32, F64, I64, U8, U32, I16, I64], I16);
    ((weighing, weigh as *const () as usize), (describe(&[F32, I32], F32), ldexpf as *const () as usize))
}

#[traced]
fn calling_c(a: i64, b: i64) -> i64 {
    let (((weighing, weigh), (scaling, scale)), many, two) = (c_functions(), CArguments::new(10), CArguments::new(2));
    #[unroll]
    for index in 0..10 {
        let n = a.wrapping_mul(index as i64).wrapping_add(b);
        many.set(index, if index == 1 || index == 4 { (n as f64).to_bits() } else { n as u64 });
    }
    two.set(0, (a as f64).to_bits());
    two.set(1, b as u64);
    // SAFETY: the signatures are the functions'.
    unsafe { mix(call_c(weighing, weigh, many) as i64, call_c(scaling, scale, two) as i64) }
}

/// A chain of records, and one beside it.
#[residual(pure)]
fn family() -> (Record, Record, Record, Record) {
    let root = Record::new::<Buffer>(0).unwrap();
    let child = Record::extending::<Wide>(root, 1).unwrap();
    (root, child, Record::extending::<Buffer>(child, 0).unwrap(), child.sibling(2).unwrap())
}

#[residual(writes())]
fn relative(family: (Record, Record, Record, Record), n: i64) -> Record {
    [family.0, family.1, family.2, family.3, Record::default_of::<Buffer>()][n.rem_euclid(5) as usize]
}

#[traced]
fn subclass_tests(a: i64, b: i64) -> i64 {
    let family = family();
    let (record, base) = (relative(family, a), relative(family, b));
    record.extends(base) as i64 + 2 * record.extends(family.1) as i64 + 4 * family.2.extends(base) as i64
}

probes! {
    arrays_of_structs: function!(structs(a, b));
    strings_are_joined_and_sliced: function!(strings(a, b) without cx);
    a_growing_array: function!(growing(a, b) without cx);
    raw_loads_and_stores: function!(raw_memory(a, b) without cx);
    c_functions_are_called: function!(calling_c(a, b) without cx);
    records_extend_one_another: function!(subclass_tests(a, b) without cx);
}

#[sidewinder_gc::collects]
fn call_with_no_result(cx: Cx, _nothing: ()) -> (u64, i32, String) {
    extern "C" fn set(place: &mut i32, n: i32) {
        *place = n;
    }
    let (signature, arguments, mut place) =
        (CSignature::describe(&[CType::U64, CType::I32], None), CArguments::new(2), 0);
    arguments.set(0, &raw mut place as u64);
    arguments.set(1, 7);
    // SAFETY: the signature is the function's.
    let result = unsafe { call_c(signature.unwrap(), set as *const () as usize, arguments) };
    (result, place, CSignature::describe(&[CType::U8; 33], None).err().unwrap().to_string())
}

#[test]
fn a_c_function_may_have_no_result_but_not_too_many_arguments() {
    let heap = sidewinder_gc::Heap::new(Default::default()).unwrap();
    let refusal = "cannot call a C function: its descr has too many words".to_owned();
    assert_eq!(heap.enter(sidewinder_gc::entry!(call_with_no_result), ()), (0, 7, refusal));
}
