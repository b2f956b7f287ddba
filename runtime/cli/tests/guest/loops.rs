//! What is left of ordinary loops once they are optimized, as the log shows it.

use crate::{finish, sidewinder};
use libtest_mimic::Trial;

/// A name, a program with one hot loop in `run`, and how many checks its peeled body may have.
const LOOPS: [(&str, &str, usize); 7] = [
    (
        "floats_and_attributes",
        "
class Spring:
    def __init__(self, stiffness):
        self.stiffness = stiffness
    def force(self, x):
        return -self.stiffness * x
def run(spring, x, speed):
    for _ in range(1000):
        speed += spring.force(x) * 0.01
        x += speed * 0.01
run(Spring(2.0), 1.0, 0.0)",
        2,
    ),
    (
        "tuples_and_enumerate",
        "
def weight(pair):
    i, j = pair
    return 1.0 / ((i + j) // 2 + 1)
def run(items, row):
    total = 0.0
    for j, item in enumerate(items):
        total += weight((row, j)) * item
run([0.5] * 1000, 3)",
        11,
    ),
    (
        "an_object_goes_round",
        "
class Vector:
    def __init__(self, x, y):
        self.x = x
        self.y = y
    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)
def run(position, step):
    for _ in range(1000):
        position = position + step
run(Vector(0.0, 0.0), Vector(1.0, 0.5))",
        2,
    ),
    (
        "a_generator_is_inlined_and_removed",
        "
def once(x):
    yield x * 0.5
def run(total):
    for n in range(1000):
        total += next(once(n))
run(0.0)",
        2,
    ),
    (
        "a_list_grows",
        "
def run(total):
    for n in range(1000):
        parts = []
        parts.append(n * 0.5)
        parts.append(total)
        total = parts[0] + parts[-1]
run(0.0)",
        2,
    ),
    (
        "patterns_match_virtual_objects",
        "
class Point:
    __match_args__ = ('x', 'y')
    def __init__(self, x, y):
        self.x = x
        self.y = y
def run(total):
    for n in range(1000):
        match Point(n * 0.5, (1, 2j)):
            case Point(x, [1, z]):
                total += x + (z * z).real
run(0.0)",
        2,
    ),
    (
        "awaiting_is_inlined",
        "
async def half(x):
    return x * 0.5
async def run(total):
    for n in range(1000):
        total += await half(n)
next(run(0.0).__await__(), None)",
        2,
    ),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    LOOPS.into_iter().map(|(name, source, most_guards)| {
        Trial::test(format!("loops::{name}"), move || {
            let log = finish(sidewinder(&std::env::temp_dir()).args(["--jit-log", "-", "-c", source])).stderr;
            let (_, body) = log.split_once("\nlabel ").ok_or(format!("no loop was peeled:\n{log}"))?;
            let operations: Vec<_> = body.lines().skip(1).take_while(|line| !line.starts_with("jump ")).collect();
            let count = |words: &[&str]| {
                let uncommented = operations.iter().filter_map(|line| line.split('#').next());
                uncommented.filter(|line| line.split(' ').any(|word| words.contains(&word))).count()
            };
            assert_eq!(
                count(&["new", "call", "call_if", "call_indirect", "call_trace", "box_float", "stack_load"]),
                0,
                "{log}"
            );
            assert!((1..=most_guards).contains(&count(&["guard_true", "guard_false"])), "{log}");
            Ok(())
        })
    })
}
