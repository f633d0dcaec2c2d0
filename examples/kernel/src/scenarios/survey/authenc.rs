//! The stack of CBC with HMAC, through its typed keys.

use kcrypt::algorithms::AuthencHash;
use kcrypt::{AesCbcHmac, Buffers, CbcHmacPacket, Error};

use super::meter::Meter;
use super::shapes::each_shape;
use super::{batches, pattern};

const IV: &[u8; 16] = &[1; 16];

pub fn typed<H: AuthencHash>() -> Result<(), Error> {
    let secret = &pattern::bytes::<200>(5);
    for driver in AesCbcHmac::<H>::drivers()
        .iter()
        .filter(|it| it.is_available())
    {
        let mut key = AesCbcHmac::<H>::with_driver(driver.name(), &[], &[0; 16])?;
        Meter::new(driver.name(), "set-up in place")
            .measure_keyed(secret, || key.rekey(&secret[32..], &secret[..32]));
        each_shape(driver, "buffers", &|meter, aad, mut text| {
            let tag = &mut [0; 16];
            meter.measure(|| key.open_buffers(IV, aad, Some(1), text.reborrow(), tag));
            meter.measure(|| key.seal_buffers(IV, aad, Some(1), text.reborrow(), tag));
            meter.measure(|| key.open_buffers(IV, aad, Some(1), text.output(), tag));
        });
        batches::each_length(driver, "batch in lanes", &|meter, frames| {
            let mut packets = frames.map(|(text, tag)| {
                CbcHmacPacket::new(IV, batches::AAD, Buffers::in_place(text), &mut tag[..16])
            });
            meter.measure(|| key.seal_batch(&mut packets));
            meter.measure(|| key.open_batch(&mut packets));
            assert!(packets.iter().all(|packet| packet.result().is_ok()));
        });
    }
    Ok(())
}
