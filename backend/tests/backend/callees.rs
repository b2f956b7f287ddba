//! What callees see and give, spelled out, since two CPUs could agree on something wrong.

use crate::describe::Token;
use crate::machine;
use crate::written::{FIRST_EXIT, compile, entry, finished, on_each_cpu, parse, run, word};
use sidewinder_backend::Storage::{F64, I8, I32, I64, U16, Value};
use sidewinder_backend::{CallDescr, CodeId, Convention, Descrs, Effects, ExitId, Storage};
use sidewinder_gc::raw::Cx;
use sidewinder_gc::{Handle, Native};
use std::ffi::{CStr, c_char, c_int};
use std::num::NonZeroU32;
use std::sync::Arc;

unsafe extern "C" {
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
    fn ldiv(dividend: i64, divisor: i64) -> Division;
}

#[repr(C)]
struct Division(i64, i64);

fn add(descrs: &mut Descrs, name: &'static str, function: *const (), arguments: &[Storage], results: &[Storage]) {
    let (address, arguments, results) = (function as usize, arguments.to_vec(), results.to_vec());
    let (convention, effects) = (Convention::SystemV, Effects::Anything);
    descrs.call(CallDescr::new(name, address, convention, arguments, results, effects));
}

fn float(x: f64) -> Token {
    Token::Float(x.to_bits())
}

#[test]
fn a_variadic_function_gets_arguments_in_registers_and_on_the_stack() {
    on_each_cpu(|| {
        let (mut descrs, mut buffer) = (Descrs::default(), [0_u8; 80]);
        let arguments = [[I64, I64, I64, I32, I8, U16, I64].as_slice(), &[F64; 9], &[I32]].concat();
        add(&mut descrs, "snprintf", snprintf as *const (), &arguments, &[I32]);
        let format = c"%d %d %d %ld %g %g %g %g %g %g %g %g %g %d";
        let text = format!(
            "v0 = input; i1 = untag_int v0; f2 = int_to_float i1
            c3 = call snprintf [{}, 80, {}, i1, 255, -1, 5000000000, f2, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, f2, i1]
            i4 = result c3, 0; v5 = tag_int i4; finish 1, v5",
            buffer.as_mut_ptr() as usize,
            format.as_ptr() as usize,
        );
        machine::compile(&parse(&text, &descrs), &descrs, entry(0));
        let expected = c"-7 -1 65535 5000000000 -7 1.5 2.5 3.5 4.5 5.5 6.5 7.5 -7 -7";
        assert_eq!(run(-7), finished(expected.count_bytes() as i32));
        assert_eq!(CStr::from_bytes_until_nul(&buffer), Ok(expected));
    });
}

#[test]
fn a_struct_comes_back_in_two_registers_and_narrow_parts_are_extended() {
    on_each_cpu(|| {
        let mut descrs = Descrs::default();
        add(&mut descrs, "ldiv", ldiv as *const (), &[I64, I64], &[I8, U16]);
        let text = "v0 = input; c1 = call ldiv [-2563, 10]; i2 = result c1, 1; i3 = result c1, 0
            c4 = call ldiv [1307, 10]; i5 = result c4, 0; guard_true 0 [i3, i2, i5]; finish 1, v0";
        machine::compile(&parse(text, &descrs), &descrs, entry(0));
        assert_eq!(run(0), [Token::Exit(FIRST_EXIT), Token::Int(0), Token::Int(65533), Token::Int(-126)]);
    });
}

#[test]
fn narrow_arguments_are_cut_to_size() {
    on_each_cpu(|| {
        let text = "v0 = input; c1 = call c_narrow [-1, 128, -1, 32768, -1, 2147483648, 383, 65537, -5]
            c2 = call c_int_float [0.1, 4294967295]; finish 1, v0";
        compile(entry(0), text);
        let ints = [255, -128, 65535, -32768, 4_294_967_295, -2_147_483_648, 127, 1, -5].map(Token::Int);
        let second = [Token::Event("c_int_float", 0), float(0.1_f32.into()), Token::Int(-1)];
        assert_eq!(run(1), [&[Token::Event("c_narrow", 0)], &ints[..], &second, &finished(1)].concat());
    });
}

#[test]
fn a_callee_peeks_at_the_caller_of_its_caller_and_forces_it() {
    extern "C" fn force_outer() {
        let cpu = machine::cpu();
        // SAFETY: its descr lets it do anything, and both activations wait until it returns.
        unsafe {
            let inner = cpu.waiting(None).unwrap();
            let outer = cpu.waiting(Some(inner)).unwrap();
            assert_eq!((inner.code, inner.is_outermost, inner.guard), (CodeId(1), false, None));
            let exit = ExitId { code: CodeId(0), guard: 1 };
            assert_eq!((outer.is_outermost, outer.guard, outer.token), (true, Some(exit), None));
            assert_eq!(cpu.waiting(Some(outer)), None);
            assert_eq!([0, 1, 2, 3].map(|index| cpu.peek(outer, index)), [21, 0, 0, 9]);
            cpu.force(outer, NonZeroU32::new(77).unwrap());
            assert_eq!(cpu.waiting(Some(inner)).unwrap().token, NonZeroU32::new(77));
        }
    }
    on_each_cpu(|| {
        let outer = "v0 = input; i1 = untag_int v0; guard_true 1 []; c3 = call_trace 1 [v0]; v4 = result c3, 1
            guard_not_forced [i1, _, v4, 9]; finish 0, v0";
        compile(entry(0), outer);
        let mut descrs = Descrs::default();
        add(&mut descrs, "force_outer", force_outer as *const (), &[], &[]);
        machine::compile(&parse("v0 = input; c1 = call force_outer []; finish 1, v0", &descrs), &descrs, entry(1));
        let [forced, exit] = [Token::Event("forced", 77), Token::Exit(ExitId { code: CodeId(0), guard: 1 })];
        assert_eq!(run(21), [forced, exit, Token::Int(21), Token::Int(0), word(21), Token::Int(9)]);
    });
}

#[test]
fn keep_alive_keeps_an_object_that_nothing_else_uses() {
    thread_local! {
        static SHARED: Arc<()> = Arc::default();
    }
    extern "C" fn make_owner() -> u64 {
        Native::new(SHARED.with(Arc::clone)).reference().bits()
    }
    extern "C" fn count_owners() -> usize {
        // SAFETY: its descr lets it do anything, and it holds no reference.
        unsafe { Cx::assume() }.collect();
        SHARED.with(Arc::strong_count) - 1
    }
    on_each_cpu(|| {
        let mut descrs = Descrs::default();
        add(&mut descrs, "make_owner", make_owner as *const (), &[], &[Value]);
        add(&mut descrs, "count_owners", count_owners as *const (), &[], &[I64]);
        let text = "v0 = input; c1 = call make_owner []; v2 = result c1, 0
            c3 = call count_owners []; i4 = result c3, 0; keep_alive v2; v5 = tag_int i4; finish 1, v5";
        machine::compile(&parse(text, &descrs), &descrs, entry(0));
        assert_eq!(run(0), finished(1));
        assert_eq!(count_owners(), 0);
    });
}
