//! Text to nested lists. Invariant: they nest no deeper than the compiler can recurse.

use crate::bytecode::Error;

const MAX_NESTING: usize = 100;

/// What is written, and the line where it starts.
pub struct Form<'a>(pub Shape<'a>, pub u32);

pub enum Shape<'a> {
    Word(&'a str),
    List(Vec<Form<'a>>),
}

pub fn read(source: &str) -> Result<Vec<Form<'_>>, Error> {
    let (mut forms, mut enclosing) = (Vec::new(), Vec::new());
    for (line, text) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        let code = text.split_once(';').map_or(text, |(code, _comment)| code);
        for piece in code.split_inclusive(['(', ')']) {
            let words = piece.trim_end_matches(['(', ')']).split_whitespace();
            forms.extend(words.map(|word| Form(Shape::Word(word), line)));
            if piece.ends_with('(') {
                enclosing.push((std::mem::take(&mut forms), line));
            } else if piece.ends_with(')') {
                let (outer, start) = enclosing.pop().ok_or_else(|| Error::new(line, "this `)` closes nothing"))?;
                let list = Shape::List(std::mem::replace(&mut forms, outer));
                forms.push(Form(list, start));
            }
            if enclosing.len() > MAX_NESTING {
                return Err(Error::new(line, format!("lists nest more than {MAX_NESTING} deep")));
            }
        }
    }
    enclosing.pop().map_or(Ok(forms), |(_, line)| Err(Error::new(line, "this `(` is never closed")))
}
