//! Freeing trees and entries, and running out of memory for code.

use crate::describe::Token;
use crate::machine::{self, Backend};
use crate::world::World;
use crate::written::{FIRST_EXIT, compile, entry, finished, on_each_cpu, on_heap, parse, run, word};
use sidewinder_backend::{CodeId, CompileError, EntryId, ExitId, Gap, X64Cpu, X64Options};
use sidewinder_gc::Value;

const GUARDED: &str = "v0 = input; guard_true 0 [v0]; finish 0, v0";
const IDENTITY: &str = "v0 = input; finish 1, v0";

fn free(root: CodeId) -> bool {
    // SAFETY: these tests free only between runs.
    unsafe { machine::cpu().free(root) }
}

fn first_exit(code: CodeId) -> Gap {
    Gap::Exit(ExitId { code, guard: 0 })
}

#[test]
fn a_tree_goes_with_all_its_bridges() {
    on_each_cpu(|| {
        let root = compile(entry(0), GUARDED);
        let replaced = compile(first_exit(root), GUARDED);
        let bridge = compile(first_exit(root), GUARDED);
        let leaf = compile(first_exit(bridge), IDENTITY);
        assert_eq!(run(3), finished(3));
        assert!(!free(bridge) && !free(leaf));
        assert!(free(root) && !free(root));
        assert_eq!(run(3), [Token::Event("entry", 0), word(3)]);

        let descrs = World::new().descrs;
        for code in [root, replaced, bridge] {
            assert!(machine::cpu().compile(&parse(IDENTITY, &descrs), &descrs, first_exit(code)).is_err());
        }
        // The number comes back without its bridge.
        assert_eq!(compile(entry(0), GUARDED), root);
        assert_eq!(run(3), [Token::Exit(FIRST_EXIT), word(3)]);
    });
}

#[test]
fn freeing_a_replaced_tree_leaves_its_successor() {
    on_each_cpu(|| {
        let replaced = compile(entry(0), GUARDED);
        compile(entry(0), IDENTITY);
        assert!(free(replaced));
        assert_eq!(run(3), finished(3));
    });
}

#[test]
fn a_tree_stays_while_another_jumps_to_one_of_its_labels() {
    on_each_cpu(|| {
        let target = compile(entry(1), GUARDED);
        let bridge = compile(first_exit(target), "v0 = input; label [v0]; guard_true 1 [v0]; finish 1, v0");
        let jump = format!("v0 = input; jump_to_label {} [v0]", bridge.0);
        compile(first_exit(bridge), &jump);
        let visitor = compile(entry(0), GUARDED);
        compile(first_exit(visitor), &jump);
        assert!(!free(target));
        assert_eq!(run(3), finished(3));
        assert!(free(visitor) && free(target));
    });
}

#[test]
fn an_entry_stays_while_a_trace_fills_or_names_it() {
    on_each_cpu(|| {
        let cpu = machine::cpu();
        for naming in ["c1 = call_trace 1 [v0]; finish 1, v0", "jump_to_trace 1 [v0]"] {
            let root = compile(entry(0), GUARDED);
            compile(first_exit(root), &format!("v0 = input; {naming}"));
            cpu.clear_entry(EntryId(0));
            assert!(!cpu.free_entry(EntryId(0)) && !cpu.free_entry(EntryId(1)));
            assert!(free(root));
        }
        assert!(cpu.free_entry(EntryId(1)) && cpu.free_entry(EntryId(0)) && !cpu.free_entry(EntryId(0)));
        assert_eq!(cpu.new_entry(1), Some(EntryId(0)));
        assert_eq!(run(3), [Token::Event("entry", 0), word(3)]);
    });
}

/// Compiles trees until there is no room, and returns their roots. Each one collects, and then adds its number.
fn fill_code_memory() -> Vec<CodeId> {
    let (descrs, mut roots) = (World::new().descrs, Vec::new());
    let try_compile = |gap, text: &str| match machine::cpu().compile(&parse(text, &descrs), &descrs, gap) {
        Err(CompileError::OutOfCodeMemory) => None,
        outcome => Some(outcome.unwrap()),
    };
    let root = "v0 = input; c1 = call collect [v0]; guard_true 0 [v0]; finish 0, v0";
    while let Some(code) = try_compile(entry(0), root) {
        let number = roots.len() as i32;
        let bridge = format!("v0 = input; i1 = untag_int v0; i2 = int_add i1, {number}; v3 = tag_int i2; finish 1, v3");
        if try_compile(first_exit(code), &bridge).is_none() {
            assert!(free(code));
            break;
        }
        roots.push(code);
        assert!(run(1000).ends_with(&finished(1000 + number)));
    }
    roots
}

#[test]
fn code_memory_runs_out_harmlessly_and_is_reused() {
    machine::start_with_capacity(Backend::X64, vec![1, 1], 16 << 10);
    on_heap(|| {
        compile(entry(1), IDENTITY);
        let mut roots = fill_code_memory();
        let room = roots.len();
        assert!(room > 20, "{room}");
        for _ in 0..3 {
            assert_eq!(fill_code_memory(), []);
            // SAFETY: a heap has been entered, and the trace touches no object.
            unsafe { machine::run(EntryId(1), &[Value::from_i32(7).bits()]) };
            assert_eq!(machine::take_log(), finished(7));

            // Holes are used first, and then merged.
            let (freed, kept): (Vec<_>, Vec<_>) = roots.chunks(2).map(|pair| (pair[0], pair.get(1).copied())).unzip();
            assert!(freed.iter().copied().all(free));
            let refilled = fill_code_memory();
            assert!(refilled.len() + 1 >= freed.len());
            assert!(kept.into_iter().flatten().chain(refilled).all(free));
            roots = fill_code_memory();
            assert_eq!(roots.len(), room);
        }
    });
}

#[test]
fn a_capacity_too_small_for_the_shared_routines_is_an_error() {
    for capacity in [0, 1, 100] {
        let mut options = X64Options::default();
        options.code_capacity = capacity;
        assert!(X64Cpu::new(|_| unreachable!("nothing runs"), &options).is_err());
    }
}
