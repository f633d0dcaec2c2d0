//! The simd helper: a direct call if possible, and cryptd if not.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Acquire};

use kcrypt::registry::{Aead, Descriptor, Handle, Kind, Skcipher};
use kcrypt::{Buffers, Driver, Error, Flags, simd_usable};
use kcrypt_core::context;

use crate::cryptd::Queue;
use crate::{Completion, Cryptd, Direction, Request, Submitted};

/// An asynchronous key for an skcipher or AEAD, like a transform of Linux's `crypto/simd.c`.
///
/// Requests that are in cryptd keep the key alive after this is dropped.
#[derive(Debug)]
pub struct SimdHelper {
    transform: Arc<Transform>,
    queue: Queue,
}

impl SimdHelper {
    /// Sets `key` up for a driver, or for the one inside a wrapper from
    /// [`register_simd_helper`](crate::register_simd_helper). This never queues.
    ///
    /// # Errors
    /// Those of [`Descriptor::skcipher`]; [`Error::WrongKind`] for a hash.
    pub fn new(
        descriptor: &'static Descriptor,
        key: &[u8],
        cryptd: &Cryptd,
    ) -> Result<Self, Error> {
        let is_wrapper = descriptor.driver().flags().contains(Flags::ASYNC);
        let real = descriptor.child().filter(|_| is_wrapper);
        let real = real.unwrap_or(descriptor);
        let key = match real.kind() {
            Kind::Aead => Key::Aead(real.aead(key)?),
            _ => Key::Skcipher(real.skcipher(key)?),
        };
        let queued = AtomicUsize::new(0);
        Ok(Self {
            transform: Arc::new(Transform { key, queued }),
            queue: cryptd.queue.clone(),
        })
    }

    /// The driver that does the work.
    #[must_use]
    pub fn driver(&self) -> &'static Driver {
        match &self.transform.key {
            Key::Skcipher(key) => key.driver(),
            Key::Aead(key) => key.driver(),
        }
    }

    /// Runs `request` now, or queues it: if SIMD is unusable, or if the caller is atomic and this
    /// key still has requests in cryptd. So a softirq's requests stay in order, while a
    /// preemptible task may overtake.
    ///
    /// It neither allocates nor blocks. On Linux it is async-signal-safe.
    #[inline]
    pub fn submit(&self, mut request: Box<Request>, completion: &Completion) -> Submitted {
        if !simd_usable() || (self.transform.queued.load(Acquire) != 0 && in_atomic()) {
            return self.queue.push(request, &self.transform, completion);
        }
        request.result = self.transform.run(&mut request);
        Submitted::Done(request)
    }
}

fn in_atomic() -> bool {
    !context::preemptible()
}

#[derive(Debug)]
enum Key {
    Skcipher(Handle<'static, dyn Skcipher>),
    Aead(Handle<'static, dyn Aead>),
}

/// What a helper shares with its queued requests.
#[derive(Debug)]
pub(crate) struct Transform {
    key: Key,
    /// Requests whose completion has not yet returned.
    pub queued: AtomicUsize,
}

impl Transform {
    #[inline]
    pub fn run(&self, request: &mut Request) -> Result<(), Error> {
        let Request { iv, aad, tag, .. } = request;
        let text = Buffers::in_place(&mut request.text);
        match (&self.key, request.direction) {
            (Key::Skcipher(key), Direction::Encrypt) => key.encrypt(iv, text),
            (Key::Skcipher(key), Direction::Decrypt) => key.decrypt(iv, text),
            (Key::Aead(key), Direction::Encrypt) => key.seal(iv, &[aad], text, tag),
            (Key::Aead(key), Direction::Decrypt) => key.open(iv, &[aad], text, tag),
        }
    }
}
