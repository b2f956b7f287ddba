//! What tests of written traces share. In their text, `;` also ends a line.

use crate::describe::Token;
use crate::machine::{self, Backend};
use crate::program::NURSERY_SIZE;
use crate::world::{World, heap};
use sidewinder_backend::{CodeId, Descrs, EntryId, ExitId, Gap, Trace};
use sidewinder_gc::{Value, collects, entry};

pub const FIRST_EXIT: ExitId = ExitId { code: CodeId(0), guard: 0 };

#[collects]
fn run_test(cx: Cx, test: fn()) {
    test();
}

/// There are two entries, of one argument each.
pub fn on_each_cpu(test: fn()) {
    for backend in Backend::ALL {
        machine::start(backend, vec![1, 1]);
        on_heap(test);
    }
}

pub fn on_heap(test: fn()) {
    heap(NURSERY_SIZE, false).enter(entry!(run_test), test);
}

pub fn parse(text: &str, descrs: &Descrs) -> Trace {
    Trace::parse(&text.replace(';', "\n"), descrs).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn compile(gap: Gap, text: &str) -> CodeId {
    let descrs = World::new().descrs;
    machine::compile(&parse(text, &descrs), &descrs, gap)
}

pub fn entry(number: u32) -> Gap {
    Gap::Entry(EntryId(number))
}

pub fn run(argument: i32) -> Vec<Token> {
    // SAFETY: a heap has been entered, and written traces meet their preconditions.
    unsafe { machine::run(EntryId(0), &[Value::from_i32(argument).bits()]) };
    machine::take_log()
}

pub fn word(n: i32) -> Token {
    Token::Word(Value::from_i32(n).bits())
}

pub fn finished(n: i32) -> [Token; 3] {
    [Token::Event("finish", 0), Token::Int(1), word(n)]
}
