//! Random programs, judged by the plain interpreter. Invariant: each one ends, since loops are counted and a function
//! calls only earlier ones, or itself with less fuel.
//!
//! `TOOLKIT_PROGRAMS` sets how many are run, and `TOOLKIT_SEED` the first seed.

use crate::harness::{configurations, options, run, run_with};
use fastrand::Rng;
use sidewinder_metainterp::{Mode, Thresholds};

const NUMBERS: [&str; 3] = ["a", "b", "c"];
const PAIRS: [&str; 3] = ["p", "q", "r"];
const LITERALS: [&str; 14] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "7",
    "8",
    "-100",
    "255",
    "4611686018427387903",
    "-4611686018427387904",
    "3037000500",
    "0.5",
    "1e200",
];
/// Every function has these variables, besides `n` (fuel), `i` (the turn), `a` and `p`, which are its parameters.
const PROLOGUE: &str = "(set b 1) (set c i) (set sum 0) (set q (pair 2 3)) (set r p) (set v $v) (set o $o)";

struct Generator {
    rng: Rng,
    /// How many functions have been defined.
    functions: usize,
    /// How many more calls and loops this function may have.
    allowance: usize,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn spend(&mut self) -> bool {
        self.allowance.checked_sub(1).map(|left| self.allowance = left).is_some()
    }

    /// Most depend on the turn, so that a hot loop changes its behaviour.
    fn condition(&mut self, depth: u32) -> String {
        match self.rng.u32(..8) {
            0 | 1 => format!("(< i {})", self.rng.u32(290..450)),
            2 => format!("(= i {})", self.rng.u32(..450)),
            3 => format!("(% i {})", self.rng.u32(2..9)),
            4 => format!("(same {} {})", self.pair(depth), self.pair(depth)),
            5 => "(same (shape-of o) $s)".into(),
            _ => format!("({} {} {})", self.pick(&["<", "<", "="]), self.number(depth), self.number(depth)),
        }
    }

