//! Changing code that has run, or is running.

use crate::describe::Token;
use crate::machine;
use crate::written::{FIRST_EXIT, compile, entry, finished, on_each_cpu, run, word};
use sidewinder_backend::{CodeId, EntryId, Gap};

#[test]
fn a_running_loop_stops_when_it_is_invalidated() {
    on_each_cpu(|| {
        // It counts its argument down, and at zero invalidates itself. Until then it names the other trace.
        let counter = "v0 = input; i1 = untag_int v0; label [i1]
            guard_not_invalidated [i1]
            i2 = int_lt 0, i1; c3 = call invalidate [i2]
            i4 = int_sub i1, 1; i5 = int_lt -9, i4; guard_true i5 []; jump [i4]";
        assert_eq!(compile(entry(0), counter), CodeId(0));
        compile(entry(1), "v0 = input; finish 1, v0");
        let call = |code| [Token::Event("invalidate", 0), Token::Int(code)];
        assert_eq!(run(2), [call(1), call(1), call(0), [Token::Exit(FIRST_EXIT), Token::Int(-1)]].concat());
        assert_eq!(run(7), [Token::Exit(FIRST_EXIT), Token::Int(7)]);
        compile(Gap::Exit(FIRST_EXIT), "i0 = input; v1 = tag_int i0; finish 1, v1");
        assert_eq!(run(7), finished(7));
    });
}

#[test]
fn a_bridge_is_attached_to_code_that_has_run_and_can_be_replaced() {
    on_each_cpu(|| {
        compile(entry(0), "v0 = input; i1 = is_object v0; guard_true i1 [v0]; finish 0, v0");
        assert_eq!(run(3), [Token::Exit(FIRST_EXIT), word(3)]);
        compile(Gap::Exit(FIRST_EXIT), "v0 = input; finish 1, v0");
        assert_eq!(run(3), finished(3));
        compile(Gap::Exit(FIRST_EXIT), "v0 = input; v1 = tag_int 9; finish 1, v1");
        assert_eq!(run(3), finished(9));
    });
}

#[test]
fn callers_follow_an_entry_as_it_is_filled_and_cleared() {
    on_each_cpu(|| {
        let missing = |number| [Token::Event("entry", number), word(4)];
        assert_eq!(run(4), missing(0));
        compile(entry(0), "v0 = input; jump_to_trace 1 [v0]");
        assert_eq!(run(4), missing(1));
        compile(entry(1), "v0 = input; finish 1, v0");
        assert_eq!(run(4), finished(4));
        machine::cpu().clear_entry(EntryId(1));
        assert_eq!(run(4), missing(1));
        machine::cpu().clear_entry(EntryId(0));
        assert_eq!(run(4), missing(0));
    });
}

#[test]
fn a_trace_calls_itself() {
    on_each_cpu(|| {
        let sum = "v0 = input; i1 = untag_int v0; i2 = int_lt 0, i1; guard_true i2 [v0]
            i3 = int_sub i1, 1; v4 = tag_int i3; c5 = call_trace 0 [v4]; v6 = result c5, 1
            i7 = untag_int v6; i8 = int_add i7, i1; v9 = tag_int i8; finish 1, v9";
        compile(entry(0), sum);
        compile(Gap::Exit(FIRST_EXIT), "v0 = input; finish 1, v0");
        assert_eq!(run(100), finished(5050));
    });
}

#[test]
#[cfg(target_os = "linux")]
fn no_page_is_both_writable_and_executable() {
    on_each_cpu(|| {
        let code = compile(entry(0), "v0 = input; guard_not_invalidated [v0]; finish 0, v0");
        compile(Gap::Exit(FIRST_EXIT), "v0 = input; finish 1, v0");
        machine::cpu().invalidate(code);
        assert_eq!(run(1), finished(1));
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let permissions: Vec<_> = maps.lines().map(|line| line.split(' ').nth(1).unwrap()).collect();
        assert!(permissions.contains(&"r-xp") && !permissions.iter().any(|mode| mode[1..].starts_with("wx")), "{maps}");
    });
}
