//! Several programs as one, which spares each the start of a process. Invariant: each has its own globals, and finds the
//! shared modules as the first did.

use super::tree::Node;
use std::ops::Range;

const PRELUDE: &str = "import builtins, math, sys
def run(name, source):
    modules, interval = [(vars(it), dict(vars(it))) for it in (builtins, math)], sys.getswitchinterval()
    exec(compile(source, name, 'exec'), {'__name__': '__main__'})
    for members, former in modules: members.update(former)
    sys.setswitchinterval(interval)
";

pub struct Batch {
    pub source: String,
    /// What the log calls each program.
    pub file_names: Vec<String>,
}

impl Batch {
    pub fn of(seeds: Range<u64>) -> Batch {
        if seeds.end - seeds.start == 1 {
            return Batch { source: Node::program(seeds.start).source(), file_names: vec!["program.py".into()] };
        }
        let file_names: Vec<_> = seeds.clone().map(|seed| format!("seed_{seed}.py")).collect();
        // A string of JSON is also one of Python.
        let literals = seeds.map(|seed| serde_json::Value::from(Node::program(seed).source()));
        let calls: String =
            file_names.iter().zip(literals).map(|(name, text)| format!("run('{name}', {text})\n")).collect();
        Batch { source: format!("{PRELUDE}{calls}"), file_names }
    }
}
