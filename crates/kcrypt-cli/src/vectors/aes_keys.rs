//! Runs the cases of CMAC, key wrap and CTR_DRBG, through their typed keys.

use kcrypt::algorithms::KeyWrap;
use kcrypt::{AesCmac, CtrDrbg, Driver, Error, Key};

use super::failure::{Failure, same};
use super::read::{Generation, GeneratorStep, Message};

pub fn cmac(driver: &Driver, message: &Message, is_forged: bool) -> Result<(), Failure> {
    let Message { plaintext, tag, .. } = message;
    let key = AesCmac::with_driver(driver.name(), &message.key)?;
    match key.verify_truncated(plaintext, tag) {
        Err(Error::BadTag) if is_forged => Ok(()),
        Ok(()) if is_forged => Err(Failure::AcceptedForgery(plaintext.clone())),
        verdict @ (Ok(()) | Err(Error::BadTag)) => {
            same(
                "MAC",
                tag,
                &key.authenticate_message(plaintext)?[..tag.len()],
            )?;
            Ok(verdict?)
        }
        Err(refusal) => Err(refusal.into()),
    }
}

pub fn key_wrap(driver: &Driver, message: &Message, is_forged: bool) -> Result<(), Failure> {
    match driver.algorithm() {
        "kwp(aes)" => run_key_wrap::<true>(driver, message, is_forged),
        _ => run_key_wrap::<false>(driver, message, is_forged),
    }
}

fn run_key_wrap<const PADDED: bool>(
    driver: &Driver,
    message: &Message,
    is_forged: bool,
) -> Result<(), Failure> {
    let (key, wrapped) = (&message.plaintext, &message.ciphertext);
    let kek = Key::<KeyWrap<PADDED>>::with_driver(driver.name(), &message.key)?;
    let out = &mut vec![0; wrapped.len().max(key.len() + 16)];
    if is_forged {
        return match kek.unwrap(wrapped, out) {
            Err(Error::BadWrappedKey) => Ok(()),
            other => Err(Failure::AcceptedForgery(other?.to_vec())),
        };
    }
    same("wrapped key", wrapped, kek.wrap(key, out)?)?;
    same("unwrapped key", key, kek.unwrap(wrapped, out)?)
}

pub fn generate(driver: &Driver, case: &Generation) -> Result<(), Failure> {
    let mut drbg = CtrDrbg::with_driver(driver.name())?;
    match case.derives {
        true => drbg.instantiate(&case.entropy, &case.nonce, &case.personalization),
        false => drbg.instantiate_without_derivation(&case.entropy, &case.personalization),
    }?;
    let mut output = vec![0; case.output.len()];
    for step in &case.steps {
        match step {
            GeneratorStep::Reseed {
                entropy,
                additional_input,
            } => drbg.reseed(entropy, additional_input),
            GeneratorStep::Generate { additional_input } => {
                drbg.generate(additional_input, &mut output)
            }
        }?;
    }
    same("last output", &case.output, &output)
}
