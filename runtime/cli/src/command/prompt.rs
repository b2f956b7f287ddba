//! The interactive prompt. `_prompt.py` reads and runs statements, and this gives it lines that can be edited.

use rustyline::error::ReadlineError;
use rustyline::{Cmd, Config, DefaultEditor, KeyCode, KeyEvent, Modifiers};
use sidewinder_builtins::system::call_embedded;
use sidewinder_core::prelude::*;
use sidewinder_system::TerminalSignals;
use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const HISTORY_FILE: &str = ".sidewinder_history";
const HISTORY_LENGTH: usize = 1000;
const INDENT: &str = "    ";

thread_local! {
    /// It outlasts a line, since with rustyline's `buffer-redux` feature it holds what was typed ahead.
    static EDITOR: Cell<Option<(DefaultEditor, TerminalSignals)>> = const { Cell::new(None) };
}

#[collects]
pub fn interact(cx: Cx, module: Module, is_whole_program: bool) -> Result<()> {
    let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let reader = is_terminal.then(|| Builtin::function(const { &read_line::DEFINITION }, None));
    call_embedded(
        cx,
        "_prompt",
        "interact",
        vec![module.dict().value(), reader.into_value(), from_bool(is_whole_program)],
    )
    .map(drop)
}

#[builtin]
fn read_line(cx: Cx, prompt: Str) -> Result<Str> {
    let prompt = prompt.to_string();
    match blocking(cx, move || edit(&prompt)) {
        Ok(line) => Ok(line.into()),
        Err(ReadlineError::Eof) => Err(Type::EOFError.error_with(Value::NULL)),
        Err(ReadlineError::Interrupted) => Err(Type::KeyboardInterrupt.error_with(Value::NULL)),
        Err(error) => Err(Type::OSError.error(format!("can't read from the terminal: {error}"))),
    }
}

fn history_path() -> Option<PathBuf> {
    std::env::var_os("PYTHON_HISTORY").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(HISTORY_FILE)))
}

fn new_editor() -> rustyline::Result<DefaultEditor> {
    let mut editor = DefaultEditor::with_config(Config::builder().max_history_size(HISTORY_LENGTH)?.build())?;
    editor.bind_sequence(KeyEvent(KeyCode::Tab, Modifiers::NONE), Cmd::Insert(1, INDENT.into()));
    // The prompt works without a history, so failing to read or write one is not worth a message.
    history_path().iter().for_each(|path| _ = editor.load_history(path));
    Ok(editor)
}

fn edit(prompt: &str) -> rustyline::Result<String> {
    let programs_signals = TerminalSignals::current();
    let (mut editor, editors_signals) = match EDITOR.take() {
        Some(kept) => kept,
        None => (new_editor()?, TerminalSignals::current()),
    };
    editors_signals.restore();
    let line = editor.readline(prompt);
    programs_signals.restore();
    if let Ok(line) = &line {
        _ = editor.add_history_entry(line);
        history_path().iter().for_each(|path| _ = editor.append_history(path));
    }
    EDITOR.set(Some((editor, editors_signals)));
    line
}
