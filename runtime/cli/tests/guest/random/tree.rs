//! A program, as a tree of rules. Invariant: it ends, because a loop divides its fuel among its turns, and a call
//! costs more fuel than the callee's body has, so that no function can afford to call itself.

use super::grammar::{Filling, GRAMMAR, Hole, Name, Rule};
use fastrand::Rng;

/// How deep a kind nests in itself.
const MOST_NESTING: usize = 4;
/// For the choices outside the hot loop and the bodies of functions, which have their own.
const OUTLINE_FUEL: u32 = 100;

#[derive(Clone)]
pub struct Node {
    pub rule: &'static Rule,
    /// What `$#` stands for.
    number: u32,
    /// The nodes in each of the rule's holes.
    pub fillings: Vec<Vec<Node>>,
}

impl Node {
    pub fn program(seed: u64) -> Node {
        let mut grower = Grower { seed, rng: Rng::with_seed(seed), nodes: 0, ancestors: Vec::new() };
        let mut fuel = OUTLINE_FUEL;
        grower.choose("program", &[], &mut fuel)
    }

    /// First rules throughout, and no line that could be removed.
    pub fn plainest(kind: Name) -> Node {
        let rule = &GRAMMAR[kind][0];
        let fill = |hole: &Hole| if hole.filling == Filling::One { vec![Node::plainest(hole.kind)] } else { vec![] };
        Node { rule, number: 0, fillings: rule.holes.iter().map(fill).collect() }
    }

    /// This node and all below it, parents first.
    pub fn nodes(&self) -> Vec<&Node> {
        std::iter::once(self).chain(self.fillings.iter().flatten().flat_map(Node::nodes)).collect()
    }

    pub fn fits(&self, places: &[Name]) -> bool {
        let mut holes = self.rule.holes.iter().zip(&self.fillings);
        self.rule.fits(places)
            && holes.all(|(hole, nodes)| nodes.iter().all(|node| node.fits(&hole.places_inside(places))))
    }

    pub fn source(&self) -> String {
        let mut source = String::new();
        for (index, text) in self.rule.texts.iter().enumerate() {
            source += &text.replace("$#", &self.number.to_string());
            let Some(nodes) = self.fillings.get(index) else { break };
            let line = source.rsplit('\n').next().unwrap_or_default();
            let new_line = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
            let filling = nodes.iter().map(Node::source).collect::<Vec<_>>().join("\n").replace('\n', &new_line);
            source += if nodes.is_empty() { "pass" } else { &filling };
        }
        source
    }
}

struct Grower {
    seed: u64,
    rng: Rng,
    nodes: u32,
    ancestors: Vec<Name>,
}

impl Grower {
    /// Each program shuns some rules and favours others, so that rare ones meet more often than even odds allow.
    fn weight(&self, rule: &Rule) -> u32 {
        let taste = Rng::with_seed(self.seed.rotate_left(20) ^ rule.index as u64).usize(..8);
        rule.weight * [0, 0, 0, 1, 1, 1, 1, 6][taste]
    }

    fn choose(&mut self, kind: Name, places: &[Name], fuel: &mut u32) -> Node {
        let (plainest, others) = GRAMMAR[kind].split_first().expect("a kind has a rule");
        let may_nest = self.ancestors.iter().filter(|&&ancestor| ancestor == kind).count() < MOST_NESTING;
        let is_open = |rule: &&Rule| rule.fits(places) && may_nest && (rule.cost < *fuel || is_free(rule));
        let mut odds: Vec<_> = others.iter().filter(is_open).map(|rule| (rule, self.weight(rule))).collect();
        odds.push((plainest, plainest.weight));
        let mut ticket = self.rng.u32(..odds.iter().map(|(_, weight)| weight).sum::<u32>());
        let winner = odds.iter().find(|(_, weight)| ticket.checked_sub(*weight).map(|rest| ticket = rest).is_none());
        let rule = winner.expect("the ticket is below the sum").0;
        if rule.index != plainest.index && !is_free(rule) {
            *fuel -= rule.cost + 1;
        }
        self.grow(rule, places, fuel)
    }

    fn grow(&mut self, rule: &'static Rule, places: &[Name], fuel: &mut u32) -> Node {
        self.nodes += 1;
        let number = self.nodes;
        self.ancestors.push(rule.kind);
        let fillings = rule.holes.iter().map(|hole| self.fill(hole, &hole.places_inside(places), fuel)).collect();
        self.ancestors.pop();
        Node { rule, number, fillings }
    }

    fn fill(&mut self, hole: &Hole, places: &[Name], fuel: &mut u32) -> Vec<Node> {
        let given = hole.own_fuel.unwrap_or(*fuel / hole.runs);
        let mut left = given;
        let nodes = match &hole.filling {
            Filling::One => vec![self.choose(hole.kind, places, &mut left)],
            Filling::All => GRAMMAR[hole.kind].iter().map(|rule| self.grow(rule, places, &mut left)).collect(),
            Filling::Lines(counts) => (0..self.rng.u32(counts.clone()))
                .rev()
                .map(|later_lines| {
                    let saved = left * later_lines / (later_lines + 2);
                    left -= saved;
                    let node = self.choose(hole.kind, places, &mut left);
                    left += saved;
                    node
                })
                .collect(),
        };
        if hole.own_fuel.is_none() {
            *fuel -= (given - left) * hole.runs;
        }
        nodes
    }
}

/// Names and constants take no fuel, so that they vary even where it has run out.
fn is_free(rule: &Rule) -> bool {
    rule.cost == 0 && rule.holes.is_empty()
}
