//! Reads the files in `rules/`. Invariant: each hole names a kind, and each kind's first rule fits anywhere for free.
//!
//! `[kind]` opens a kind, or adds to it. Each rule of it is `WEIGHT [cost=N] [PLACE...]: TEXT`, and a long text is
//! indented on the lines below. A rule is chosen only in all the places that it names, and only if there is fuel for
//! its cost. `$#` in a text is a number that no other node has. `$kind` or `$(kind OPTION...)` is a hole:
//!
//! | option | the hole |
//! |---|---|
//! | `2..5` | has two to five lines, which shrinking may remove |
//! | `all` | has each rule of the kind in order, and shrinking may remove them |
//! | `*8` | runs up to eight times, and so burns eight times the fuel |
//! | `=12` | has that much fuel of its own: it is a function's body, and a call to it must cost as much |
//! | `+loop`, `-loop` | is in that place, or is not |

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

const FILES: [&str; 5] = [
    include_str!("rules/program.rules"),
    include_str!("rules/statements.rules"),
    include_str!("rules/expressions.rules"),
    include_str!("rules/disturbances.rules"),
    include_str!("rules/library.rules"),
];

pub type Name = &'static str;

/// The rules of each kind.
pub static GRAMMAR: LazyLock<HashMap<Name, Vec<Rule>>> = LazyLock::new(read);

pub struct Rule {
    pub kind: Name,
    /// Its position among all the rules.
    pub index: usize,
    pub weight: u32,
    pub cost: u32,
    places: Vec<Name>,
    /// What is before, between and after the holes.
    pub texts: Vec<&'static str>,
    pub holes: Vec<Hole>,
}

pub struct Hole {
    pub kind: Name,
    pub filling: Filling,
    pub runs: u32,
    pub own_fuel: Option<u32>,
    enters: Vec<Name>,
    leaves: Vec<Name>,
}

#[derive(PartialEq)]
pub enum Filling {
    One,
    Lines(RangeInclusive<u32>),
    All,
}

impl Rule {
    pub fn fits(&self, places: &[Name]) -> bool {
        self.places.iter().all(|place| places.contains(place))
    }

    fn parse(kind: Name, index: usize, source: &'static str) -> Rule {
        let (heading, text) = source.split_once(':').unwrap_or_else(|| panic!("this rule has no colon: {source}"));
        let mut words = heading.split(' ');
        let weight = number(words.next().unwrap_or_default());
        let mut rule = Rule { kind, index, weight, cost: 0, places: vec![], texts: vec![], holes: vec![] };
        for word in words {
            match word.strip_prefix("cost=") {
                Some(cost) => rule.cost = number(cost),
                None => rule.places.push(word),
            }
        }
        let mut rest: &'static str = text.replace("\n    ", "\n").leak().trim();
        while let Some((start, _)) = rest.match_indices('$').find(|&(at, _)| !rest[at..].starts_with("$#")) {
            rule.texts.push(&rest[..start]);
            let tail = &rest[start + 1..];
            let name_length = tail.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(tail.len());
            let (hole, after) = match tail.strip_prefix('(') {
                Some(inside) => inside.split_once(')').unwrap_or_else(|| panic!("a hole is not closed: {source}")),
                None => tail.split_at(name_length),
            };
            rule.holes.push(Hole::parse(hole));
            rest = after;
        }
        rule.texts.push(rest);
        rule
    }
}

impl Hole {
    pub fn places_inside(&self, outside: &[Name]) -> Vec<Name> {
        outside.iter().filter(|place| !self.leaves.contains(place)).chain(&self.enters).copied().collect()
    }

    fn parse(source: &'static str) -> Hole {
        let mut words = source.split(' ');
        let kind = words.next().unwrap_or_default();
        let mut hole = Hole { kind, filling: Filling::One, runs: 1, own_fuel: None, enters: vec![], leaves: vec![] };
        for word in words {
            match (word.split_at(1), word.split_once("..")) {
                (("*", runs), _) => hole.runs = number(runs),
                (("=", fuel), _) => hole.own_fuel = Some(number(fuel)),
                (("+", place), _) => hole.enters.push(place),
                (("-", place), _) => hole.leaves.push(place),
                (_, Some((least, most))) => hole.filling = Filling::Lines(number(least)..=number(most)),
                _ if word == "all" => hole.filling = Filling::All,
                _ => panic!("$({source}) has an unknown option, {word}"),
            }
        }
        hole
    }
}

fn number(text: &str) -> u32 {
    text.parse().unwrap_or_else(|_| panic!("a rule has {text:?} in place of a number"))
}

/// Each line that is not indented, with the indented ones after it.
fn entries(file: &'static str) -> impl Iterator<Item = &'static str> {
    let breaks = file.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| !file[at..].starts_with([' ', '\n']));
    breaks.scan(0, |start, end| Some(file[std::mem::replace(start, end)..end].trim()))
}

fn read() -> HashMap<Name, Vec<Rule>> {
    let (mut grammar, mut kind) = (HashMap::<_, Vec<_>>::new(), "");
    for (index, entry) in FILES.into_iter().flat_map(entries).filter(|entry| !entry.starts_with('#')).enumerate() {
        match entry.strip_prefix('[') {
            Some(name) => kind = name.trim_end_matches(']'),
            None => grammar.entry(kind).or_default().push(Rule::parse(kind, index, entry)),
        }
    }
    for (kind, rules) in &grammar {
        assert!(rules[0].fits(&[]) && rules[0].cost == 0, "the first rule of {kind} has a place or a cost");
        for hole in rules.iter().flat_map(|rule| &rule.holes) {
            assert!(grammar.contains_key(hole.kind), "a rule of {kind} names an unknown kind, {:?}", hole.kind);
        }
    }
    grammar
}
