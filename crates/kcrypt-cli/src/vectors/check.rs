//! Runs one case on one driver.

use kcrypt::registry::Descriptor;
use kcrypt::{Buffers, Driver, Error};

use super::engine::Engine;
use super::failure::{Failure, same};
use super::read::{Chain, Check, Message, Step};
use super::{aes_keys, drivers, hashes};

pub fn run(driver: &Driver, check: &Check) -> Result<(), Failure> {
    let descriptor = || drivers::descriptor(driver).ok_or(Failure::NotInRegistry);
    match check {
        Check::Holds(message) => {
            let engine = Engine::new(descriptor()?, &message.key)?;
            let (ciphertext, tag) = engine.encrypt(message)?;
            same("ciphertext", &message.ciphertext, &ciphertext)?;
            same("tag", &message.tag, &tag)?;
            engine
                .decrypt(message)?
                .map_or(Ok(()), |got| same("plaintext", &message.plaintext, &got))
        }
        Check::Rejected(message) => {
            match Engine::new(descriptor()?, &message.key)?.decrypt(message) {
                Err(Error::BadTag) => Ok(()),
                other => Err(Failure::AcceptedForgery(other?.unwrap_or_default())),
            }
        }
        Check::HoldsInPieces {
            message,
            first_iv,
            step,
        } => in_pieces(descriptor()?, message, *first_iv, *step),
        Check::MonteCarlo(chain) => monte_carlo(descriptor()?, chain),
        Check::DigestChain { seed, digest } => hashes::chain(descriptor()?, seed, digest),
        Check::TruncatedHmac(message) => hashes::truncated_hmac(driver, message),
        Check::Derives(derivation) => hashes::derive(driver, derivation),
        Check::Cmac { message, is_forged } => aes_keys::cmac(driver, message, *is_forged),
        Check::KeyWrap { message, is_forged } => aes_keys::key_wrap(driver, message, *is_forged),
        Check::Generates(generation) => aes_keys::generate(driver, generation),
        Check::Skipped(_) => Ok(()),
    }
}

fn in_pieces(
    descriptor: &'static Descriptor,
    message: &Message,
    mut iv: [u8; 16],
    step: Step,
) -> Result<(), Failure> {
    let cipher = descriptor.skcipher(&message.key)?;
    let (mut encrypted, mut decrypted) = (message.plaintext.clone(), message.ciphertext.clone());
    let len = step.piece_len();
    for (to_encrypt, to_decrypt) in encrypted.chunks_mut(len).zip(decrypted.chunks_mut(len)) {
        cipher.encrypt(&mut iv.clone(), Buffers::in_place(to_encrypt))?;
        cipher.decrypt(&mut iv.clone(), Buffers::in_place(to_decrypt))?;
        iv = step.next_iv(iv);
    }
    same("ciphertext", &message.ciphertext, &encrypted)?;
    same("plaintext", &message.plaintext, &decrypted)
}

/// The Monte Carlo test of NIST's AESAVS, for ECB (which has no IV) and CBC.
fn monte_carlo(descriptor: &'static Descriptor, chain: &Chain) -> Result<(), Failure> {
    let mut seeds: Option<[Vec<u8>; 3]> = None;
    for (number, row) in chain.rows.iter().enumerate() {
        let Message {
            key,
            iv,
            plaintext,
            ciphertext,
            ..
        } = row;
        let (input, output) = if chain.decrypt {
            (ciphertext, plaintext)
        } else {
            (plaintext, ciphertext)
        };
        for ((name, stated), seed) in [("key", key), ("IV", iv), ("input", input)]
            .iter()
            .zip(seeds.iter().flatten())
        {
            same(
                format_args!("{name} of Monte Carlo row {number}"),
                stated,
                seed,
            )?;
        }

        let (cipher, mut chaining) = (descriptor.skcipher(key)?, iv.clone());
        // After each operation these are the last output and the one before, at first the IV.
        let (mut last, mut before, mut block) = (iv.clone(), Vec::new(), input.clone());
        for _ in 0..1000 {
            let text = Buffers::in_place(&mut block);
            if chain.decrypt {
                cipher.decrypt(&mut chaining, text)
            } else {
                cipher.encrypt(&mut chaining, text)
            }?;
            before = std::mem::replace(&mut last, block);
            block = if iv.is_empty() {
                last.clone()
            } else {
                before.clone()
            };
        }
        same(
            format_args!("result of Monte Carlo row {number}"),
            output,
            &last,
        )?;

        let mut next_key = key.clone();
        let outputs = before.iter().chain(&last).rev();
        next_key
            .iter_mut()
            .rev()
            .zip(outputs)
            .for_each(|(byte, output)| *byte ^= output);
        seeds = Some([
            next_key,
            if iv.is_empty() { Vec::new() } else { last },
            block,
        ]);
    }
    Ok(())
}
