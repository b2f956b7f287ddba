//! Bounds the depth of the tree from the tokens alone, so that absurd nesting is refused before it costs anything.
//!
//! Invariant: the parser starts with room for the whole depth. It does grow the stack, but not in a lambda's defaults, nor
//! while it checks a target or drops what it has parsed on trial.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Mod, PythonVersion};
use ruff_python_parser::{Mode, ParseOptions, Parsed, lexer, parse_unchecked};

use crate::error::{CompileError, ErrorKind};
use crate::memory::{check_memory, weight};
use crate::stack::with_room;

const MAX_BRACKETS: usize = 200;
const MAX_INDENTATION: usize = 99;
/// Of those in one another's defaults.
const MAX_LAMBDAS: usize = 200;
/// Not every operator nests, so this is far above the limit on the depth itself.
const MAX_OPERATORS: usize = 100_000;

const LEAST_STACK: usize = 512 << 10;
const STACK_PER_OPERATOR: usize = 4 << 10;
const STACK_PER_LEVEL: usize = 16 << 10;

pub(super) fn parse(text: &str, mode: Mode) -> Result<Parsed<Mod>, CompileError> {
    let options = ParseOptions::from(mode).with_target_version(PythonVersion::PY314);
    let Extent { tokens, stack_size } = measure(text, mode)?;
    check_memory(tokens, text.len(), stack_size)?;
    Ok(with_room(stack_size, || parse_unchecked(text, options)))
}

struct Extent {
    tokens: usize,
    stack_size: usize,
}

fn measure(text: &str, mode: Mode) -> Result<Extent, CompileError> {
    let (mut lexer, mut nesting) = (lexer::lex(text, mode), Nesting::default());
    let (mut tokens, mut needed) = (0, 0);
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(Extent { tokens, stack_size: LEAST_STACK + needed }),
            token => {
                tokens += weight(token);
                nesting.take(token);
            }
        }
        nesting.check()?;
        let levels = nesting.lists.len() + nesting.indentation;
        needed = needed.max(nesting.operators * STACK_PER_OPERATOR + levels * STACK_PER_LEVEL);
    }
}

#[derive(Default)]
struct Nesting {
    lists: Vec<OpenList>,
    /// How many of `lists` a bracket has opened.
    brackets: usize,
    indentation: usize,
    /// Those of this statement so far. Of the items between commas, only the one with the most counts.
    operators: usize,
    /// The one around all of `lists`.
    statement: OpenList,
}

/// Items between commas: in brackets, or the parameters of a lambda.
#[derive(Default)]
struct OpenList {
    is_lambda: bool,
    operators_before: usize,
    most_operators: usize,
}

impl Nesting {
    fn take(&mut self, token: TokenKind) {
        use TokenKind::*;
        match token {
            Lpar | Lsqb | Lbrace | Lambda => {
                // Braces follow no operand, and an f-string may have any number of them side by side.
                self.operators += usize::from(token != Lbrace);
                self.brackets += usize::from(token != Lambda);
                let (is_lambda, operators_before) = (token == Lambda, self.operators);
                self.lists.push(OpenList { is_lambda, operators_before, most_operators: 0 });
            }
            Rpar | Rsqb | Rbrace => {
                while self.close().is_some_and(|list| list.is_lambda) {}
                self.brackets = self.brackets.saturating_sub(1);
            }
            Colon if self.innermost().is_lambda => _ = self.close(),
            Comma => {
                self.innermost().most_operators = self.operators.max(self.innermost().most_operators);
                self.operators = self.innermost().operators_before;
            }
            // The rest of the list is its operand.
            Yield => {
                self.operators += 1;
                self.innermost().operators_before = self.operators;
            }
            Newline | Semi if self.brackets == 0 => {
                self.lists.clear();
                (self.operators, self.statement) = Default::default();
            }
            Indent => self.indentation += 1,
            Dedent => self.indentation = self.indentation.saturating_sub(1),
            Plus | Minus | Star | Slash | DoubleSlash | Percent | At | DoubleStar | LeftShift | RightShift | Amper
            | Vbar | CircumFlex | Tilde | Dot | ColonEqual | Not | If | Await | Async | As | From => {
                self.operators += 1
            }
            _ => {}
        }
    }

    fn innermost(&mut self) -> &mut OpenList {
        self.lists.last_mut().unwrap_or(&mut self.statement)
    }

    fn close(&mut self) -> Option<OpenList> {
        let list = self.lists.pop()?;
        self.operators = self.operators.max(list.most_operators);
        Some(list)
    }

    fn check(&self) -> Result<(), CompileError> {
        Err(if self.brackets > MAX_BRACKETS {
            CompileError::unplaced("too many nested parentheses")
        } else if self.indentation > MAX_INDENTATION {
            CompileError::unplaced("too many levels of indentation").with_kind(ErrorKind::Indentation)
        } else if self.lists.len() - self.brackets > MAX_LAMBDAS {
            CompileError::unplaced(format!("lambdas are nested more than {MAX_LAMBDAS} levels deep"))
        } else if self.operators > MAX_OPERATORS {
            CompileError::unplaced(format!("an expression has more than {MAX_OPERATORS} operators"))
        } else {
            return Ok(());
        })
    }
}
