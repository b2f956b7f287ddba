//! Source files as editors save them. Each is run both as a script and as an imported module.

use crate::command::in_folders;
use crate::{Outcome, finish, sidewinder};
use libtest_mimic::Trial;
use std::fs;
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![line_ends_and_marks, tabs_and_form_feeds, declared_encodings, normalized_names, undecodable_bytes]
        .into_iter()
}

/// It prints a string that spans lines, then fails on its line 7.
const CLEAN: &str = "def f():\n    text = '''a\nb'''\n    return text + \\\n        'é'\nprint(repr(f()))\n1 / 0\n";

fn run_both_ways(folder: &Path, source: &[u8]) -> [Outcome; 2] {
    fs::write(folder.join("saved.py"), source).unwrap();
    fs::write(folder.join("main.py"), "import saved\n").unwrap();
    ["saved.py", "main.py"].map(|script| finish(sidewinder(folder).arg(script)))
}

fn assert_like_clean(folder: &Path, variants: &[String]) {
    let expected = run_both_ways(folder, CLEAN.as_bytes());
    for outcome in &expected {
        assert_eq!(outcome.stdout, "'a\\nbé'\n");
        assert!(outcome.stderr.contains("\"saved.py\", line 7, in <module>\n    1 / 0\n"), "{outcome:?}");
    }
    for variant in variants {
        assert_eq!(run_both_ways(folder, variant.as_bytes()), expected, "{variant:?}");
    }
}

fn assert_prints(folder: &Path, source: &[u8], expected: &str) {
    for outcome in run_both_ways(folder, source) {
        assert_eq!((outcome.stdout.trim_end(), &*outcome.stderr), (expected, ""), "{}", source.escape_ascii());
    }
}

fn line_ends_and_marks(folder: &Path) {
    let [windows, old_mac] = ["\r\n", "\r"].map(|end| CLEAN.replace('\n', end));
    let (marked, unended) = (format!("\u{feff}{windows}"), CLEAN.trim_end().to_owned());
    assert_like_clean(folder, &[windows, old_mac, marked, unended, CLEAN.replacen('\n', "\r\n", 3)]);
}

fn tabs_and_form_feeds(folder: &Path) {
    let paged = CLEAN.replace("print", "\x0cprint").replace("def", "\x0cdef");
    assert_like_clean(folder, &[CLEAN.replace("    ", "\t"), paged, format!("{CLEAN}\x0c\n  \t")]);
}

fn declared_encodings(folder: &Path) {
    let cases: [(&str, &[u8], &str); 13] = [
        ("utf-8", b"\xe2\x82\xac", "0x20ac"),
        ("latin-1", b"\x80", "0x80"),
        ("cp1252", b"\x80", "0x20ac"),
        ("iso-8859-15", b"\xa4", "0x20ac"),
        ("iso8859_2", b"\xb1", "0x105"),
        ("windows-1251", b"\xff", "0x44f"),
        ("koi8_r", b"\xd1", "0x44f"),
        ("cp437", b"\x9b", "0xa2"),
        ("mac_roman", b"\x8e", "0xe9"),
        // Its second byte is a backslash in ASCII.
        ("shift_jis", b"\x95\x5c", "0x8868"),
        ("gbk", b"\xd6\xd0", "0x4e2d"),
        ("big5", b"\xa4\xa4", "0x4e2d"),
        ("euc_kr", b"\xc7\xd1", "0xd55c"),
    ];
    for (name, character, code) in cases {
        let head = format!("#!/usr/bin/env python\r\n# -*- coding: {name} -*-\r\nprint(hex(ord('");
        assert_prints(folder, &[head.as_bytes(), character, b"')))"].concat(), code);
    }
}

fn normalized_names(folder: &Path) {
    let source = "ﬁn = 1\ncafe\u{301} = 2\ndef f(µ): return μ\nprint(fin, globals()['café'], f(µ=3), f.__ｎame__)";
    assert_prints(folder, source.as_bytes(), "1 2 3 f");
}

fn undecodable_bytes(folder: &Path) {
    for outcome in run_both_ways(folder, b"print(1)\r\nname = 'caf\xe9'\r\n") {
        assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""));
        let complaint = "SyntaxError: Non-UTF-8 code starting with '\\xe9' in file saved.py on line 2,";
        assert!(outcome.stderr.contains(complaint), "{outcome:?}");
    }
}
