//! The VM as a library.

use crate::command::in_folders;
use libtest_mimic::Trial;
use sidewinder::{Error, Options, Python, Value};
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![example, values_go_in_and_out, errors_go_both_ways, compiled_code_is_interrupted, dropping_closes_files]
        .into_iter()
}

mod example {
    include!("../../examples/embed.rs");

    pub fn run() {
        main().unwrap();
    }
}

fn example(_: &Path) {
    example::run();
}

fn python() -> Python {
    Python::new(Options::default()).unwrap()
}

fn values_go_in_and_out(_: &Path) {
    let (mut python, mut other) = (python(), python());
    let scalars = vec![().into(), true.into(), i64::MIN.into(), 1e300.into(), "é🙂".into(), Value::Bytes(vec![0, 255])];
    let nested = Value::Dict(vec![(Value::Tuple(vec![1.into()]), Value::List(scalars))]);
    assert_eq!(python.call("lambda x: x", [nested.clone()]), Ok(nested));

    python.run("import fractions, gc").unwrap();
    let third = python.call("fractions.Fraction", [1.into(), 3.into()]).unwrap();
    python.run("gc.collect()").unwrap();
    assert_eq!(python.call("str", [third.clone()]), Ok("1/3".into()));
    assert_eq!(other.set("third", third).unwrap_err().to_string(), "ValueError: this object belongs to another VM");

    assert_eq!(i64::try_from(python.eval("2**64").unwrap()).unwrap_err().class, "TypeError");
    python.run("ring = []; ring += [ring, ring]").unwrap();
    assert_eq!(python.eval("ring").unwrap_err().class, "ValueError");
}

fn errors_go_both_ways(_: &Path) {
    let mut python = python();
    python.register("fail", |_| Err(Error::new("KeyError", "absent"))).unwrap();
    python.register("crash", |_| std::panic::resume_unwind(Box::new(()))).unwrap();
    python.run("caught = 0\nfor _ in range(1000):\n try: fail()\n except KeyError: caught += 1").unwrap();
    assert_eq!(python.eval("caught"), Ok(1000.into()));
    assert_eq!(python.run("for n in range(1000): n < 999 or crash()").unwrap_err().class, "RuntimeError");
    let error = python.run("def half(n): return n / 0\nhalf(1)").unwrap_err();
    assert!(error.message == "division by zero" && error.traceback.contains("line 1, in half"), "{error:?}");
    assert_eq!(python.run("def").unwrap_err().class, "SyntaxError");
    assert_eq!(python.run("raise SystemExit(3)").unwrap_err().to_string(), "SystemExit: 3");
}

fn compiled_code_is_interrupted(_: &Path) {
    let (mut python, (sender, receiver)) = (python(), std::sync::mpsc::channel());
    python.register("announce", move |_| Ok(sender.send(()).is_ok().into())).unwrap();
    let interrupter = python.interrupter();
    std::thread::spawn(move || receiver.recv().map(|()| interrupter.interrupt()));
    let source = "def spin(n):\n while n != 0: n -= 1\nspin(10000)\ntry: announce(); spin(-1)\nfinally: ended = True";
    assert_eq!(python.run(source).unwrap_err().class, "KeyboardInterrupt");
    assert_eq!(python.eval("ended"), Ok(true.into()));
}

fn dropping_closes_files(folder: &Path) {
    let (mut python, path) = (python(), folder.join("left open"));
    python.set("path", path.to_str()).unwrap();
    python.run("file = open(path, 'w'); file.write('kept')").unwrap();
    drop(python);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "kept");
}
