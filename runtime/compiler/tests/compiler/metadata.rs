//! What a unit says besides its instructions, and the helpers around compiling.

use sidewinder_compiler::*;

use crate::{definition, module};

fn live_registers(unit: &CodeUnit, pc: Pc) -> Vec<Reg> {
    (0..unit.register_count).filter(|&register| unit.is_live(pc, register)).collect()
}

fn find(unit: &CodeUnit, accepts: fn(&Instruction) -> bool) -> Pc {
    unit.instructions.iter().position(accepts).unwrap() as Pc
}

fn constant(source: &str) -> String {
    compile(source, "test.py", Mode::Expression).unwrap().constants[0].to_string()
}

#[test]
fn signatures_are_laid_out_in_order() {
    let outer = definition("def f(z):\n @d\n def g(a, /, b, *c, d, **e):\n  '''A\n\n   \tb\n    c'''\n  x = z");
    let unit: Box<dyn AsRef<CodeUnit> + Send + Sync> = Box::new(outer.children[0].unit().clone());
    let unit = (*unit).as_ref();
    assert_eq!(unit.local_names, ["a", "b", "d", "c", "e", "x", "z"]);
    assert_eq!((unit.positional_count, unit.positional_only_count, unit.keyword_only_count), (2, 1, 1));
    assert_eq!((unit.has_varargs, unit.has_varkeywords, &unit.free_variables), (true, true, &(7..8)));
    assert_eq!((unit.qualified_name.as_str(), unit.first_line), ("f.<locals>.g", 2));
    assert_eq!(unit.doc, Some("A\n\n    b\nc".chars().map(u32::from).collect()));
    assert_eq!(live_registers(unit, 0), [CONTEXT, 1, 2, 3, 4, 5]);
}

#[test]
fn locals_are_live_while_bound_and_temporaries_while_needed() {
    let unit = definition("def f(a):\n for x in a:\n  a.y\n del a");
    let header = find(&unit, |it| matches!(it, Instruction::ForNext { .. }));
    assert_eq!(live_registers(&unit, 0), [1]);
    assert_eq!(live_registers(&unit, header), [1, 2, 3, 4]);
    assert_eq!(live_registers(&unit, find(&unit, |it| matches!(it, Instruction::Return { .. }))), [2, 3]);
    assert_eq!((0..unit.instructions.len() as Pc).filter(|&pc| unit.is_join(pc)).collect::<Vec<_>>(), [header]);
    assert!(!unit.handles_exceptions);
}

#[test]
fn handlers_and_generators_keep_registers_live() {
    let unit = definition("def f():\n with m:\n  yield\n  raise");
    let raise = find(&unit, |it| matches!(it, Instruction::RaiseHandled));
    assert_eq!(live_registers(&unit, raise), [CONTEXT, 1]);
    assert_eq!(live_registers(&unit, unit.handler(raise).unwrap().target), [CONTEXT, 1, 2]);
    assert_eq!(unit.handler(0), None);
}

#[test]
fn a_chained_call_is_placed_at_its_method() {
    let unit = module("('é'\n  .join(x))");
    let span = |accepts| unit.positions[find(&unit, accepts) as usize];
    assert_eq!(
        span(|it| matches!(it, Instruction::LoadConstant { .. })),
        Position { line: 1, end_line: 1, column: 1, end_column: 5 }
    );
    assert_eq!(
        span(|it| matches!(it, Instruction::CallMethod { .. })),
        Position { line: 2, end_line: 2, column: 3, end_column: 10 }
    );
}

#[test]
fn literals_keep_their_exact_values() {
    assert_eq!(constant(r"'\ud800\ufffd\\ud801' r'\ud802' '\U0000dfff'"), "'\\ud800\u{fffd}\\\\ud801\\\\ud802\\udfff'");
    assert_eq!(constant(r"f'{{\N{replacement character}\udc80'"), "'{\u{fffd}\\udc80'");
    assert_eq!(constant("(0X1_0000_0000_0000_0000, -0.0, 2j, b'a')"), "(18446744073709551616, -0.0, 2.0j, b'a')");
    assert_eq!(module("x = -9223372036854775808").constants[0], Constant::Int(i64::MIN));
    assert_eq!(module("a = 0.0; b = -0.0; c = 0.0; d = False").constants.len(), 4);
}

