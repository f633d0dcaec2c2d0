//! Every buffer that held a secret is wiped, whatever the secret was.
//!
//! Each call runs twice, with the same lengths and IVs but other keys and texts. Whatever then
//! differs on the dead stack, and is not the message's public part, is a secret that was left.

use std::collections::{BTreeMap, HashSet};

use kcrypt::Driver;
use kcrypt_tests::catalogue::{self, Action, Subject};
use kcrypt_tests::guarded::Side;
use kcrypt_tests::inputs::Rng;
use kcrypt_tests::rig::{Case, Observer, Position, Rig, Step, forged};

use super::contents;
use crate::probe::Probe;
use crate::{each_path, report};

/// This many secret bytes in a block's length are a buffer, and not a register that was spilled.
const MOST_OF_A_BLOCK: usize = 13;

/// What a run left behind.
struct Leavings<'p> {
    probe: &'p mut Probe,
    stacks: Vec<(Position, Vec<u8>)>,
    dropped_key: Vec<u8>,
}

impl Observer for Leavings<'_> {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        self.probe.run(step);
        self.stacks
            .push((position, self.probe.dead_stack().to_vec()));
    }

    fn key_memory(&mut self, _: Position, memory: *const [u8]) {
        self.dropped_key = contents(memory);
    }
}

/// Eight-byte pieces of what anyone may see. The right tag of a forged message is not among them.
fn public_pieces(case: &Case, step: Step) -> HashSet<[u8; 8]> {
    let rejects = matches!(step, Step::Run(request) if request.action == Action::Reject);
    let mut pieces = HashSet::new();
    for message in &case.messages {
        let mut parts = vec![&message.aad[..], &message.ciphertext];
        parts.extend((!rejects).then_some(&message.tag[..]));
        let mut counter = if rejects {
            forged(message.tag)
        } else {
            message.tag
        };
        counter[15] |= 0x80;
        // GCM-SIV counts from the tag that it is given.
        parts.extend((case.subject.name == "aes-gcm-siv").then_some(&counter[..]));
        pieces.extend(parts.iter().flat_map(|part| part.array_windows()));
    }
    pieces
}

/// The depth of the first block of `stack` that differs from `other` and is not public.
fn secret_block(
    stack: &[u8],
    other: &[u8],
    public: impl FnOnce() -> HashSet<[u8; 8]>,
) -> Option<usize> {
    let len = stack.len().min(other.len());
    let (stack, other) = (&stack[stack.len() - len..], &other[other.len() - len..]);
    let mut secret: Vec<_> = stack.iter().zip(other).map(|(a, b)| a != b).collect();
    let find = |secret: &[bool]| {
        let is_secret = |block: &[bool]| block.iter().filter(|&&it| it).count() >= MOST_OF_A_BLOCK;
        secret
            .windows(16)
            .step_by(4)
            .position(is_secret)
            .map(|at| len - 4 * at)
    };
    find(&secret)?;
    let public = public();
    for (at, window) in stack.array_windows().enumerate() {
        if public.contains(window) {
            secret[at..at + 8].fill(false);
        }
    }
    find(&secret)
}

/// The generic AES driver is other crates' compiled code, and wipes nothing but its key.
fn wipes_its_stack(subject: &Subject, driver: &Driver) -> bool {
    !driver.name().ends_with("generic") || subject.name.contains("chacha")
}

#[test]
fn no_secret_buffer_outlives_a_call_or_a_drop() {
    let (mut rig, mut probe) = (Rig::default(), Probe::new());
    let (mut left, mut comparisons) = (BTreeMap::new(), 0);
    for subject in catalogue::all().into_iter().filter(|it| it.key_lens != [0]) {
        for (len, aad_len) in each_path() {
            let cases = [1, 2].map(|secret| {
                let [mut public, mut secret] = [len as u64, !secret].map(Rng::with_seed);
                Case::random(subject, len, aad_len, &mut public, &mut secret)
            });
            for driver in subject
                .available()
                .filter(|it| wipes_its_stack(&subject, it))
            {
                let [(stacks, key), (other_stacks, other_key)] = cases.each_ref().map(|case| {
                    let mut leavings = Leavings {
                        probe: &mut probe,
                        stacks: vec![],
                        dropped_key: vec![],
                    };
                    rig.run(case, driver, Side::End, &mut leavings);
                    (leavings.stacks, leavings.dropped_key)
                });
                assert!(
                    key == other_key,
                    "a dropped key of {} is not all wiped",
                    driver.name()
                );
                for ((position, stack), (_, other)) in stacks.iter().zip(&other_stacks) {
                    if let Some(depth) =
                        secret_block(stack, other, || public_pieces(&cases[0], position.step))
                    {
                        let place = (subject.name, format!("{:?}", position.step));
                        left.entry(place)
                            .or_insert(format!("\nat depth {depth}: {position}"));
                    }
                    comparisons += 1;
                }
            }
        }
    }
    assert!(
        left.is_empty(),
        "{}",
        left.into_values().collect::<String>()
    );
    report(format_args!("{comparisons} dead stacks compared"));
}

#[test]
fn a_planted_buffer_is_found_unless_it_is_public() {
    let mut probe = Probe::new();
    let [stack, other] = [[1u8; 16], [2; 16]].map(|secret| {
        probe.run(&mut || _ = std::hint::black_box(&mut { secret }));
        probe.dead_stack().to_vec()
    });
    assert!(secret_block(&stack, &other, HashSet::new).is_some());
    assert_eq!(secret_block(&stack, &other, || [[1; 8]].into()), None);
}
