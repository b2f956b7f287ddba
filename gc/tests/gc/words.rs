//! The encoding of ints, floats and immediates.

use crate::{TINY_NURSERY, heap};
use sidewinder_gc::{Array, Value, collects, entry};

#[test]
fn an_int_fits_if_it_needs_at_most_63_bits() {
    for n in [0, 1, -1, i32::MAX.into(), i32::MIN.into(), Value::MAX_INT, Value::MIN_INT] {
        let value = Value::from_i64(n).unwrap();
        assert_eq!((value.int(), value.float(), value.object().is_some()), (Some(n), None, false));
        assert_eq!(value, Value::from_small_i64(n));
    }
    for n in [Value::MAX_INT + 1, Value::MIN_INT - 1, i64::MAX, i64::MIN] {
        assert_eq!(Value::from_i64(n), None);
    }
}

#[test]
fn an_immediate_is_nothing_else() {
    for number in [0, 1, 2, (1 << 27) - 1] {
        let value = Value::immediate(number);
        assert_eq!((value.int(), value.float(), value.object().is_some()), (None, None, false));
        assert_eq!(value.is_null(), number == 0);
    }
}

#[test]
#[should_panic(expected = "below 2^27")]
fn higher_immediates_are_refused() {
    Value::immediate(1 << 27);
}

/// With no heap entered, boxing would panic.
#[test]
fn the_floats_that_must_fit_need_no_heap() {
    let (least, bound) = (2_f64.powi(-127), 2_f64.powi(129));
    for magnitude in [0.0, 1.0, 0.1, least, bound.next_down(), 5e-324, f64::MAX, f64::INFINITY, f64::NAN] {
        for x in [magnitude, -magnitude] {
            assert_eq!(Value::from_f64(x).float().map(f64::to_bits), Some(x.to_bits()));
        }
    }
}

#[test]
fn every_float_round_trips_and_is_boxed_by_its_exponent_alone() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let mut rng = fastrand::Rng::with_seed(0);
        for sign_and_exponent in 0..4096_u64 {
            let fits = matches!(sign_and_exponent & 0x7ff, 0..128 | 896..1152 | 1920..);
            for fraction in [0, 1, (1 << 52) - 1, rng.u64(..1 << 52)] {
                let bits = sign_and_exponent << 52 | fraction;
                let [value, twin, other] = [bits, bits, bits ^ 1].map(|bits| Value::from_f64(f64::from_bits(bits)));
                assert_eq!((value.float().map(f64::to_bits), value.int()), (Some(bits), None));
                assert_eq!((value.object().is_none(), value == twin), (fits, fits), "{bits:#x}");
                assert!(value.is(twin) && !value.is(other), "{bits:#x}");
            }
        }
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn another_object_is_no_number() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let [value, other] = [Array::new(1).value(), Array::new(1).value()];
        assert_eq!((value.int(), value.float(), value.is(value), value.is(other)), (None, None, true, false));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