#[test]
fn integer_arithmetic_is_folded_unless_it_overflows_or_fails() {
    assert_eq!(constant("(10**9 + 7, (1 << 32) - 1, 2 - 3 * 4)"), "(1000000007, 4294967295, -10)");
    for source in ["1 << 63", "2 ** 64", "2 ** (0 - 1)", "1 << (0 - 1)", "1 // 0"] {
        assert!(module(source).instructions.iter().any(|it| matches!(it, Instruction::Binary { .. })), "{source}");
    }
}

#[test]
fn a_blank_last_line_does_not_set_a_docstring_margin() {
    assert_eq!(definition("def f(): 'a\\n    b\\n  '").doc, Some("a\nb\n".chars().map(u32::from).collect()));
}

#[test]
fn a_sole_generator_argument_spans_the_parentheses() {
    let unit = module("f(\n x for x in y)");
    let position = unit.positions[find(&unit, |it| matches!(it, Instruction::Call { .. })) as usize];
    assert_eq!(position, Position { line: 1, end_line: 2, column: 1, end_column: 14 });
}

#[test]
fn long_displays_and_chains_need_few_registers() {
    for (open, item, close) in
        [("(", "a,", ")"), ("{", "a: a,", "}"), ("f(", "a,", ")"), ("f'", "{a} ", "'"), ("", "a + ", "a")]
    {
        let unit = module(&format!("{open}{}{close}", item.repeat(3000)));
        assert!(unit.register_count < 40, "{item} took {} registers", unit.register_count);
    }
}

#[test]
fn only_loops_jump_backwards_when_jumps_are_shortened() {
    let unit = module("if a: b\nelse: c\nwhile True: pass");
    assert_eq!(unit.instructions.iter().filter(|it| matches!(it, Instruction::Loop { .. })).count(), 1);
}

#[test]
fn sources_are_decoded() {
    let decode = |bytes: &[u8]| decode_source(bytes, "a.py").unwrap_or_else(|error| error.to_string());
    assert_eq!(decode(b"\xef\xbb\xbfa\r\nb\rc"), "a\nb\nc");
    assert_eq!(decode(b"#!x\r\n# -*- coding: Latin_1 -*-\n\xe9"), "#!x\n# -*- coding: Latin_1 -*-\né");
    assert_eq!(decode(b"x\n# coding: koi8-r"), "x\n# coding: koi8-r");
    assert_eq!(decode(b"# coding=cp437"), "unknown encoding: cp437");
    assert_eq!(sidewinder_compiler::foreign_encoding(b"# coding=cp437"), Some("cp437"));
    assert_eq!(sidewinder_compiler::foreign_encoding(b"# coding=koi8-r"), None);
    assert_eq!(decode(b"# coding=koi8-r\n\xd1"), "# coding=koi8-r\nя");
    assert!(decode(b"\n\xff").starts_with("Non-UTF-8 code starting with '\\xff' in file a.py on line 2,"));
    assert_eq!(decode(b"\xef\xbb\xbf# coding: latin-1"), "encoding problem: iso-8859-1 with BOM");
    assert_eq!(decode(b"# coding: ascii\n\xe9"), "encoding problem: ascii");
    assert_eq!(decode(b"a\nb\0"), "source code cannot contain null bytes (line 2)");
}

#[test]
fn carets_find_operators_and_brackets() {
    assert_eq!(caret_anchors("(a) ** b"), Some((4, 6)));
    assert_eq!(caret_anchors("a # (\n + b"), Some((7, 8)));
    assert_eq!(caret_anchors("a.b [c]"), Some((4, 7)));
    assert_eq!(caret_anchors("f(1)(2)"), Some((4, 7)));
    assert_eq!((caret_anchors("a.b"), caret_anchors("raise x")), (None, None));
    assert!(is_whole_statement_call("return f(x)", 7..11) && is_whole_statement_call("y = a.f()", 4..9));
    assert!(!is_whole_statement_call("return a.f()", 7..12) && !is_whole_statement_call("y = f(g())", 6..9));
}

#[test]
fn the_guest_programs_compile_to_sound_units() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/tests/programs");
    for name in [
        "annotations",
        "coroutines",
        "evaluating",
        "exception_groups",
        "finalizers",
        "generators",
        "patterns",
        "try_and_with",
    ] {
        crate::module(&std::fs::read_to_string(format!("{folder}/{name}.py")).unwrap());
    }
}
