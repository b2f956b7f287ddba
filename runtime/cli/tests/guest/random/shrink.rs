//! Makes a failing program small. Invariant: a step only removes a node, or replaces it by one of its kind that is
//! inside it or is the plainest, so the program still compiles and still ends.

use super::grammar::{Filling, GRAMMAR};
use super::tree::Node;

/// At each level, a hole and a position in it.
type Path = Vec<(usize, usize)>;

pub fn shrink(mut program: Node, mut still_fails: impl FnMut(&str) -> bool) -> Node {
    loop {
        let before = program.source();
        shrink_below(&mut program, &Path::new(), &mut still_fails);
        if program.source() == before {
            return program;
        }
    }
}

/// Goes from last to first, since uses must go before their definitions can, and tries large steps before small ones.
fn shrink_below(program: &mut Node, parent: &Path, still_fails: &mut impl FnMut(&str) -> bool) {
    for hole in (0..at(program, parent).fillings.len()).rev() {
        for position in (0..at(program, parent).fillings[hole].len()).rev() {
            let mut attempt = |program: &mut Node, replacement: Option<Node>| {
                let mut smaller = program.clone();
                at(&mut smaller, parent).fillings[hole].splice(position..=position, replacement);
                let is_kept = smaller.fits(&[]) && still_fails(&smaller.source());
                if is_kept {
                    *program = smaller;
                }
                is_kept
            };
            let filling = &at(program, parent).rule.holes[hole].filling;
            if *filling != Filling::One && attempt(program, None) {
                continue;
            }
            let path = [&parent[..], &[(hole, position)]].concat();
            if *filling != Filling::All {
                replacements(at(program, &path)).into_iter().any(|node| attempt(program, Some(node)));
            }
            shrink_below(program, &path, still_fails);
        }
    }
}

fn at<'a>(program: &'a mut Node, path: &Path) -> &'a mut Node {
    path.iter().fold(program, |node, &(hole, position)| &mut node.fillings[hole][position])
}

/// Each is smaller, so shrinking ends. The smallest comes first.
fn replacements(node: &Node) -> Vec<Node> {
    let (kind, nodes) = (node.rule.kind, node.nodes());
    let plainest = Node::plainest(kind);
    let candidates = nodes.iter().copied().filter(|inner| inner.rule.kind == kind).chain([&plainest]);
    let mut smaller: Vec<_> = candidates.filter(|other| size(other) < size(node)).cloned().collect();
    smaller.sort_by_key(size);
    smaller
}

/// A kind's first rule counts for less than its others.
fn size(node: &Node) -> usize {
    node.nodes().iter().map(|Node { rule, .. }| if rule.index == GRAMMAR[rule.kind][0].index { 1 } else { 4 }).sum()
}
