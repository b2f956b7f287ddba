//! The VM as a library. Invariant: nothing in the heap reaches the embedder but as a copy, or behind an [`Object`].

mod error;
mod functions;
mod inside;
mod value;

pub use error::Error;
pub use value::{Object, Value};

use inside::Request;
use sidewinder_compiler::release_stack;
use sidewinder_gc::entry;
use sidewinder_metainterp::{Engine, Options};
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// One Python VM, with its own heap and JIT. Any number can run at once, each on the thread that made it.
///
/// All source runs in its module `__main__`. Dropping it ends it as a script ends: its threads are waited for, and its files
/// are flushed and closed.
pub struct Python {
    engine: Engine,
    interrupter: Interrupter,
    stays_on_its_thread: PhantomData<*const ()>,
}

/// Stops a [`Python`] from any thread.
#[derive(Clone)]
pub struct Interrupter {
    is_wanted: Arc<AtomicBool>,
    thread: sidewinder_gc::Interrupter,
}

impl Interrupter {
    /// Raises `KeyboardInterrupt` at the next call or turn of a loop, in compiled code too. If nothing is running, that is in
    /// the next to run. A system call that is waiting finishes first.
    pub fn interrupt(&self) {
        self.is_wanted.store(true, SeqCst);
        self.thread.interrupt();
    }
}

impl Python {
    /// `options.heap.max_size` caps the heap, past which Python gets a `MemoryError`. It installs no handler for signals, and
    /// imports only from the standard library until `sys.path` is added to.
    pub fn new(options: Options) -> Result<Python, Error> {
        let interrupter =
            Interrupter { is_wanted: Arc::default(), thread: sidewinder_gc::Interrupter::of_this_thread() };
        let engine = Engine::new(options)?;
        engine.enter(entry!(inside::start), interrupter.clone())??;
        Ok(Python { engine, interrupter, stays_on_its_thread: PhantomData })
    }

    /// Runs statements.
    pub fn run(&mut self, source: &str) -> Result<(), Error> {
        self.ask(Request::Run(source.into())).map(drop)
    }

    /// Gives the value of an expression.
    pub fn eval(&mut self, expression: &str) -> Result<Value, Error> {
        self.ask(Request::Evaluate(expression.into()))
    }

    /// Calls what the expression `function` gives, such as `"main"` or `"json.dumps"`.
    pub fn call(&mut self, function: &str, args: impl IntoIterator<Item = Value>) -> Result<Value, Error> {
        self.ask(Request::Call(function.into(), args.into_iter().collect()))
    }

    /// Assigns a global variable.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.ask(Request::Set(name.into(), value.into())).map(drop)
    }

    /// Makes `function` a global that takes positional arguments. Its error is raised in Python, and so is a panic, as a
    /// `RuntimeError`. It must not use another `Python`.
    pub fn register(
        &mut self,
        name: &str,
        function: impl Fn(Vec<Value>) -> Result<Value, Error> + Send + 'static,
    ) -> Result<(), Error> {
        self.ask(Request::Register(name.into(), Box::new(function))).map(drop)
    }

    /// It may be cloned, and sent to other threads.
    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    fn ask(&mut self, request: Request) -> Result<Value, Error> {
        // The thread's own flag is shared with its other VMs, and is cleared when one returns.
        if self.interrupter.is_wanted.load(SeqCst) {
            self.interrupter.thread.interrupt();
        }
        let answer = self.engine.enter(entry!(inside::serve), request);
        release_stack();
        answer?
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        self.interrupter.is_wanted.store(false, SeqCst);
        // There is no one to give an error to.
        _ = self.engine.enter(entry!(inside::end), ());
        _ = self.engine.write_reports();
        release_stack();
    }
}
