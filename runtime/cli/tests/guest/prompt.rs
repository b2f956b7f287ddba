//! The interactive prompt, on a pipe and on a terminal.

use crate::command::{in_folders, printed, run, save};
use crate::{Outcome, finish, sidewinder};
use libtest_mimic::Trial;
use std::fs::File;
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![unfinished_input, source_lines, own_modules, startup_file, described_builtins, terminal].into_iter()
}

fn enter(folder: &Path, input: &str) -> Outcome {
    save(folder, "input", input);
    let mut command = sidewinder(folder);
    command.env_remove("PYTHONSTARTUP").envs(folder.join("startup").exists().then_some(("PYTHONSTARTUP", "startup")));
    finish(command.arg("-qi").stdin(File::open(folder.join("input")).unwrap()))
}

fn unfinished_input(folder: &Path) {
    let stderr = enter(folder, "(1,\n").stderr;
    assert!(stderr.contains("SyntaxError: '(' was never closed") && !stderr.contains("EOFError"), "{stderr}");
    assert_eq!(enter(folder, "if 1:\n    2\n").stdout, "2\n");
}

fn source_lines(folder: &Path) {
    let stderr = enter(folder, "def f():\n    return 1 / 0\n\nf()\n").stderr;
    assert!(stderr.contains("File \"<stdin>\", line 1, in <module>\n    f()\n"), "{stderr}");
    assert!(stderr.contains("File \"<stdin>\", line 2, in f\n    return 1 / 0\n"), "{stderr}");
}

fn own_modules(folder: &Path) {
    save(folder, "code.py", "name = 'own'");
    save(folder, "codeop.py", "raise SystemExit");
    assert_eq!(enter(folder, "import code\ncode.name\n").stdout, "'own'\n");
}

fn startup_file(folder: &Path) {
    save(folder, "startup", "ready = 7");
    assert_eq!(enter(folder, "ready\n").stdout, "7\n");
}

fn described_builtins(folder: &Path) {
    let Outcome { status, stdout, .. } = enter(folder, "exit\nhelp\nquit(3)\n");
    assert!(stdout.starts_with("Use exit() or Ctrl-D (i.e. EOF) to exit\nType help()"), "{stdout}");
    assert_eq!(status, Some(3));
}

/// All is typed at once: a statement, a paste with a blank line in it, a signal for the program, and a bare `exit`.
fn terminal(folder: &Path) {
    let driver = r#"
import os, pty, signal, sys
signal.alarm(60)
child, terminal = pty.fork()
if not child:
    os.execve(sys.executable, [sys.executable, "-q"], {"TERM": "xterm", "PYTHON_HISTORY": "history"})
shown = b""
while b">>> " not in shown:
    shown += os.read(terminal, 1000)
os.write(terminal, b"import signal\r\x1b[200~def f():\n    x = 6\n\n    return x * 7\nf() * 101\x1b[201~\r"
                   b"signal.raise_signal(2)\rexit\r")
try:
    while more := os.read(terminal, 1000):
        shown += more
except OSError:
    pass
print(b"4242" in shown, b"KeyboardInterrupt" in shown, b"Error" in shown and shown, os.wait()[1])
"#;
    assert_eq!(run(folder, &["-c", driver]), printed("True True False 0\n"));
}
