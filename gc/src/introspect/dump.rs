//! Heap dumps, as JSON Lines. Invariant: every id in a `refs` list has a line of its own.
//!
//! ```text
//! {"format":"sidewinder-heap","version":1}
//! {"root":"globals","refs":[140737]}
//! {"id":140737,"type":"List","bytes":24,"refs":[140761]}
//! ```
//!
//! A record that was made at run time is a node too, of no size, with the type `record` and then its name.

use super::{Namer, for_each_object, root_values, strong_referents};
use crate::collect::RootKind;
use crate::cx::Cx;
use crate::{Value, heap};
use rustc_hash::FxHashMap;
use std::io::{self, BufWriter, Write};

/// Of the format that a dump of the heap has.
pub const DUMP_VERSION: u32 = 1;

fn root_name(kind: RootKind) -> &'static str {
    match kind {
        RootKind::Globals => "globals",
        RootKind::Stacks => "stacks",
        RootKind::Persistent => "persistent",
        RootKind::Finalizers => "finalizers",
        RootKind::Records => "records",
        RootKind::Jit => "jit",
    }
}

/// Ends a line.
fn write_refs(out: &mut impl Write, refs: Vec<Value>) -> io::Result<()> {
    out.write_all(b"\"refs\":[")?;
    for (index, node) in refs.into_iter().enumerate() {
        write!(out, "{}{}", if index == 0 { "" } else { "," }, node.bits())?;
    }
    out.write_all(b"]}\n")
}

fn write_node(out: &mut impl Write, node: Value, quoted_type: &str, bytes: usize) -> io::Result<()> {
    write!(out, "{{\"id\":{},\"type\":{quoted_type},\"bytes\":{bytes},", node.bits())?;
    write_refs(out, strong_referents(node))
}

/// `serde_json` would do, but its comparisons with numbers break type inference in every crate that depends on this one.
fn quoted(text: String) -> String {
    let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.into() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

impl Cx {
    /// Writes every live object, with its type, its size and what it keeps alive, but not its contents. `scripts/retainers`
    /// reads it.
    pub fn dump_heap(self, out: impl Write + Send + 'static, name: Namer) -> io::Result<()> {
        self.collect();
        let (out, mut names, mut outcome) = (&mut BufWriter::new(out), FxHashMap::default(), Ok(()));
        writeln!(out, "{{\"format\":\"sidewinder-heap\",\"version\":{DUMP_VERSION}}}")?;
        for kind in RootKind::ALL {
            write!(out, "{{\"root\":\"{}\",", root_name(kind))?;
            write_refs(out, root_values(kind))?;
        }
        for record in heap::with(|spaces| spaces.records.dynamic.clone()) {
            write_node(out, record.word(), &quoted(format!("record {}", name(record))), 0)?;
        }
        for_each_object(|object| {
            if outcome.is_ok() {
                let ty = names.entry(object.record()).or_insert_with(|| quoted(name(object.record())));
                outcome = write_node(out, object.value(), ty, object.size());
            }
        });
        outcome.and_then(|()| out.flush())
    }
}
