//! GCM under a key that serves one message. With no walk and no frame of its own, it leaves just
//! enough stack for a whole key beside a save area.

use crate::budget::{Budget, SLICE};
use crate::drivers::tiers::aes;
use crate::drivers::{Block, GcmDriver, GcmOnceDriver, GcmState, GcmWork};
use crate::modes::{FlatMessage, aes_key};

#[inline(always)]
pub(super) fn crypt(
    budget: &mut Budget<'_>,
    tier: aes::Tier,
    key: &[u8],
    message: FlatMessage<'_>,
    tag: &mut Block,
) {
    let simd = budget.spend(0);
    tier.with_gcm_key(
        simd,
        aes_key(key),
        Work {
            budget,
            message,
            tag,
        },
    );
}

struct Work<'w, 's> {
    budget: &'w mut Budget<'s>,
    message: FlatMessage<'w>,
    tag: &'w mut Block,
}

impl GcmWork for Work<'_, '_> {
    #[inline(always)]
    fn run(self, gcm: &impl GcmDriver) {
        let Self {
            budget,
            message,
            tag,
        } = self;
        if message.is_one_shot {
            return message.one_shot(gcm, budget, tag);
        }
        let (nonce, direction) = (
            crate::modes::sized(message.nonce),
            message.operation.direction(),
        );
        let lengths = [message.aad.len() as u64, message.text.len() as u64];
        let mut state = GcmState::start(&GcmState::first_counter(nonce), nonce.len());
        for aad in message.aad.chunks(SLICE) {
            gcm.absorb(budget.spend(aad.len()), &mut state.hash, aad);
        }
        message.text.walk(
            budget,
            #[inline(always)]
            |simd, text| gcm.crypt(simd, direction, &mut state, text),
        );
        let simd = budget.spend(0);
        state.counter = GcmState::first_counter(nonce);
        gcm.finish(simd, &mut state.hash, &state.counter, lengths, tag);
    }
}
