//! The command line, and the files and streams around a program.

use crate::{Outcome, finish, sidewinder};
use libtest_mimic::Trial;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

/// Each test gets an empty folder.
macro_rules! in_folders {
    ($($test:ident),* $(,)?) => {
        [$(Trial::test(format!("{}::{}", module_path!().trim_start_matches("guest::"), stringify!($test)), || {
            $test(tempfile::tempdir()?.path());
            Ok(())
        })),*]
    };
}
pub(crate) use in_folders;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        missing_script,
        bad_options,
        help_and_version,
        code_argument,
        script_arguments,
        exit_statuses,
        search_path,
        relative_imports,
        byte_order_mark_and_crlf,
        only_standard_error_is_flushed_by_lines,
        exit_and_quit,
        extra_options,
        uncaught_interrupt,
    ]
    .into_iter()
}

pub fn run(folder: &Path, arguments: &[&str]) -> Outcome {
    finish(sidewinder(folder).args(arguments))
}

pub fn printed(stdout: &str) -> Outcome {
    Outcome { status: Some(0), stdout: stdout.into(), stderr: String::new() }
}

pub fn failed(status: i32, stderr: &str) -> Outcome {
    Outcome { status: Some(status), stdout: String::new(), stderr: stderr.into() }
}

pub fn save(folder: &Path, name: &str, contents: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

fn missing_script(folder: &Path) {
    let message = "sidewinder: can't open file 'absent.py': [Errno 2] No such file or directory\n";
    assert_eq!(run(folder, &["absent.py"]), failed(2, message));
}

fn bad_options(folder: &Path) {
    save(folder, "script.py", "print('started')");
    for (arguments, cause) in [
        (&["--fast", "script.py"][..], "invalid option '--fast'"),
        (&["--jit", "maybe", "script.py"], "--jit takes on|off|stress|flaky|reference, not \"maybe\""),
        (&["--gc=off", "script.py"], "--gc takes stress, not \"off\""),
        (&["--jit-log", "absent/log", "script.py"], "can't write the JIT log 'absent/log': No such file"),
        (&["--jit-report", "absent/page", "script.py"], "can't write the JIT report 'absent/page': No such file"),
        (&["--jit-log-categories", "gc,tracing", "script.py"], "--jit-log-categories takes recorded|optimized|"),
        (&["--jit-report", "script.py"], "\"script.py\" would be overwritten"),
        (&["--jit-lag", "script.py"], "invalid option '--jit-lag'"),
        (&["--jit-thresholds", "5", "script.py"], "--jit-thresholds takes two whole numbers"),
        (&["--jit-log"], "missing argument for option '--jit-log'"),
        (&["-X", "int_max_str_digits=5", "script.py"], "-X int_max_str_digits: invalid limit"),
        (&["-c"], "missing argument for option '-c'"),
    ] {
        let Outcome { status, stdout, stderr } = run(folder, arguments);
        assert_eq!((status, stdout.as_str(), stderr.lines().count()), (Some(2), "", 1), "{arguments:?}: {stderr}");
        assert!(stderr.contains(cause), "{arguments:?}: {stderr}");
    }
}

fn help_and_version(folder: &Path) {
    assert!(run(folder, &["-h"]).stdout.starts_with("usage: sidewinder [options]"));
    assert_eq!(run(folder, &["-?"]), run(folder, &["-h"]));
    let parts = ["-h", "--help-env", "--help-xoptions"].map(|option| run(folder, &[option]).stdout);
    assert!(parts[0].lines().count() < 50 && parts[1].contains("PYTHONPATH") && parts[2].contains("-X dev"));
    assert_eq!(run(folder, &["--help-all"]), printed(&parts.join("\n")));
    assert_eq!(run(folder, &["-V"]), printed(&format!("Python 3.14.0 (Sidewinder {})\n", env!("CARGO_PKG_VERSION"))));
}

fn code_argument(folder: &Path) {
    let code = "\n    import sys\n    if sys:\n        print(__name__, sys.argv, sys.path[:1])\n";
    assert_eq!(run(folder, &["--jit=off", "-c", code, "-h", "x"]), printed("__main__ ['-c', '-h', 'x'] ['']\n"));
    assert!(run(folder, &["-c=1"]).stderr.contains("SyntaxError"));
}

fn script_arguments(folder: &Path) {
    save(folder, "script.py", "import sys\nprint(sys.argv, sys.implementation.name)");
    let outcome = finish(sidewinder(folder).args(["script.py", "--jit", "--", "é"]).arg(OsStr::from_bytes(b"a\xff")));
    assert_eq!(outcome, printed("['script.py', '--jit', '--', 'é', 'a\\udcff'] sidewinder\n"));
}

fn exit_statuses(folder: &Path) {
    for (argument, status, stderr) in [("", 0, ""), ("None", 0, ""), ("True", 1, ""), ("259", 3, ""), ("[]", 1, "[]\n")]
    {
        assert_eq!(run(folder, &["-c", &format!("import sys; sys.exit({argument})")]), failed(status, stderr));
    }
}

fn search_path(folder: &Path) {
    save(folder, "app/script.py", "import near, far, last\nprint(near.place, far.place, last.place)");
    for (place, name) in [("app", "near"), ("one", "near"), ("one", "far"), ("two", "far"), ("two", "last")] {
        save(folder, &format!("{place}/{name}.py"), &format!("place = '{place}'"));
    }
    let outcome = finish(sidewinder(folder).env("PYTHONPATH", "absent:one:two").arg("app/script.py"));
    assert_eq!(outcome, printed("app one two\n"));
    assert!(run(folder, &["app/script.py"]).stderr.ends_with("ModuleNotFoundError: No module named 'far'\n"));
}

fn relative_imports(folder: &Path) {
    save(folder, "top/__init__.py", "__all__ = ['leaf']");
    save(folder, "top/leaf.py", "value = 7");
    save(folder, "top/bare/inner.py", "from ..leaf import value\nfrom .. import leaf");
    save(folder, "top/beyond.py", "from .. import anything");
    let code =
        "from top import *\nfrom top.bare import inner\nprint(inner.value, inner.leaf is leaf, inner.__package__)";
    assert_eq!(run(folder, &["-c", code]), printed("7 True top.bare\n"));
    let stderr = run(folder, &["-c", "import top.beyond"]).stderr;
    assert!(stderr.ends_with("ImportError: attempted relative import beyond top-level package\n"), "{stderr}");
}

fn byte_order_mark_and_crlf(folder: &Path) {
    let clean = "text = '''é\nb'''\nprint(ascii(text))\nraise ValueError(text[0])\n";
    save(folder, "script.py", clean);
    let expected = run(folder, &["script.py"]);
    assert_eq!(expected.stdout, "'\\xe9\\nb'\n");
    assert!(expected.stderr.ends_with("line 4, in <module>\n    raise ValueError(text[0])\nValueError: é\n"));
    save(folder, "script.py", &format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    assert_eq!(run(folder, &["script.py"]), expected);
}

fn only_standard_error_is_flushed_by_lines(folder: &Path) {
    let both = File::create(folder.join("both")).unwrap();
    let code = "import sys; print(1, end=''); print(2, file=sys.stderr); print(3)";
    finish(sidewinder(folder).args(["-c", code]).stdout(both.try_clone().unwrap()).stderr(both));
    assert_eq!(fs::read_to_string(folder.join("both")).unwrap(), "2\n13\n");
}

fn exit_and_quit(folder: &Path) {
    assert_eq!(run(folder, &["-c", "exit(3)"]).status, Some(3));
    assert_eq!(run(folder, &["-c", "print(1); quit(); print(2)"]), printed("1\n"));
}

fn extra_options(folder: &Path) {
    let code = "import sys, faulthandler as f\n\
                print(sys.get_int_max_str_digits(), sys.flags.int_max_str_digits, f.is_enabled(), sys.flags.warn_default_encoding)";
    let variables = [("PYTHONINTMAXSTRDIGITS", "700"), ("PYTHONFAULTHANDLER", "1"), ("PYTHONWARNDEFAULTENCODING", "1")];
    for (options, expected) in [
        (&[][..], "700 700 True 1\n"),
        (&["-E"], "4300 4300 False 0\n"),
        (&["-Xint_max_str_digits=0"], "0 0 True 1\n"),
        (&["-E", "-Xfaulthandler", "-Xwarn_default_encoding"], "4300 4300 True 1\n"),
    ] {
        assert_eq!(finish(sidewinder(folder).envs(variables).args(options).args(["-c", code])), printed(expected));
    }
}

fn uncaught_interrupt(folder: &Path) {
    let code = "import atexit; atexit.register(print, 'finalized'); raise KeyboardInterrupt";
    let output = sidewinder(folder).args(["-c", code]).output().unwrap();
    assert_eq!((output.status.signal(), &output.stdout[..]), (Some(2), &b"finalized\n"[..]));
}