    fn how(&mut self) -> &'static str {
        self.pick(&["", "apply "])
    }

    fn frame(&mut self) -> String {
        let (how, depth) = (self.how(), self.rng.u32(..3));
        match self.rng.u32(..4) {
            0 => "$f".into(),
            1 => format!("(frame-caller ({how}frame {depth}))"),
            _ => format!("({how}frame {depth})"),
        }
    }

    fn parameter(&mut self, slot: usize, otherwise: &str) -> String {
        format!("(try ({}frame-get {} {slot}) error {otherwise})", self.how(), self.frame())
    }

    fn index(&mut self) -> &'static str {
        self.pick(&["0", "1", "2", "(% i 3)", "(& i 1)", "(+ (& i 1) 1)", "(/ i 140)"])
    }

    fn pair(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 1 } else { 9 }) {
            3 if self.rng.bool() => "$p".into(),
            0..4 => self.pick(&PAIRS).into(),
            4 | 5 => format!("(pair {} {})", self.number(depth - 1), self.number(depth - 1)),
            8 if self.rng.bool() => self.parameter(3, "q"),
            8 => format!("(referring-to {} {} i)", self.pair(depth - 1), self.pick(&["follow", "follow-opaquely"])),
            6 => format!("(first (pair {} 0))", self.pair(depth - 1)),
            _ => format!("(if {} {} {})", self.condition(depth - 1), self.pair(depth - 1), self.pair(depth - 1)),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 6 } else { 20 }) {
            0..3 => self.pick(&NUMBERS).into(),
            3 => self.pick(&["i", "i", "$g"]).into(),
            4 | 5 => self.pick(&LITERALS).into(),
            6..12 => {
                let operator = self.pick(&["+", "+", "-", "-", "*", "/", "%", "&", "^", ">>"]);
                format!("({operator} {} {})", self.number(inner), self.number(inner))
            }
            12 | 13 => format!("({} {})", self.pick(&["first", "rest", "rest"]), self.pair(inner)),
            14 => format!("(at {} {})", self.pick(&["v", "o"]), self.index()),
            15 => format!("(at (tuple {} b {}) {})", self.number(inner), self.number(inner), self.index()),
            16 => format!("(if {} {} {})", self.condition(inner), self.number(inner), self.number(inner)),
            17..20 if self.functions > 0 && self.spend() => {
                let (how, callee) =
                    (self.pick(&["", "", "", "apply ", "relay ", "relay apply "]), self.rng.usize(..self.functions));
                format!("({how}f{callee} {} i {} {})", self.rng.u32(..4), self.number(inner), self.pair(inner))
            }
            18 => self.parameter(2, "b"),
            19 => {
                format!("(try ({}{}) error error)", self.how(), self.pick(&["position 1", "position 2", "frame-pc $f"]))
            }
            _ => format!("(hash {})", self.number(inner)),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let statement = match self.rng.i32(-4..if depth == 0 { 18 } else { 25 }) {
            -4 => format!("({}frame-set {} 2 {})", self.how(), self.frame(), self.number(1)),
            -3 | -2 => {
                let (intruder, depth) = (self.pick(&["spy", "tamper"]), self.rng.u32(1..4));
                format!("(apply {intruder} (% i {}) {depth})", self.pick(&["2", "37", "390"]))
            }
            -1 => format!("(if (= (% i 130) {}) (set $f {}) 0)", self.rng.u32(..130), self.frame()),
            0..4 => format!("(set {} {})", self.pick(&NUMBERS), self.number(2)),
            4..7 => format!("(set sum (& (+ (* sum 31) (hash {})) 1073741823))", self.number(3)),
            7..10 => format!("(set {} {})", self.pick(&PAIRS), self.pair(2)),
            10 | 11 => format!("(set-rest {} {})", self.pair(1), self.number(2)),
            12 => format!("(put {} {} {})", self.pick(&["v", "o"]), self.index(), self.number(2)),
            13 => format!("(set-rest-opaquely {} {})", self.pair(1), self.number(1)),
            14 => format!("(set-rest {} {})", self.pair(1), self.pair(1)),
            15 => format!("(if (= (% i 150) {}) (set $g {}) 0)", self.rng.u32(..150), self.number(1)),
            16 | 17 => String::from(self.pick(&[
                "(reverse v)",
                "(reshape o $s)",
                "(reshape o $t)",
                "(do (set o (instance $t)) (put o 0 a) (put o 1 b) (put o 2 i))",
                "(do (set v (vector 3)) (put v 0 c) (put v 1 i) (put v 2 a))",
                "(set $p q)",
                "(do (set $v v) (set $o o))",
                "(set v $v)",
                "(set o $o)",
                "(set c (depth))",
                "(if (= i 333) (collect) 0)",
            ])),
            18 => format!("(if {} (raise {}) 0)", self.condition(1), self.number(1)),
            19 | 20 if self.spend() => {
                let count = self.pick(&["2", "(% i 4)", "(/ i 200)"]);
                format!("(for j{depth} {count} (set b (+ j{depth} i)) {})", self.block(depth - 1))
            }
            _ => format!("(if {} {} {})", self.condition(1), self.block(depth - 1), self.block(depth - 1)),
        };
        if self.rng.bool() { statement } else { format!("(try {statement} error (set sum (+ sum (hash error))))") }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements: Vec<_> = (0..self.rng.u32(1..=depth * 2 + 2)).map(|_| self.statement(depth)).collect();
        format!("(do {})", statements.join("\n  "))
    }

    fn function(&mut self) -> String {
        self.allowance = 2;
        let (number, body) = (self.functions, self.block(1));
        let recursion = self.rng.bool().then(|| format!("(if n (set b (f{number} (- n 1) i b q)) 0)"));
        let result = self.pick(&["sum", "(+ sum b)", "a", "(rest q)"]);
        // Variables that are live on entry leave too few registers for the arguments, so its traces get a real frame.
        let ballast: String = (0..self.rng.u32(..2) * 12).map(|k| format!("(set u{k} (hash u{k}))")).collect();
        self.functions += 1;
        format!(
            "(def f{number} (n i a p) {ballast} {PROLOGUE}\n  {body}\n  {} {result})\n",
            recursion.unwrap_or_default()
        )
    }

    fn program(&mut self) -> String {
        let functions: String = (0..self.rng.u32(..4)).map(|_| self.function()).collect();
        self.allowance = 3;
        let (limit, body) = (self.pick(&["4", "6", "100", "100"]), self.block(2));
        format!(
            "(def spy (wait depth) (if wait 0 (do (set-rest (frame-get (frame depth) 3) depth) (set-rest $p (frame-get (frame depth) 3)))))
(def tamper (wait depth) (if wait 0 (frame-set (frame depth) 2 (position depth))))
(def follow (reference i) (target reference))
(def follow-opaquely (reference i) (if (% i 60) (do (apply hash reference) $p) (apply target reference)))
{functions}(def turns (n i a p) (limit-calls {limit}) (set $f (frame 0)) (set $p (pair 4 5))
  (set $g 5) (set $s (shape)) (set $t (shape)) (set $v (vector 3)) (set $o (instance $s))
  (for i 3 (put $v i i) (put $o i i)) (set a 0) (set p (pair 0 1)) {PROLOGUE}
  (for i 460 (try {body} error (set sum (+ sum (hash error)))))
  (tuple sum a b c p q r v o $g $v $o (same p q) (same q r)))
(def main () (turns 0 0 0 0))"
        )
    }
}

/// Names the program if anything panics, the JIT included.
struct Blame<'a>(u64, &'a str);

impl Drop for Blame<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("TOOLKIT_SEED={} gives:\n{}", self.0, self.1);
        }
    }
}

#[test]
fn random_programs_give_what_the_interpreter_gives() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("a number"));
    let (first, count): (u64, u64) = (setting("TOOLKIT_SEED", 0), setting("TOOLKIT_PROGRAMS", 60));
    let (mut traces, mut forced, mut into_loops) = (0, 0, 0);
    for seed in first..first + count {
        let source = Generator { rng: Rng::with_seed(seed), functions: 0, allowance: 0 }.program();
        // A crash of machine code does not unwind.
        println!("seed {seed}");
        let (_blame, mut expected) = (Blame(seed, &source), None);
        for configuration in configurations() {
            let (result, statistics) = run(&source, &[], configuration);
            assert_eq!(*expected.get_or_insert(result.clone()), result, "in {configuration:?}");
            (traces, forced) = (traces + statistics.loops, forced + statistics.forced);
            into_loops += statistics.bridges_into_loops;
        }
        // Some faults show only in the turn that is recorded, and these record others.
        let mut rng = Rng::with_seed(seed);
        for most in [1, 8, 40] {
            let mut options = options((Mode::On, false));
            options.thresholds = Some(Thresholds::new(rng.u32(..most), rng.u32(..most)));
            assert_eq!(expected, Some(run_with(&source, &[], options.clone()).0), "with {options:?}");
        }
    }
    assert!(traces >= count, "the programs got hot");
    assert!(
        count < 20 || (forced * 2).min(into_loops) >= count,
        "{forced} were forced, and {into_loops} jumped to a label"
    );
}
