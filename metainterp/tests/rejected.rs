//! Mistakes that would corrupt the heap or miscompile a trace. Invariant: each is a compile error, for its own reason.
//!
//! `TRYBUILD=overwrite` updates the expected messages.

#[test]
fn mistakes_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/rejected/*.rs");
}
