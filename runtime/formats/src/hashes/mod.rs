//! The modules behind `hashlib`. Invariant: every hash object has one layout, and its class only says what it is called.

mod blake2;
mod derivation;
mod state;

use crate::to_bytes;
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;
use sidewinder_gc::Native;
use state::{Extendable, Fixed, State};
use std::cell::RefCell;

pub(crate) const MODULES: &[Definition] =
    definitions![md5_module, sha1_module, sha2_module, sha3_module, blake2::initialize, derivation::initialize];

const SHARED: &[Definition] = definitions![update, copy, name, block_size, digest_size];
const OF_FIXED_SIZE: &[Definition] = definitions![digest, hexdigest];
const MAX_DIGEST_LENGTH: usize = (1 << 29) - 1;

#[object]
struct Hasher {
    #[immutable]
    name: Str,
    #[immutable]
    state: Native<RefCell<Box<dyn State>>>,
}

sidewinder_core::builtin_handles!(Hasher "HASH");

#[collects]
fn make_class(cx: Cx, class_name: &'static str, members: &'static [Definition]) -> Class {
    let class = Class::builtin(cx, ClassSpec::of::<Hasher>(class_name).sealed(), SHARED);
    class.define(cx, members);
    vm().extensions().insert_name(cx, Str::interned(class_name), class.value());
    class
}

/// `data` and `string` are two names for the first input.
#[collects]
fn begin(cx: Cx, hasher: Hasher, data: Option<Value>, string: Option<Value>) -> Result<Hasher> {
    if data.is_some() && string.is_some() {
        return Err(Type::TypeError.error(
            "'data' and 'string' are mutually exclusive and support for 'string' keyword parameter is slated for \
             removal in a future version.",
        ));
    } else if let Some(input) = data.or(string) {
        update(cx, hasher, input)?;
    }
    Ok(hasher)
}

fn hasher(class: Class, algorithm: &str, state: impl State + 'static) -> Hasher {
    Hasher::new_as(class.instance_record(), Str::interned(algorithm), Native::new(RefCell::new(Box::new(state))))
}

macro_rules! function_modules {
    ($($initialize:ident $module_name:literal { $($function:ident $algorithm:literal $Digest:ty, $class:literal as $alias:literal;)* })*) => {$(
        #[builtin(name = $module_name)]
        fn $initialize(cx: Cx, module: Module) {
            $(module.add(cx, $alias, make_class(cx, $class, OF_FIXED_SIZE).value());)*
            module.define(cx, definitions![$($function),*]);
        }

        $(
            #[builtin(name = $algorithm)]
            fn $function(
                cx: Cx,
                #[named] data: Option<Value>,
                #[keyword] usedforsecurity: Option<bool>,
                #[keyword] string: Option<Value>,
            ) -> Result<Hasher> {
                _ = usedforsecurity;
                begin(cx, hasher(kept_class($class), $algorithm, Fixed::<$Digest>::default()), data, string)
            }
        )*
    )*};
}

function_modules! {
    md5_module "_md5" { new_md5 "md5" md5::Md5, "_md5.md5" as "MD5Type"; }
    sha1_module "_sha1" { new_sha1 "sha1" sha1::Sha1, "_sha1.sha1" as "SHA1Type"; }
    sha2_module "_sha2" {
        new_sha224 "sha224" sha2::Sha224, "_sha2.SHA224Type" as "SHA224Type";
        new_sha256 "sha256" sha2::Sha256, "_sha2.SHA256Type" as "SHA256Type";
        new_sha384 "sha384" sha2::Sha384, "_sha2.SHA384Type" as "SHA384Type";
        new_sha512 "sha512" sha2::Sha512, "_sha2.SHA512Type" as "SHA512Type";
    }
}

