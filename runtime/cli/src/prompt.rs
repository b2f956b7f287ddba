//! The interactive prompt. `_prompt.py` reads and runs statements, and this gives it lines that can be edited.

use rustyline::error::ReadlineError;
use rustyline::{Cmd, Config, DefaultEditor, KeyCode, KeyEvent, Modifiers};
use sidewinder_builtins::system::call_embedded;
use sidewinder_core::prelude::*;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const HISTORY_FILE: &str = ".sidewinder_history";
const HISTORY_LENGTH: usize = 1000;
const INDENT: &str = "    ";

#[collects]
pub fn interact(cx: Cx, module: Module, shows_banner: bool) -> Result<()> {
    let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let reader = is_terminal.then(|| Builtin::function(const { &read_line::DEFINITION }, None));
    call_embedded(cx, "_prompt", "interact", vec![module.dict().value(), reader.into_value(), from_bool(shows_banner)])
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

/// An editor lasts for one line, so the terminal and the signals are the program's own while it runs.
fn edit(prompt: &str) -> rustyline::Result<String> {
    let mut editor = DefaultEditor::with_config(Config::builder().max_history_size(HISTORY_LENGTH)?.build())?;
    editor.bind_sequence(KeyEvent(KeyCode::Tab, Modifiers::NONE), Cmd::Insert(1, INDENT.into()));
    let history = std::env::var_os("PYTHON_HISTORY")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(HISTORY_FILE)));
    // The prompt works without a history, so neither failure is worth a message.
    history.iter().for_each(|path| _ = editor.load_history(path));
    let line = editor.readline(prompt)?;
    editor.add_history_entry(&line)?;
    history.iter().for_each(|path| _ = editor.append_history(path));
    Ok(line)
}
