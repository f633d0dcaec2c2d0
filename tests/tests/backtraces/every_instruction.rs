//! Unwinding from each instruction that a request runs in assembly.

#[path = "../hardening/timing/stepper.rs"]
mod stepper;

use kcrypt::kcrypt_core::cpu::{self, Features};
use kcrypt_core::fpu::{self, Policy};
use kcrypt_tests::catalogue::{self, Action, Call, Request};
use kcrypt_tests::guarded::Side;
use kcrypt_tests::harness::{Case, Harness, Observer, Position, Step};
use kcrypt_tests::inputs::Rng;

use crate::{functions, unwinder};

/// What Rust code will find when the assembly that it called returns.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Caller {
    address: u64,
    stack_pointer: u64,
    callee_saved: [u64; 6],
}

impl Caller {
    fn on_entry(state: &stepper::State) -> Self {
        let stack_pointer = state.registers[4];
        Self {
            // SAFETY: a call has just pushed it.
            address: unsafe { *(stack_pointer as *const u64) },
            stack_pointer: stack_pointer + 8,
            callee_saved: [3, 5, 12, 13, 14, 15].map(|number| state.registers[number]),
        }
    }

    /// The same, by the unwind data.
    fn unwound(&self) -> Option<Self> {
        unwinder::find(|frame| {
            (frame.address() == self.address).then(|| Self {
                address: frame.address(),
                stack_pointer: frame.stack_pointer(),
                callee_saved: frame.callee_saved(),
            })
        })
    }
}

struct Walker {
    /// The lowest address in assembly, and from there on whether each has been unwound from.
    start: u64,
    visited: Vec<bool>,
}

impl Walker {
    fn new() -> Self {
        let start = functions::ALL[0].code.start;
        let end = functions::ALL.last().unwrap().code.end;
        let visited = vec![false; (end - start) as usize];
        Self { start, visited }
    }

    fn visited(&mut self, address: u64) -> &mut bool {
        &mut self.visited[(address - self.start) as usize]
    }

    fn walk(&mut self, step: &mut dyn FnMut()) -> Result<(), String> {
        let (mut caller, mut fault) = (None, None);
        stepper::run(step, &mut |state| {
            let Some(function) = functions::at(state.rip) else {
                return caller = None;
            };
            let expected = *caller.get_or_insert_with(|| Caller::on_entry(state));
            if !std::mem::replace(self.visited(state.rip), true) && fault.is_none() {
                let found = expected.unwound();
                let offset = state.rip - function.code.start;
                fault = (found != Some(expected)).then_some((function, offset, found, expected));
            }
        });
        fault.map_or(Ok(()), |(function, offset, found, expected)| {
            let name = &function.name;
            Err(format!("{name}+{offset:#x}: {found:x?}, not {expected:x?}"))
        })
    }
}

/// Steps through a key's set-up and the given calls, and just runs the rest.
struct Selection<'a>(&'a mut Walker, &'a [Call]);

impl Observer for Selection<'_> {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        let Self(walker, calls) = self;
        let selected = match position.step {
            Step::Run(Request { call, action }) => {
                // Only GCM's lanes have functions of their own for opening.
                let opens = call.count() == 1 || position.algorithm == "aes-gcm";
                calls.contains(&call)
                    && (action == Action::Encrypt || action == Action::Decrypt && opens)
            }
            other => other == Step::Init,
        };
        if !selected {
            return step();
        }
        let walked = walker.walk(step);
        walked.unwrap_or_else(|fault| panic!("{position}: {fault}"));
    }
}

const BATCHES: &[Call] = &[Call::Batch, Call::KeyedBatch];
const HASHES: &[Call] = &[Call::InPlace, Call::DigestBatch];

/// A step takes microseconds, so these are just enough to enter every function and every frame.
const REQUESTS: &[(&str, usize, &[Call])] = &[
    (
        "aes-gcm",
        48,
        &[Call::InPlace, Call::Batch, Call::KeyedBatch, Call::Pieces],
    ),
    ("aes-gcm", 1100, &[Call::Segments]),
    ("aes-gcm-siv", 48, &[Call::InPlace]),
    ("aes-gcm-siv", 200, &[Call::InPlace]),
    ("aes-ccm", 20, &[Call::InPlace]),
    ("chacha20-poly1305", 300, &[Call::InPlace, Call::Segments]),
    ("aes-ccm", 32, BATCHES),
    ("chacha20-poly1305", 1, &[Call::Batch]),
    ("chacha20-poly1305", 520, &[Call::Batch]),
    ("chacha20", 20, &[Call::InPlace]),
    ("aes-xts", 50, &[Call::InPlace]),
    ("aes-xts-sectors", 1024, &[Call::InPlace]),
    ("aes-hctr2", 1024, &[Call::InPlace]),
    ("aes-cbc", 48, &[Call::InPlace]),
    ("aes-cbc", 32, BATCHES),
    ("aes-ecb", 48, &[Call::InPlace]),
    ("crc32c", 16_384 - 100, &[Call::Digest]),
    ("sha1", 130, HASHES),
    ("hmac-sha256", 130, HASHES),
    ("hmac-sha512", 260, HASHES),
    ("blake2s-256", 130, &[Call::InPlace]),
];

#[test]
fn every_function_unwinds_to_its_caller_from_each_instruction_run() {
    let (mut harness, mut walker) = (Harness::default(), Walker::new());
    let (algorithms, mut rng) = (catalogue::all(), Rng::with_seed(1));
    for &(name, len, calls) in REQUESTS {
        let algorithm = *algorithms.iter().find(|it| it.name == name).unwrap();
        // GCM's driver walks segments only if the AAD is whole. The others need it cut.
        let aad_len = if name == "aes-gcm" { 8 } else { 13 };
        let mut case = Case::random(algorithm, len, aad_len, &mut rng.fork(), &mut rng);
        case.make_alike();
        for driver in algorithm.available().filter(|it| !it.requires().is_empty()) {
            harness.run(
                &case,
                driver,
                Side::Start,
                &mut Selection(&mut walker, calls),
            );
        }
    }
    fpu::set_policy(Policy::SaveOnStack).unwrap();
    walker
        .walk(&mut || fpu::with_section(|_| ()).unwrap())
        .unwrap();

    let (entered, missed): (Vec<_>, Vec<_>) = functions::ALL
        .iter()
        .partition(|function| *walker.visited(function.code.start));
    for name in ["save_vectors", "restore_vectors"] {
        let found = entered.iter().any(|function| function.name.contains(name));
        assert!(found, "{name} was not stepped");
    }
    let mut drivers = algorithms.iter().flat_map(|algorithm| algorithm.drivers);
    let every_driver_ran = drivers.all(|driver| driver.is_available());
    let folds_mostly = cpu::features().contains(Features::PREFER_FOLDING);
    let missed = missed.iter().map(|function| &function.name);
    let missed: Vec<_> = missed
        .filter(|name| folds_mostly || !name.contains("fold_mostly"))
        .collect();
    assert!(
        missed.is_empty() || !every_driver_ran,
        "not stepped: {missed:#?}"
    );
    let instructions = walker.visited.iter().filter(|&&visited| visited).count();
    println!("{instructions} instructions of {} functions", entered.len());
}
