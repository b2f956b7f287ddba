//! Rejected programs. The messages and starting positions are those of CPython 3.14.

use sidewinder_compiler::{CompileError, ErrorKind, Mode, compile};

fn error(source: &str) -> CompileError {
    compile(source, "test.py", Mode::Module).expect_err(source)
}

fn check(kind: ErrorKind, cases: &[(&str, &str, u32, u32)]) {
    for &(source, message, line, column) in cases {
        let error = error(&format!("{source}\n"));
        let start = error.position.map(|position| (position.line, position.column));
        assert_eq!((error.kind, error.message.as_str(), start), (kind, message, Some((line, column))), "{source}");
    }
}

#[test]
fn grammar() {
    check(
        ErrorKind::Syntax,
        &[
            ("x = = 1", "invalid syntax", 1, 4),
            ("if x\n  pass", "expected ':'", 1, 4),
            ("x = (1,\ny = 2", "'(' was never closed", 1, 4),
            ("x = 1)", "unmatched ')'", 1, 5),
            ("x = (1,\n2]", "closing parenthesis ']' does not match opening parenthesis '(' on line 1", 2, 1),
            ("x = 'abc", "unterminated string literal (detected at line 1)", 1, 4),
            ("x = '''a\nb", "unterminated triple-quoted string literal (detected at line 2)", 1, 4),
            ("print 'a'", "Missing parentheses in call to 'print'. Did you mean print(...)?", 1, 0),
            ("f(a b)", "invalid syntax. Perhaps you forgot a comma?", 1, 2),
            ("if x = 1: pass", "invalid syntax. Maybe you meant '==' or ':=' instead of '='?", 1, 3),
            ("f() = 1", "cannot assign to function call here. Maybe you meant '==' instead of '='?", 1, 0),
            ("None = 1", "cannot assign to None", 1, 0),
            ("del f()", "cannot delete function call", 1, 4),
            ("x = “a”", "invalid character '“' (U+201C)", 1, 4),
        ],
    );
}

#[test]
fn indentation() {
    check(
        ErrorKind::Indentation,
        &[
            ("a\n    b", "unexpected indent", 2, 3),
            ("if x:\npass", "expected an indented block after 'if' statement on line 1", 2, 0),
            ("def f():\nx", "expected an indented block after function definition on line 1", 2, 0),
            ("if x:\n    a\n  b", "unindent does not match any outer indentation level", 3, 3),
        ],
    );
    for source in ["if x:\n\ta\n        b", "if x:\n        a\n\tb", "if x:\n\tif y:\n        b"] {
        check(ErrorKind::Tab, &[(source, "inconsistent use of tabs and spaces in indentation", 3, 0)]);
    }
    crate::module("if x:\n\tif y:\n\t\ta = (\n 1)\n  # comment\n\tb\nc");
}

#[test]
fn meaning() {
    check(
        ErrorKind::Syntax,
        &[
            ("return 1", "'return' outside function", 1, 0),
            ("if 0: break", "'break' outside loop", 1, 6),
            ("for x in y:\n  def f(): continue", "'continue' not properly in loop", 2, 11),
            ("yield 1", "'yield' outside function", 1, 0),
            ("def f():\n  nonlocal x", "no binding for nonlocal 'x' found", 2, 2),
            ("def f():\n  x = 1\n  global x", "name 'x' is assigned to before global declaration", 3, 2),
            ("def f(a, a): pass", "duplicate argument 'a' in function definition", 1, 9),
            ("f(a=1, a=2)", "keyword argument repeated: a", 1, 7),
            ("*a, *b = c", "multiple starred expressions in assignment", 1, 0),
            ("[x := 1 for x in y]", "assignment expression cannot rebind comprehension iteration variable 'x'", 1, 1),
            ("try: a\nexcept: b\nexcept E: c", "default 'except:' must be last", 2, 0),
        ],
    );
}

#[test]
fn suspensions() {
    check(
        ErrorKind::Syntax,
        &[
            ("await x", "'await' outside function", 1, 0),
            ("def f(): await x", "'await' outside async function", 1, 9),
            ("def f():\n async for x in y: pass", "'async for' outside async function", 2, 1),
            ("def f():\n async with x: pass", "'async with' outside async function", 2, 1),
            ("def f(): [x async for x in y]", "asynchronous comprehension outside of an asynchronous function", 1, 9),
            ("async def f(): yield from x", "'yield from' inside async function", 1, 15),
            ("async def f():\n yield\n return 1", "'return' with value in async generator", 3, 1),
        ],
    );
}

#[test]
fn unsupported_constructs_are_named() {
    let error = error("from __future__ import barry_as_FLUFL");
    assert!(error.kind == ErrorKind::Unsupported && error.message.contains("barry_as_FLUFL"), "{error:?}");
}

#[test]
fn limits() {
    let nested = |line: &str, depth| (0..depth).map(|level| line.replace('>', &" ".repeat(level))).collect::<String>();
    let locals: String = (0..66_000).map(|index| format!(" x{index} = 0\n")).collect();
    for (source, message) in [
        (format!("{}a{} = b", "[".repeat(50_000), "]".repeat(50_000)), "too many nested parentheses"),
        (nested(">if a:\n", 150), "too many levels of indentation"),
        (format!("a{}", "+a".repeat(100_000)), "source is nested more than 5000 levels deep"),
        (format!("{}a", "-".repeat(20_000)), "source is nested more than 5000 levels deep"),
        (format!("a{} b", ".a".repeat(100_000)), "invalid syntax"),
        (format!("{}a", "-".repeat(1_000_000)), "an expression has more than 100000 operators"),
        (format!("f(a{0}, a{0}){0}", ".a".repeat(60_000)), "an expression has more than 100000 operators"),
        (format!("f({}a=1)", "-".repeat(99_000)), "expression cannot contain assignment"),
        (format!("with ({}a) as b: pass", "-".repeat(99_000)), "source is nested more than 5000 levels deep"),
        (format!("{}a", "lambda a, b=".repeat(50_000)), "lambdas are nested more than 200 levels deep"),
        (format!("{}a", "yield a, ".repeat(200_000)), "an expression has more than 100000 operators"),
        (format!("{}a", "lambda: ".repeat(300)), "scopes are nested more than 200 levels deep"),
        (format!("with {}a: pass", "a, ".repeat(200)), "too many statically nested blocks"),
        (nested(">try: a\n>finally:\n", 40) + &" ".repeat(40) + "a", "'finally' clauses are nested too deeply"),
        (format!("def f():\n{locals}"), "'f' needs more than 65535 registers"),
        ("1".repeat(5_000), "Exceeds the limit (4300 digits)"),
    ] {
        let error = error(&source);
        assert!(error.message.starts_with(message), "{error}, not {message}");
    }
}
