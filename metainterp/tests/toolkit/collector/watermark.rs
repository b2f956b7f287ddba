//! Deep stacks, of which a minor collection scans only the part that may have changed.

use super::check;

#[test]
fn each_frame_keeps_what_it_makes_before_and_after_its_callee_collects() {
    let source = "(def fresh (n) (set p (pair n 0)) (set-rest-opaquely p 0) p)
        (def down (n) (set before (fresh n)) (minor) (set below (if n (down (- n 1)) 0))
            (set after (fresh n)) (minor) (minor) (+ below (+ (first before) (first after))))
        (def main () (tuple (down 900) (down 900)))";
    check(source, &[], "(tuple 810900 810900)", |jit| jit.functions > 0 && jit.aborts == 0);
}

#[test]
fn a_frame_that_is_lent_to_a_loop_is_scanned_again() {
    // The two loops pass `p` to each other in the first slot of the frame, which a function's trace has pushed.
    let source = "(def down (p n) (set sum 0)
            (for round 3 (set p (pair n 0))
                (for i 3 (minor) (set sum (+ sum (first p))))
                (if (* n (= round 1)) (set sum (+ sum (down 0 (- n 1)))) 0))
            sum)
        (def main () (tuple (down 0 500) (down 0 500)))";
    check(source, &[], "(tuple 1127250 1127250)", |jit| jit.functions > 0 && jit.loops > 0 && jit.aborts == 0);
}

#[test]
fn a_callee_that_leaves_compiled_code_keeps_its_frame() {
    let source = "(def down (p n rare) (set sum 0)
            (for i 4 (minor)
                (if (* (= i 2) (= (% n 50) rare)) (do (set p (pair n 0)) (minor) (set sum (+ sum (first p)))) 0))
            (if n (+ sum (down 0 (- n 1) rare)) sum))
        (def main () (tuple (down 0 900 -1) (down 0 900 0)))";
    check(source, &[], "(tuple 0 8550)", |jit| jit.functions > 0 && jit.loops > 0 && jit.exits > 0);
}

/// At the bottom, when every frame has been scanned, each seventh gets a young object that nothing else holds.
#[track_caller]
fn check_deep_writes(descent: &str) {
    let source = format!(
        "(def plant (depth) (set target (frame depth)) (minor) (frame-set target 0 (pair 1 0)) (minor))
        (def bottom () (minor) (for i 100 (plant (+ 3 (* i 7)))) 0)
        (def down (p n) (set below 0) {descent} (+ below (first p)))
        (def main () (set zero (pair 0 0)) (set $zero zero) (tuple (down zero 800) (down zero 800)))"
    );
    check(&source, &[], "(tuple 100 100)", |jit| jit.functions > 0 && jit.forced > 0);
}

#[test]
fn a_write_to_a_deep_frame_is_seen() {
    check_deep_writes("(set below (if n (down $zero (- n 1)) (bottom)))");
}

#[test]
fn a_write_to_a_deep_frame_that_is_in_a_loop_is_seen() {
    check_deep_writes("(for i 4 (if (= i 3) (set below (if n (down $zero (- n 1)) (bottom))) 0))");
}
