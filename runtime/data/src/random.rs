//! `_random`: the Mersenne Twister, MT19937. Invariant: a seed gives the numbers that it gives in CPython.
//!
//! The state is on the heap, and not in a crate's generator, since programs read and write it and traces step it inline.

use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use rustix::rand::{GetRandomFlags, getrandom};
use sidewinder_core::prelude::*;

const DEGREE: usize = 624;
const MIDDLE: usize = 397;
const TWIST: u32 = 0x9908_b0df;
const TOP_BIT: u32 = 1 << 31;

#[object]
struct TwisterState {
    words: [u32],
}

#[object]
struct Twister {
    #[immutable]
    state: TwisterState,
    /// How many of the state's words have been used.
    index: usize,
}

sidewinder_core::builtin_handles!(Twister "_random.Random");

#[builtin(name = "_random")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    let members = definitions![new, init, seed, random, getrandbits, getstate, setstate];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<Twister>("_random.Random"), members));
}

#[traced]
impl Twister {
    #[inline]
    fn next_word(self) -> u32 {
        self.refill(self.index() >= DEGREE);
        let index = self.index();
        self.set_index(index + 1);
        let mut word = self.state().get(index);
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }

    #[residual(conditional, writes(Twister.index, TwisterState.words))]
    fn refill(self, _is_used_up: bool) {
        let state = self.state();
        let words = state.words().cells();
        for index in 0..DEGREE {
            let joined = words[index].get() & TOP_BIT | words[(index + 1) % DEGREE].get() & !TOP_BIT;
            words[index].set(words[(index + MIDDLE) % DEGREE].get() ^ (joined >> 1) ^ ((joined & 1) * TWIST));
        }
        self.set_index(0);
    }
}

/// The initialization by an array that the generator's authors define.
fn spread(key: &[u32]) -> [u32; DEGREE] {
    let mixed = |previous: u32, factor: u32| (previous ^ previous >> 30).wrapping_mul(factor);
    let mut words = [19_650_218; DEGREE];
    (1..DEGREE).for_each(|index| words[index] = mixed(words[index - 1], 1_812_433_253).wrapping_add(index as u32));
    let key_rounds = key.len().max(DEGREE);
    for round in 0..key_rounds + DEGREE - 1 {
        let (index, part) = (round % (DEGREE - 1) + 1, round % key.len());
        words[index] = if round < key_rounds {
            (words[index] ^ mixed(words[index - 1], 1_664_525)).wrapping_add(key[part]).wrapping_add(part as u32)
        } else {
            (words[index] ^ mixed(words[index - 1], 1_566_083_941)).wrapping_sub(index as u32)
        };
        if index == DEGREE - 1 {
            words[0] = words[index];
        }
    }
    words[0] = TOP_BIT;
    words
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Twister> {
    Ok(Twister::new_as(record_for::<Twister>(class)?, TwisterState::new(DEGREE), 0))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Twister, x: Option<Value>) -> Result<()> {
    seed(cx, this, x)
}

#[builtin]
fn seed(cx: Cx, this: Twister, n: Option<Value>) -> Result<()> {
    let bytes: Vec<u8> = match n.filter(|&n| n != NONE) {
        Some(n) if let Some(number) = as_big(n) => number.unsigned_abs().to_le_bytes().into(),
        Some(n) => UBig::from(hash_of(cx, n)? as u64).to_le_bytes().into(),
        None => {
            // The kernel never cuts short a request of this size.
            let mut entropy = vec![0; 256];
            let outcome = rustix::io::retry_on_intr(|| getrandom(&mut entropy[..], GetRandomFlags::empty()));
            outcome.map_err(|error| Type::OSError.error(format!("cannot seed from the system: {error}")))?;
            entropy
        }
    };
    let word = |part: &[u8]| part.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let key: Vec<u32> = bytes.chunks(4).map(word).chain(bytes.is_empty().then_some(0)).collect();
    this.state().words().copy_from_slice(&spread(&key));
    this.set_index(DEGREE);
    Ok(())
}

#[builtin(traced)]
fn random(this: Twister) -> f64 {
    let high = (this.next_word() >> 5) as i64;
    let low = (this.next_word() >> 6) as i64;
    (high << 26 | low) as f64 * const { 1.0 / (1_u64 << 53) as f64 }
}

#[builtin(traced)]
fn getrandbits(cx: Cx, this: Twister, k: Value) -> Result<Value> {
    match k.int() {
        Some(count) if 0 < count && count <= 32 => Ok(from_length((this.next_word() >> (32 - count)) as usize)),
        _ => many_bits(cx, this, k),
    }
}

#[residual]
fn many_bits(cx: Cx, twister: Twister, count: Value) -> Result<Value> {
    let count = as_big(to_integer(cx, count)?).expect("it is an int");
    let count = UBig::try_from(count).map_err(|_| Type::ValueError.error("Cannot convert negative int"))?;
    let count = usize::try_from(count).map_err(|_| Type::OverflowError.error("Python int too large for C uint64_t"))?;
    check_size(count / 8)?;
    let word = |start: usize| (twister.next_word() >> (start + 32).saturating_sub(count)).to_le_bytes();
    from_big(&UBig::from_le_bytes(&(0..count).step_by(32).flat_map(word).collect::<Vec<_>>()).into())
}

#[builtin]
fn getstate(this: Twister) -> Tuple {
    let words = (0..DEGREE).map(|index| this.state().get(index) as usize);
    Tuple::new(&words.chain([this.index()]).map(from_length).collect::<Vec<_>>())
}

#[builtin]
fn setstate(cx: Cx, this: Twister, state: Value) -> Result<()> {
    let state = Tuple::of(state).ok_or_else(|| Type::TypeError.error("state vector must be a tuple"))?;
    if state.len() != DEGREE + 1 {
        return Err(Type::ValueError.error("state vector is the wrong size"));
    }
    let word = |&item: &Value| {
        let number = as_big(item).ok_or_else(|| Type::TypeError.error("an integer is required"))?;
        let complaint = |_| Type::OverflowError.error("Python int too large to convert to C unsigned long");
        Ok(u64::try_from(number).map_err(complaint)? as u32)
    };
    let words = state.items()[..DEGREE].iter().map(word).collect::<Result<Vec<u32>>>()?;
    let index = usize::try_from(to_index(cx, state.get(DEGREE))?).ok().filter(|&index| index <= DEGREE);
    this.set_index(index.ok_or_else(|| Type::ValueError.error("invalid state"))?);
    this.state().words().copy_from_slice(&words);
    Ok(())
}
