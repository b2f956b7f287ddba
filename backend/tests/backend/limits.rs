//! The limits of the two stacks, which random programs never reach.

use crate::describe::Token;
use crate::written::{FIRST_EXIT, compile, entry, finished, on_each_cpu, run};
use sidewinder_gc::raw::thread;

#[test]
fn there_is_no_room_once_either_stack_is_at_its_limit() {
    on_each_cpu(|| {
        compile(entry(0), "v0 = input; i1 = stacks_have_room; guard_true i1 []; finish 1, v0");
        let thread = thread();
        for (slots_left, native_limit, has_room) in [(1, 0, true), (0, 0, false), (1, usize::MAX, false)] {
            thread.stack.limit.set(thread.stack.top.get().wrapping_add(slots_left));
            thread.stack.native_limit.set(native_limit);
            assert_eq!(run(1), if has_room { finished(1).to_vec() } else { vec![Token::Exit(FIRST_EXIT)] });
        }
    });
}
