//! The backend on its own: a loop written as text, and a bridge for its exit, run on each CPU.

use sidewinder_backend::{
    Cpu, Descrs, EntryId, ExitId, Finished, Gap, Outcome, ReferenceCpu, Trace, X64Cpu, X64Options,
};
use sidewinder_gc::{Config, Heap, Value, collects, entry};
use std::error::Error;

/// Adds up the numbers below its argument, and leaves through its guard with the sum.
const LOOP: &str = "
    v0 = input
    i1 = untag_int v0
    i2 = int_sub i1, i1
    label [i1, i2]
    i3 = int_lt 0, i1
    guard_true i3 [i2]
    i4 = int_sub i1, 1
    i5 = int_add i2, i4
    jump [i4, i5]";

/// Takes the guard's list, and returns the sum.
const BRIDGE: &str = "
    i0 = input
    v1 = tag_int i0
    finish 1, v1";

fn complete(gap: Gap) -> Finished {
    unreachable!("{gap:?} was reached in a call of a trace, and these make none")
}

#[collects]
fn run(cx: Cx, call: (Box<dyn Cpu>, EntryId, i32)) -> Outcome {
    let (cpu, entry, limit) = call;
    // SAFETY: a heap has been entered, the entry takes one value, and the traces touch no memory.
    unsafe { cpu.run(entry, &[Value::from_i32(limit).bits()]) }
}

/// Gives the sum, and the loop's machine code if the CPU has any.
fn sum_below(limit: i32, cpu: Box<dyn Cpu>) -> Result<(i64, Option<String>), Box<dyn Error>> {
    let descrs = Descrs::default();
    let entry = cpu.new_entry(1).ok_or("there is no room for an entry")?;
    let code = cpu.compile(&Trace::parse(LOOP, &descrs)?, &descrs, Gap::Entry(entry))?;
    cpu.compile(&Trace::parse(BRIDGE, &descrs)?, &descrs, Gap::Exit(ExitId { code, guard: 0 }))?;
    let assembly = cpu.disassemble(code);
    match Heap::new(Config::default())?.enter(entry!(run), (cpu, entry, limit)) {
        // SAFETY: the bridge returns an int, which is no reference.
        Outcome::Finished(end) => Ok((unsafe { Value::from_bits(end.value) }.int().ok_or("not an int")?, assembly)),
        Outcome::Left(gap) => Err(format!("the trace left at {gap:?}").into()),
    }
}

fn cpus() -> std::io::Result<[Box<dyn Cpu>; 2]> {
    Ok([Box::new(ReferenceCpu::new(complete)), Box::new(X64Cpu::new(complete, &X64Options::default())?)])
}

fn main() -> Result<(), Box<dyn Error>> {
    for cpu in cpus()? {
        let (sum, assembly) = sum_below(1000, cpu)?;
        println!("{sum}, from\n{}", assembly.as_deref().unwrap_or("the reference CPU"));
    }
    Ok(())
}

#[test]
fn both_cpus_give_the_sum() {
    let results = cpus().unwrap().map(|cpu| sum_below(1000, cpu).unwrap());
    assert_eq!(results.map(|(sum, assembly)| (sum, assembly.is_some())), [(499_500, false), (499_500, true)]);
}
