//! Key derivation from an HMAC key.

use super::{Engine, Running};
use crate::drivers::Compression;
use crate::secret::{Wiped, copy_secret, key_word, map_words, wiping_stack};

/// HKDF-Expand (RFC 5869, 2.3), for at most 255 digests.
#[inline]
pub(crate) fn hkdf_expand<C: Compression>(
    engine: &mut Engine<'_, '_, C>,
    key: &Running<C>,
    info: &[&[u8]],
    output: &mut [u8],
) {
    let (mut previous, mut block): (&[u8], _) = (&[], Wiped::<C::State>::zeroed());
    for (part, counter) in output
        .chunks_mut(key.parameters.digest_len)
        .zip(1..=u8::MAX)
    {
        let counter = [counter];
        let pieces = [previous].into_iter().chain(info.iter().copied());
        key.finish_pieces(engine, pieces.chain([&counter[..]]), &mut block);
        copy_secret(part, &block.as_ref()[..part.len()]);
        previous = part;
    }
}

/// PBKDF2 (RFC 8018, 5.2), for at least one iteration and at most 2^32 - 1 digests.
#[inline]
pub(crate) fn pbkdf2<C: Compression>(
    engine: &mut Engine<'_, '_, C>,
    password: &Running<C>,
    salt: &[u8],
    iterations: u32,
    output: &mut [u8],
) {
    let mut links = [const { Wiped::<C::State>::zeroed() }; 2];
    let mut sum = Wiped::<C::State>::zeroed();
    for (part, index) in output
        .chunks_mut(password.parameters.digest_len)
        .zip(1..=u32::MAX)
    {
        let [last, next] = &mut links;
        let (mut last, mut next) = (last, next);
        password.finish_pieces(engine, [salt, &index.to_be_bytes()].into_iter(), last);
        copy_secret(sum.as_mut(), last.as_ref());
        for _ in 1..iterations {
            password.finish_with(engine, password.truncated(last), next);
            let words = next.as_ref().as_chunks().0;
            wiping_stack::<64>(|| map_words(sum.as_mut(), |i, word| word ^ key_word(&words[i])));
            core::mem::swap(&mut last, &mut next);
        }
        copy_secret(part, &sum.as_ref()[..part.len()]);
    }
}
