//! `_pbkdf2`, which gives `hashlib` what CPython's takes from OpenSSL.

use crate::to_bytes;
use sha2::Digest;
use sidewinder_builtins::Buffer;
use sidewinder_core::prelude::*;

#[builtin(name = "_pbkdf2")]
pub(super) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![pbkdf2_hmac]);
}

type Derivation = fn(&[u8], &[u8], u32, &mut [u8]);

/// With the size of its digest.
fn derivation(algorithm: &str) -> Option<(Derivation, usize)> {
    macro_rules! choose {
        ($($name:literal $Digest:ty),*) => {
            match algorithm.to_lowercase().replace(['-', '_'], "").as_str() {
                $($name => Some((pbkdf2::pbkdf2_hmac::<$Digest>, <$Digest>::output_size())),)*
                _ => None,
            }
        };
    }
    choose!(
        "md5" md5::Md5, "sha1" sha1::Sha1, "sha224" sha2::Sha224, "sha256" sha2::Sha256, "sha384" sha2::Sha384,
        "sha512" sha2::Sha512, "sha3256" sha3::Sha3_256, "sha3512" sha3::Sha3_512
    )
}

fn positive(what: &str, number: i64) -> Result<u32> {
    match i32::try_from(number) {
        _ if number < 1 => Err(Type::ValueError.error(format!("{what} must be greater than 0."))),
        Ok(fitting) => Ok(fitting as u32),
        Err(_) => Err(Type::OverflowError.error(format!("{what} is too great."))),
    }
}

#[builtin]
fn pbkdf2_hmac(
    cx: Cx,
    #[named] hash_name: Str,
    #[named] password: Buffer,
    #[named] salt: Buffer,
    #[named] iterations: i64,
    #[named] dklen: Option<Value>,
) -> Result<Bytes> {
    let complaint = || Type::ValueError.error(format!("unsupported hash type {hash_name}"));
    let (derive, digest_size) = derivation(&hash_name.to_string()).ok_or_else(complaint)?;
    let rounds = positive("iteration value", iterations)?;
    let length = match dklen.filter(|&length| length != NONE) {
        Some(length) => positive("key length", to_index(cx, length)?)? as usize,
        None => digest_size,
    };
    check_size(length)?;
    let (secret, spice) = (password.to_vec(), salt.to_vec());
    let work = move || {
        let mut key = vec![0; length];
        derive(&secret, &spice, rounds, &mut key);
        key
    };
    let key: Vec<u8> = blocking(cx, work);
    to_bytes(&key)
}
