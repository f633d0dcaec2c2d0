//! Every AVX-512 driver at every length, with interrupts that use the same registers, and with
//! each buffer ending at an unmapped page.

use core::mem::MaybeUninit;

use kcrypt::registry::{Kind, Registry};
use kcrypt::{Buffers, Error};
use spin::Mutex;

use super::any_key::{AnyKey, key_lengths};
use super::cases::{self, LONGEST, SOURCE_LEN};
use super::emulator::miscomputes;
use crate::machine::paging::{self, PAGE};
use crate::pattern::{self, checksum};
use crate::{counters, interrupts, report, work};

#[repr(C, align(4096))]
struct Guarded {
    bytes: [u8; LONGEST],
    guard: MaybeUninit<[u8; PAGE]>,
}

impl Guarded {
    fn last(&mut self, len: usize) -> &mut [u8] {
        &mut self.bytes[LONGEST - len..]
    }

    fn ending_in(&mut self, bytes: &[u8]) -> &mut [u8] {
        let end = self.last(bytes.len());
        end.copy_from_slice(bytes);
        end
    }
}

static BUFFERS: Mutex<[Guarded; 3]> = Mutex::new(
    [const {
        Guarded {
            bytes: [0; _],
            guard: MaybeUninit::zeroed(),
        }
    }; 3],
);

pub fn run(short: bool) -> Result<(), Error> {
    let source = pattern::bytes::<SOURCE_LEN>(3);
    let buffers = &mut *BUFFERS.lock();
    buffers
        .iter()
        .for_each(|buffer| paging::unmap(buffer.guard.as_ptr().addr()));
    let mut storage = [MaybeUninit::uninit(); _];
    interrupts::start_ticks(4001);

    for descriptor in Registry::builtin()
        .iter()
        .filter(|one| one.driver().name().contains("avx512"))
    {
        let (driver, algorithm) = (descriptor.driver().name(), descriptor.driver().algorithm());
        if miscomputes(descriptor.driver()) {
            report!("miscomputed.{driver}=yes");
            continue;
        }
        report!("driver.{driver}={algorithm}");
        for key_len in key_lengths(descriptor) {
            let key = AnyKey::new(descriptor, &mut storage, key_len)?;
            for band in cases::bands() {
                let mut sum = 0;
                for len in band
                    .clone()
                    .filter(|&len| cases::includes(algorithm, len, short))
                {
                    let (iv, text) = (cases::iv(algorithm, len), cases::text(&source, len));
                    sum = match descriptor.kind() {
                        Kind::Hash => {
                            let data = buffers[0].ending_in(text);
                            checksum(sum, &key.encrypt(iv, &[data], Buffers::in_place(&mut []))?)
                        }
                        _ => round_trips(
                            &key,
                            iv,
                            cases::aad(algorithm, &source, len),
                            text,
                            buffers,
                            sum,
                        )
                        .unwrap_or_else(|error| {
                            panic!("{driver}, key {key_len}, length {len}: {error}")
                        }),
                    };
                }
                report!("sum.{driver}.{key_len}.{}={sum}", band.start());
            }
        }
    }
    interrupts::stop_ticks();
    counters::end_phase("sweep");
    work::report();
    Ok(())
}

/// Goes both ways, in place and not, and adds the ciphertext and tag to `sum`.
fn round_trips(
    key: &AnyKey,
    iv: [u8; 32],
    aad: &[u8],
    text: &[u8],
    buffers: &mut [Guarded; 3],
    sum: u64,
) -> Result<u64, Error> {
    let [first, second, third] = buffers;
    let (first, second) = (first.ending_in(text), second.last(text.len()));
    let aad = &[&*third.ending_in(aad)];

    let tag = key.encrypt(iv, aad, Buffers::separate(first, second)?)?;
    let sum = checksum(checksum(sum, second), &tag);
    let same_tag = key.encrypt(iv, aad, Buffers::in_place(first))? == tag;
    if !(same_tag && same(first, second)) {
        return Err(Error::Driver("encrypting in place gives another result"));
    }
    key.decrypt(iv, aad, Buffers::separate(first, second)?, &tag)?;
    key.decrypt(iv, aad, Buffers::in_place(first), &tag)?;
    if !(same(first, text) && same(second, text)) {
        return Err(Error::Driver("decrypting does not give the text back"));
    }
    Ok(sum)
}

/// By words: this target's `memcmp` takes longer than the ciphers.
fn same(a: &[u8], b: &[u8]) -> bool {
    let ((a_words, a_tail), (b_words, b_tail)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    a_words.iter().zip(b_words).all(|(a, b)| a == b) && a_tail == b_tail
}
