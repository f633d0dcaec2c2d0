//! Hashes and HMAC as Linux registers them. No call is refused, key set-up included.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::{Descriptor, DriverKey, Hash, HashRequest, Sizes};
use crate::drivers::{Blake2sTier, Compression};
use crate::lanes::WINDOW;
use crate::modes::HashFunction;
use crate::modes::hash::{Engine, Jobs, Running};
use crate::request::Entry;
use crate::secret::{Wiped, copy_secret};
use crate::{Driver, Error, Lengths, Section};

/// A row of the registry: a hash function, and what its key means.
pub(super) trait Keying: 'static {
    type Function: HashFunction;
    const DRIVERS: &[Driver];
    const ALGORITHM: &str = Self::DRIVERS[0].algorithm();
    const KEY_LENGTHS: &Lengths;

    fn set_key(tier: Tier<Self>, running: &mut Running<Tier<Self>>, key: &[u8]);
}

type Tier<K> = <<K as Keying>::Function as crate::modes::hash::Function>::Tier;

pub(super) struct Unkeyed<H>(PhantomData<H>);
pub(super) struct HmacOf<H>(PhantomData<H>);
pub(super) struct KeyedBlake2s<H>(PhantomData<H>);

impl<H: HashFunction> Keying for Unkeyed<H> {
    type Function = H;
    const DRIVERS: &[Driver] = H::DRIVERS;
    const KEY_LENGTHS: &Lengths = &Lengths::NONE;

    fn set_key(_: H::Tier, _: &mut Running<H::Tier>, _: &[u8]) {}
}

impl<H: HashFunction> Keying for HmacOf<H> {
    type Function = H;
    const DRIVERS: &[Driver] = H::HMAC_DRIVERS;
    const KEY_LENGTHS: &Lengths = &Lengths::ANY;

    fn set_key(tier: H::Tier, running: &mut Running<H::Tier>, key: &[u8]) {
        running.rekey_hmac(tier, key);
    }
}

impl<H: HashFunction<Tier = Blake2sTier>> Keying for KeyedBlake2s<H> {
    type Function = H;
    const DRIVERS: &[Driver] = H::DRIVERS;
    const KEY_LENGTHS: &Lengths = Running::BLAKE2S_KEY_LENGTHS;

    fn set_key(_: Blake2sTier, running: &mut Running<Blake2sTier>, key: &[u8]) {
        running.set_blake2s_key(key);
    }
}

pub(super) const fn never_refusing<K: Keying>() -> Descriptor {
    let sizes = Sizes::new(K::KEY_LENGTHS, &Lengths::NONE, Row::<K>::DIGEST_LENGTHS);
    Descriptor::of_hash::<Row<K>>(K::DRIVERS[0], sizes)
}

/// Its work is in a type that rows of one compression function share.
struct Row<K: Keying>(Keyed<Tier<K>>);

struct Keyed<C: Compression> {
    tier: C,
    start: Running<C>,
    digest_lengths: &'static Lengths,
}

impl<K: Keying> Row<K> {
    const DIGEST_LENGTHS: &Lengths = &Lengths::one_of(&[K::Function::DIGEST_LEN]);
}

impl<K: Keying> DriverKey for Row<K> {
    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        descriptor: &'static Descriptor,
        key: &[u8],
    ) -> Result<&'s mut Self, Error> {
        use crate::drivers::tiers::Family;
        use crate::modes::hash::Function;

        Error::check_key(key.len(), K::KEY_LENGTHS)?;
        let row = slot.write(Self(Keyed {
            tier: Family::detect(descriptor.driver())?,
            start: Running::new(K::Function::PARAMETERS),
            digest_lengths: Self::DIGEST_LENGTHS,
        }));
        K::set_key(row.0.tier, &mut row.0.start, key);
        Ok(row)
    }
}

