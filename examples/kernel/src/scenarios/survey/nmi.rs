//! Each hash in an NMI that has landed in a section. It must give the digests that it gives in a
//! task, and leave the vector registers alone.

use core::mem::MaybeUninit;

use kcrypt::Error;
use kcrypt::registry::{Descriptor, HashRequest, Kind, Registry};
use spin::Mutex;

use super::any_key::{AnyHandle, AnyKey, key_lengths};
use super::cases::{self, Tag};
use super::emulator::miscomputes;
use crate::machine::registers::Registers;
use crate::machine::timers;
use crate::pattern::{self, checksum};
use crate::{interrupts, report, work};

/// Long enough to repay any section.
const LONG: usize = 4096;

/// What the next NMI is to hash with, and then what it got.
static ORDER: Mutex<Option<&'static Descriptor>> = Mutex::new(None);
static ANSWER: Mutex<Option<Result<u64, Error>>> = Mutex::new(None);

pub fn run() -> Result<(), Error> {
    interrupts::NMI_WORK.call_once(|| in_nmi);
    timers::start_nmis();
    for descriptor in Registry::builtin().iter().filter(|it| never_refuses(it)) {
        let name = descriptor.driver().name();
        let in_task = digests(descriptor)?;
        let (in_nmi, are_intact) = kcrypt::with_section(|_| {
            let (canaries, mut found) = (Registers::canaries(in_task >> 16), Registers::INITIAL);
            canaries.load();
            *ORDER.lock() = Some(descriptor);
            let answer = loop {
                if let Some(answer) = ANSWER.lock().take() {
                    break answer;
                }
                (0..1000).for_each(|_| core::hint::spin_loop());
            };
            found.store();
            Registers::INITIAL.load();
            (answer, found == canaries)
        })?;
        assert!(are_intact, "{name} uses vector registers in an NMI");
        if in_nmi? == in_task {
            report!("nmi.{name}=same");
        } else {
            assert!(
                miscomputes(descriptor.driver()),
                "{name} gives other digests in an NMI"
            );
            report!("miscomputed.{name}=yes");
        }
    }
    Ok(())
}

/// The others run on AES's drivers.
fn never_refuses(descriptor: &Descriptor) -> bool {
    let driver = descriptor.driver();
    descriptor.kind() == Kind::Hash
        && driver.is_available()
        && !["polyval", "cmac(aes)"].contains(&driver.algorithm())
}

fn in_nmi() {
    if let (Some(mut order), Some(mut answer)) = (ORDER.try_lock(), ANSWER.try_lock())
        && let Some(descriptor) = order.take()
    {
        assert!(work::seal_nothing().is_err(), "an NMI has had a section");
        *answer = Some(digests(descriptor));
    }
}

/// Sets a key up, and sums up the digests of a long message and of a batch.
fn digests(descriptor: &'static Descriptor) -> Result<u64, Error> {
    let mut storage = [MaybeUninit::uninit(); _];
    let key_len = key_lengths(descriptor).last().expect("it takes some key");
    let key = AnyKey::new(descriptor, &mut storage, key_len)?;
    let AnyHandle::Hash(hash) = &key.handle else {
        unreachable!("it is a hash");
    };
    let source = pattern::bytes::<{ LONG + 64 }>(4);
    let messages = [LONG, 300, 301, 302, 0].map(|len| [cases::text(&source, len)]);
    let mut tags: [Tag; 5] = [[0; _]; _];
    let mut parts = messages.iter().zip(&mut tags);
    let [long, batch @ ..] = &mut [(); 5].map(|()| {
        let (data, tag) = parts.next().expect("one for each");
        HashRequest::new(data, &mut tag[..key.tag_len])
    });
    hash.digest(long.data, long.digest)?;
    hash.digest_batch(batch)?;
    Ok(checksum(0, tags.as_flattened()))
}
