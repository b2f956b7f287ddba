//! Where modules are found, and where the command finds itself.

use crate::command::{in_folders, printed, run, save};
use crate::{finish, sidewinder};
use libtest_mimic::Trial;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        files_on_the_search_path,
        protected_modules,
        tidied_search_path,
        compiled_script,
        customization,
        linked_executable,
        executable_in_undecodable_folder,
    ]
    .into_iter()
}

fn files_on_the_search_path(folder: &Path) {
    save(folder, "app/__main__.py", "import keyword, inner\nprint(inner.name)");
    save(folder, "app/inner.py", "name = 'inner'");
    assert_eq!(run(folder, &["-m", "zipapp", "-c", "app"]), printed(""));
    assert_eq!(run(folder, &["app.pyz"]), printed("inner\n"));
    let code = "import keyword, inner; print(inner.name)";
    let outcome = finish(sidewinder(folder).env("PYTHONPATH", "app/inner.py:app.pyz").args(["-c", code]));
    assert_eq!(outcome, printed("inner\n"));
}

fn protected_modules(folder: &Path) {
    for name in ["io", "stat", "os", "codecs", "encodings", "runpy", "posixpath"] {
        save(folder, &format!("{name}.py"), "raise SystemExit(__name__)");
    }
    save(folder, "colorsys.py", "name = 'own'");
    save(folder, "abc.py", "import os, io, codecs, encodings, runpy, colorsys\nprint(os.sep, colorsys.name)");
    assert_eq!(run(folder, &["abc.py"]), printed("/ own\n"));
}

fn tidied_search_path(folder: &Path) {
    let code = "import os, sys\nsys.path[:] = filter(os.path.exists, sys.path)\nimport json, pkgutil\n\
                print(json.dumps([1]), b'def main' in pkgutil.get_data('json', 'tool.py'))";
    assert_eq!(run(folder, &["-c", code]), printed("[1] True\n"));
}

fn compiled_script(folder: &Path) {
    save(folder, "script.py", "print(__name__, __file__[-5:])");
    assert_eq!(run(folder, &["-c", "import py_compile; py_compile.compile('script.py', 'a.pyc')"]), printed(""));
    assert_eq!(run(folder, &["a.pyc"]), printed("__main__ a.pyc\n"));
    save(folder, "a.pyc", "print(1)");
    assert!(run(folder, &["a.pyc"]).stderr.ends_with("RuntimeError: Bad magic number in .pyc file\n"));
}

fn customization(folder: &Path) {
    let run = |options: &str| finish(sidewinder(folder).env("PYTHONPATH", "site").args([options, "print(2)"]));
    save(folder, "site/sitecustomize.py", "print(1)");
    assert_eq!((run("-c"), run("-Sc")), (printed("1\n2\n"), printed("2\n")));
    save(folder, "site/sitecustomize.py", "raise KeyError(3)");
    let outcome = run("-c");
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("2\n", "Error in sitecustomize:\nKeyError: 3\n"));
}

fn linked_executable(folder: &Path) {
    let link = folder.join("python");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_sidewinder"), &link).unwrap();
    for name in [link.as_path(), Path::new("python")] {
        let mut command = Command::new(name);
        command.current_dir(folder).env("PATH", folder).args(["-c", "import sys, keyword; print(sys.executable)"]);
        assert_eq!(finish(&mut command), printed(&format!("{}\n", link.display())));
    }
}

fn executable_in_undecodable_folder(folder: &Path) {
    // Beside the build, where it can be linked and need not be copied.
    let place =
        tempfile::Builder::new().prefix(OsStr::from_bytes(b"\xff")).tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let moved = place.path().join("sidewinder");
    fs::hard_link(env!("CARGO_BIN_EXE_sidewinder"), &moved).unwrap();
    let code = "import os, sys; print(os.path.exists(sys.executable))";
    assert_eq!(finish(Command::new(moved).current_dir(folder).args(["-c", code])), printed("True\n"));
}
