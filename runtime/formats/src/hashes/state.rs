//! The crates' hash functions, behind one trait.

use sha2::digest::core_api::BlockSizeUser;
use sha2::digest::{Digest, ExtendableOutput, Update};

pub(super) trait State: Send {
    fn absorb(&mut self, bytes: &[u8]);
    /// `length` matters only to one whose digest has no fixed size.
    fn output(&self, length: usize) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn State>;
    fn block_size(&self) -> usize;
}

#[derive(Clone, Default)]
pub(super) struct Fixed<D>(D);

impl<D: Digest + BlockSizeUser + Clone + Send + 'static> State for Fixed<D> {
    fn absorb(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn output(&self, _length: usize) -> Vec<u8> {
        self.0.clone().finalize().to_vec()
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn block_size(&self) -> usize {
        D::block_size()
    }
}

#[derive(Clone, Default)]
pub(super) struct Extendable<D>(D);

impl<D: ExtendableOutput + Update + BlockSizeUser + Clone + Send + 'static> State for Extendable<D> {
    fn absorb(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn output(&self, length: usize) -> Vec<u8> {
        self.0.clone().finalize_boxed(length).into()
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn block_size(&self) -> usize {
        D::block_size()
    }
}

macro_rules! blake2 {
    ($($library:ident)*) => {$(
        impl State for $library::State {
            fn absorb(&mut self, bytes: &[u8]) {
                self.update(bytes);
            }

            fn output(&self, _length: usize) -> Vec<u8> {
                self.finalize().as_bytes().to_vec()
            }

            fn duplicate(&self) -> Box<dyn State> {
                Box::new(self.clone())
            }

            fn block_size(&self) -> usize {
                $library::BLOCKBYTES
            }
        }
    )*};
}

blake2!(blake2b_simd blake2s_simd);