macro_rules! sponges {
    ($($new:ident $class:literal $State:ty, $outputs:expr;)*) => {
        #[builtin(name = "_sha3")]
        fn sha3_module(cx: Cx, module: Module) {
            $(
                let class = make_class(cx, $class, $outputs);
                class.define(cx, definitions![$new, rate_bits, capacity_bits, suffix]);
                module.add_class(cx, class);
            )*
        }

        $(
            #[builtin(static_method, name = "__new__")]
            fn $new(
                cx: Cx,
                _class: Class,
                #[named] data: Option<Value>,
                #[keyword] usedforsecurity: Option<bool>,
                #[keyword] string: Option<Value>,
            ) -> Result<Hasher> {
                _ = usedforsecurity;
                begin(cx, hasher(kept_class($class), stringify!($new), <$State>::default()), data, string)
            }
        )*
    };
}

const OF_ANY_SIZE: &[Definition] = definitions![digest_of_length, hexdigest_of_length];

sponges! {
    sha3_224 "_sha3.sha3_224" Fixed<sha3::Sha3_224>, OF_FIXED_SIZE;
    sha3_256 "_sha3.sha3_256" Fixed<sha3::Sha3_256>, OF_FIXED_SIZE;
    sha3_384 "_sha3.sha3_384" Fixed<sha3::Sha3_384>, OF_FIXED_SIZE;
    sha3_512 "_sha3.sha3_512" Fixed<sha3::Sha3_512>, OF_FIXED_SIZE;
    shake_128 "_sha3.shake_128" Extendable<sha3::Shake128>, OF_ANY_SIZE;
    shake_256 "_sha3.shake_256" Extendable<sha3::Shake256>, OF_ANY_SIZE;
}

#[builtin]
fn update(cx: Cx, this: Hasher, data: Value) -> Result<()> {
    if Str::of(data).is_some() {
        return Err(Type::TypeError.error("Strings must be encoded before hashing"));
    } else if !Buffer::is_offered_by(data) {
        return Err(Type::TypeError.error("object supporting the buffer API required"));
    }
    let input = Buffer::of(cx, data)?;
    this.state().get().borrow_mut().absorb(&input.contents());
    Ok(())
}

#[builtin]
fn copy(this: Hasher) -> Hasher {
    Hasher::new_as(this.record(), this.name(), Native::new(RefCell::new(this.state().get().borrow().duplicate())))
}

fn output(hasher: Hasher, length: i64) -> Result<Vec<u8>> {
    let length = usize::try_from(length).map_err(|_| Type::ValueError.error("Cannot convert negative int"))?;
    if length > MAX_DIGEST_LENGTH {
        return Err(Type::ValueError.error("length is too large"));
    }
    Ok(hasher.state().get().borrow().output(length))
}

#[builtin(name = "digest")]
fn digest_of_length(this: Hasher, #[named] length: i64) -> Result<Bytes> {
    to_bytes(&output(this, length)?)
}

#[builtin(name = "hexdigest")]
fn hexdigest_of_length(this: Hasher, #[named] length: i64) -> Result<Str> {
    let digits = |byte: u8| [byte >> 4, byte & 0xf].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    Ok(Str::from_units(&output(this, length)?.into_iter().flat_map(digits).collect::<Vec<_>>()))
}

#[builtin]
fn digest(this: Hasher) -> Result<Bytes> {
    digest_of_length(this, 0)
}

#[builtin]
fn hexdigest(this: Hasher) -> Result<Str> {
    hexdigest_of_length(this, 0)
}

#[builtin(getter)]
fn name(this: Hasher) -> Str {
    this.name()
}

#[builtin(getter)]
fn block_size(this: Hasher) -> usize {
    this.state().get().borrow().block_size()
}

#[builtin(getter)]
fn digest_size(this: Hasher) -> usize {
    this.state().get().borrow().output(0).len()
}

#[builtin(getter, name = "_rate_bits")]
fn rate_bits(this: Hasher) -> usize {
    block_size(this) * 8
}

#[builtin(getter, name = "_capacity_bits")]
fn capacity_bits(this: Hasher) -> usize {
    const KECCAK_WIDTH: usize = 1600;
    KECCAK_WIDTH - rate_bits(this)
}

/// The bits that end a message, and tell SHAKE from SHA-3.
#[builtin(getter, name = "_suffix")]
fn suffix(this: Hasher) -> Bytes {
    Bytes::new(if digest_size(this) == 0 { &[0x1f] } else { &[0x06] })
}
