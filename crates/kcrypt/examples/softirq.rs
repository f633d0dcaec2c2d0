//! A softirq that is raised during a task's FPU section waits for its end, and then uses SIMD too.
//!
//! `cargo run --example softirq`

use std::error::Error;

use kcrypt::kcrypt_core::context::{self, Context};
use kcrypt::kcrypt_core::softirq::{self, Handler, SoftirqLock, Vector};
use kcrypt::{AesGcm, AesXts};

const TRANSMIT: Vector = Vector::new(0);
const NONCE: [u8; 12] = [0; 12];
const PAYLOAD: [u8; 14] = *b"attack at dawn";

fn main() -> Result<(), Box<dyn Error>> {
    // Real keys are random.
    let key: [u8; 64] = std::array::from_fn(|index| index as u8);
    let (xts, gcm) = (AesXts::new(&key)?, AesGcm::new(&[7; 32])?);

    // The task and the handler share this, so its lock masks softirqs.
    let sent = SoftirqLock::new(None);
    let transmit = || {
        assert_eq!(context::current(), Context::Softirq);
        let mut packet = PAYLOAD;
        let tag = gcm.seal(&NONCE, b"", &mut packet);
        sent.with(|sent| *sent = Some((packet, tag)));
    };

    let task = || -> Result<(), Box<dyn Error>> {
        kcrypt::with_section(|section| {
            // In a kernel, an interrupt would do this.
            softirq::raise(TRANSMIT);
            xts.within(&section)
                .encrypt_sectors(0, 512, &mut [0; 4096])?;
            assert!(sent.with(|sent| sent.is_none()));
            println!("task: encrypted 8 sectors while the softirq waited");
            Ok::<_, kcrypt::Error>(())
        })??;

        let (mut packet, tag) = sent.with(Option::take).ok_or("the softirq did not run")?;
        gcm.open(&NONCE, b"", &mut packet, &tag?)?;
        assert_eq!(packet, PAYLOAD);
        let driver = gcm.driver().name();
        println!("softirq: sealed a packet on {driver} as the section ended");
        Ok(())
    };
    softirq::with_handler(TRANSMIT, Handler::new(&transmit), task)?
}
