//! What is printed parses back, and what does not parse says where and why.

use crate::program::Program;
use crate::world::{World, heap};
use sidewinder_backend::{Ref, Trace};

#[test]
fn random_traces_round_trip() {
    let (world, mut heap) = (World::new(), heap(1 << 20, false));
    // Constants are numbered as they are met, so they are compared by content.
    let uses = |trace: &Trace, at: usize| -> Vec<_> {
        let resolve = |value: Ref| (trace.ty(value), trace.constant(value).ok_or(value));
        trace.uses(&trace.insts[at]).map(resolve).collect()
    };
    for seed in 0..100 {
        for (_, trace) in Program::grow(&world, seed, &mut heap).traces {
            let text = trace.display(&world.descrs).to_string();
            let parsed =
                Trace::parse(&text, &world.descrs).unwrap_or_else(|error| panic!("{text}seed {seed}: {error}"));
            assert_eq!(parsed.verify(&world.descrs), Ok(()), "seed {seed}");
            assert_eq!(parsed.display(&world.descrs).to_string(), text, "seed {seed}");
            (0..trace.insts.len()).for_each(|at| assert_eq!(uses(&parsed, at), uses(&trace, at), "seed {seed}"));
        }
    }
}

#[test]
fn comments_are_printed_and_skipped() {
    let (descrs, plain) = (World::new().descrs, "v0 = input\nfinish 1, v0\n");
    let trace = Trace::parse(plain, &descrs).unwrap();
    let (above, beside) = (|at| (at == 0).then(|| "a\nb".to_owned()), |at| (at == 1).then(|| "c\nd".to_owned()));
    let commented = trace.display(&descrs).with_comments(above, beside).to_string();
    assert_eq!(commented, "# a\n# b\nv0 = input\nfinish 1, v0  # c d\n");
    assert_eq!(Trace::parse(&commented, &descrs), Ok(trace));
}

#[test]
fn a_parse_error_names_its_line_and_problem() {
    let descrs = World::new().descrs;
    for (line, problem) in [
        ("i1 = int_power 1, 2", "there is no operation `int_power`"),
        ("i1 = int_add 1", "`int_add` takes 2 operands"),
        ("i1 = int_add 1, i9", "`i9` is neither defined nor a constant"),
        ("i1 = is_int value(0xg)", "`value(0xg)` is neither defined nor a constant"),
        ("v1 = load v0, Node.middle", "there is no field `Node.middle`"),
        ("c1 = call absent []", "there is no function `absent`"),
        ("x1 = int_add 1, 2", "the name `x1` must start with i, f, v or c"),
        ("v0 = input", "`v0` is defined twice"),
        ("guard_true 1 [v0", "expected `]` at the end"),
        ("i1 = int_add 1, 2 [v0]", "`int_add` takes no list"),
    ] {
        let error = Trace::parse(&format!("v0 = input\n\n{line}"), &descrs).unwrap_err();
        assert_eq!(error.to_string(), format!("line 3: {problem}"));
    }
}
