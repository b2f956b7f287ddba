use sidewinder::{Error, Options, Python, Value};

fn main() -> Result<(), Error> {
    let mut options = Options::default();
    options.heap.max_size = 64 << 20;
    let mut python = Python::new(options)?;

    python.register("shout", |args| match &args[..] {
        [Value::Str(text)] => Ok(text.to_uppercase().into()),
        _ => Err(Error::new("TypeError", "shout takes one string")),
    })?;
    python.run("def greet(name, times): return [shout('hello ' + name)] * times")?;
    let greetings: Vec<String> = python.call("greet", ["Ada".into(), 2.into()])?.try_into()?;
    assert_eq!(greetings, ["HELLO ADA", "HELLO ADA"]);

    assert_eq!(python.eval("[0] * 10**9").unwrap_err().class, "MemoryError");
    let interrupter = python.interrupter();
    std::thread::spawn(move || interrupter.interrupt());
    assert_eq!(python.run("while True: pass").unwrap_err().class, "KeyboardInterrupt");
    Ok(())
}