impl<K: Keying> Hash for Row<K> {
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        self.0.digest(data, digest)
    }

    fn digest_batch(&self, requests: &mut [HashRequest<'_>]) -> Result<(), Error> {
        self.0.digest_all(None, requests)
    }

    fn digest_batch_within(
        &self,
        section: &Section<'_>,
        requests: &mut [HashRequest<'_>],
    ) -> Result<(), Error> {
        self.0.digest_all(Some(section), requests)
    }

    fn start_digest(&self, state: &mut [u8]) -> Result<(), Error> {
        Keyed::<Tier<K>>::check_state(state).map(|()| self.0.start.save(state))
    }

    fn continue_digest(
        &self,
        held: Option<&Section<'_>>,
        state: &mut [u8],
        data: &[u8],
    ) -> Result<(), Error> {
        self.0.resume(held, state, data, None)
    }

    fn finish_digest(
        &self,
        held: Option<&Section<'_>>,
        state: &mut [u8],
        digest: &mut [u8],
    ) -> Result<(), Error> {
        self.0.resume(held, state, &[], Some(digest))
    }
}

impl<C: Compression> Keyed<C> {
    #[inline(never)]
    fn digest(&self, data: &[&[u8]], digest: &mut [u8]) -> Result<(), Error> {
        let mut request = [HashRequest::new(data, digest)];
        Error::check_tag(request[0].digest.len(), self.digest_lengths)?;
        self.digest_all(None, &mut request)
    }

    #[inline(never)]
    fn digest_all(
        &self,
        held: Option<&Section<'_>>,
        requests: &mut [HashRequest<'_>],
    ) -> Result<(), Error> {
        let (mut work, mut failures) = (0usize, 0);
        for request in &mut *requests {
            let checked = Error::check_tag(request.digest.len(), self.digest_lengths);
            request.result = checked.and(Err(Error::NotRun));
            failures += usize::from(checked.is_err());
            work = work.saturating_add(self.start.work_to_finish(request.text_len()));
        }
        Engine::run_batch(self.tier, held, requests.len(), work, |engine| {
            for window in requests.chunks_mut(4 * WINDOW) {
                engine.account_for(window.len());
                for requests in window.split_mut(|request| request.result != Err(Error::NotRun)) {
                    let (start, count) = (&self.start, requests.len());
                    engine.finish_each(&mut Requests { start, requests }, count);
                }
            }
        });
        Error::check_failures(failures)
    }

    fn check_state(state: &[u8]) -> Result<(), Error> {
        let (got, needed) = (state.len(), Running::<C>::SAVED_LEN);
        (got >= needed)
            .then_some(())
            .ok_or(Error::BufferTooShort { got, needed })
    }

    /// Adds `data` to a saved state, or writes its `digest`.
    #[inline(never)]
    fn resume(
        &self,
        held: Option<&Section<'_>>,
        state: &mut [u8],
        data: &[u8],
        digest: Option<&mut [u8]>,
    ) -> Result<(), Error> {
        Self::check_state(state)?;
        let mut running = self.start.blank();
        running.copy_from(&self.start);
        running.load(state);
        let Some(digest) = digest else {
            running.add(self.tier, held, data);
            running.save(state);
            return Ok(());
        };
        Error::check_tag(digest.len(), self.digest_lengths)?;
        let mut whole = Wiped::zeroed();
        running.digest_with(self.tier, held, &[], &mut whole);
        copy_secret(digest, running.truncated(&whole));
        Ok(())
    }
}

/// Requests whose digests have the right length.
struct Requests<'a, 'r, C: Compression> {
    start: &'a Running<C>,
    requests: &'a mut [HashRequest<'r>],
}

impl<C: Compression> Jobs<C> for Requests<'_, '_, C> {
    #[inline(always)]
    fn start(&self, _: usize) -> &Running<C> {
        self.start
    }

    #[inline(always)]
    fn piece(&self, job: usize, number: usize) -> Option<&[u8]> {
        self.requests[job].data.get(number).copied()
    }

    #[inline(always)]
    fn deliver(&mut self, job: usize, digest: &[u8]) {
        let request = &mut self.requests[job];
        copy_secret(request.digest, digest);
        request.result = Ok(());
    }
}
