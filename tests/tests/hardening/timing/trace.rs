//! Two runs with different secrets execute the same instructions, with the same registers in every
//! address. This reaches the drivers that valgrind cannot execute.
//!
//! On the way, every function that returns is held to the calling convention.

use std::arch::{asm, naked_asm};
use std::collections::{BTreeSet, HashMap};
use std::hint::black_box;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use kcrypt_tests::harness::{Case, Harness, Observer, Position};
use kcrypt_tests::inputs::Rng;

use super::stepper::{self, State};
use super::symbols::{function_at, place};
use super::{branch_on, for_budget, index_by};
use crate::{assembly_drivers, report, side_for};

/// An instruction's address, the stack pointer, and the registers that form its memory address.
type Event = [u64; 5];

/// Reaches every wide loop, and picks an algorithm's first call.
const WIDE: usize = 1260;

/// Between them these run all the code of the other algorithms that have a hash.
const HASHES: [&str; 7] = [
    "aes-cbc-hmac-sha256",
    "hmac-sha1",
    "hmac-sha256",
    "hmac-sha512",
    "blake2s-256",
    "hkdf-sha256",
    "pbkdf2-sha256",
];

#[derive(Default)]
struct Tracer {
    decoded: HashMap<u64, Instruction>,
    traces: Vec<(Position, Vec<Event>)>,
    instructions: u64,
}

impl Tracer {
    /// The events of `step`, or how it broke the calling convention.
    fn trace(&mut self, step: &mut dyn FnMut()) -> Result<Vec<Event>, String> {
        let (mut events, mut convention) = (Vec::new(), Convention::default());
        // Reads the symbols now, and not in the signal handler.
        function_at(u64::MAX);
        stepper::run(step, &mut |state| {
            let instruction = self
                .decoded
                .entry(state.rip)
                .or_insert_with(|| decode(state.rip));
            events.push(event(instruction, state));
            convention.follow(instruction, state);
        });
        self.instructions += events.len() as u64;
        convention.fault.map_or(Ok(events), Err)
    }
}

impl Observer for Tracer {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        let events = self
            .trace(step)
            .unwrap_or_else(|fault| panic!("{position}: {fault}"));
        self.traces.push((position, events));
    }
}

fn decode(rip: u64) -> Instruction {
    // SAFETY: code is readable, and is followed by more code or by the program's data.
    let bytes = unsafe { std::slice::from_raw_parts(rip as *const u8, 15) };
    let instruction = Decoder::with_ip(64, bytes, rip, DecoderOptions::NONE).decode();
    assert!(!instruction.is_invalid(), "cannot decode {bytes:02x?}");
    instruction
}

fn event(instruction: &Instruction, state: &State) -> Event {
    let value = |register| match register {
        Register::None | Register::RIP => 0,
        // A vector of indices, or a 32-bit address, is out of range here and fails the test.
        _ => state.registers[register as usize - Register::RAX as usize],
    };
    let has = |kind| instruction.op_kinds().any(|it| it == kind);
    let [base, index, count] = match instruction.mnemonic() {
        Mnemonic::Lea | Mnemonic::Nop => [Register::None; 3],
        _ if has(OpKind::Memory) => [
            instruction.memory_base(),
            instruction.memory_index(),
            Register::None,
        ],
        _ if has(OpKind::MemorySegRSI) => [Register::RDI, Register::RSI, Register::RCX],
        _ if has(OpKind::MemoryESRDI) => [Register::RDI, Register::None, Register::RCX],
        _ => [Register::None; 3],
    };
    [
        state.rip,
        value(Register::RSP),
        value(base),
        value(index),
        value(count),
    ]
}

/// Follows calls and returns.
#[derive(Default)]
struct Convention {
    /// For each call in progress: its address, and rbx, rbp and r12 to r15.
    calls: Vec<(u64, [u64; 6])>,
    uppers_in_use: bool,
    fault: Option<String>,
}

impl Convention {
    fn follow(&mut self, instruction: &Instruction, state: &State) {
        let saved = [3, 5, 12, 13, 14, 15].map(|number| state.registers[number]);
        let wide = [
            Register::YMM0..=Register::YMM15,
            Register::ZMM0..=Register::ZMM15,
        ];
        let fault = match instruction.mnemonic() {
            Mnemonic::Call => return self.calls.push((state.rip, saved)),
            Mnemonic::Vzeroupper | Mnemonic::Vzeroall => return self.uppers_in_use = false,
            Mnemonic::Ret => match self.calls.pop() {
                Some((call, _)) if stays_in_assembly(state.rip, call) => return,
                Some((_, before)) if before != saved => "a callee-saved register changed",
                Some(_) if self.uppers_in_use => "vzeroupper is missing",
                _ => return,
            },
            _ => {
                return self.uppers_in_use |= wide
                    .iter()
                    .any(|it| it.contains(&instruction.op0_register()));
            }
        };
        self.fault
            .get_or_insert_with(|| format!("{fault} at {}", place(state.rip)));
    }
}

/// Whether a return ends a subroutine that only assembly calls, with a convention of its own.
fn stays_in_assembly(ret: u64, call: u64) -> bool {
    let (callee, caller) = (function_at(ret).0, function_at(call).0);
    let of_chacha =
        |name| callee.starts_with("kcrypt::drivers::x86_64::chacha::") && callee.ends_with(name);
    callee.starts_with("kcrypt::drivers::") && callee == caller
        || of_chacha("::keystream")
        || of_chacha("::absorb")
}

fn difference(first: &[Event], second: &[Event]) -> Option<String> {
    let at = first.iter().zip(second).position(|(a, b)| a != b)?;
    Some(if first[at][0] == second[at][0] {
        format!("an address depends on a secret at {}", place(first[at][0]))
    } else {
        format!(
            "a branch depends on a secret at {}",
            place(first[at - 1][0])
        )
    })
}

#[test]
fn different_secrets_give_the_same_trace() {
    let (mut harness, mut tracer) = (Harness::default(), Tracer::default());
    let (mut pairs, mut drivers) = (0, BTreeSet::new());
    for_budget(
        &[(45, 13), (WIDE, 300)],
        |mut algorithm, len, aad_len, seed| {
            // A step takes microseconds. So all but short texts get one kind of call, and long ones,
            // which only repeat the main loop, are cut.
            let (mut len, aad_len) = (len % 2400, aad_len % 600);
            let has_a_hash = algorithm.is_hash || algorithm.name.contains("hmac");
            if has_a_hash && !HASHES.contains(&algorithm.name) {
                return;
            }
            if algorithm.is_hash {
                // A block takes thousands of steps. The last call is the batch, if there is one.
                let (others, last) = algorithm.calls.split_at(algorithm.calls.len() - 1);
                len %= 500;
                algorithm.calls = if len > 45 {
                    last
                } else {
                    &others[..others.len().min(2)]
                };
                if algorithm.calls.is_empty() {
                    return;
                }
            } else if len > 45 {
                algorithm.calls =
                    &algorithm.calls[len.abs_diff(WIDE) % algorithm.calls.len()..][..1];
            }
            let cases = [1, 2].map(|secret| {
                let [mut public, mut secret] = [seed, seed ^ secret].map(Rng::with_seed);
                Case::random(algorithm, len, aad_len, &mut public, &mut secret)
            });
            let side = side_for(len + aad_len);
            for driver in assembly_drivers(&algorithm) {
                // What is done only once, such as finding the CPU's features, must not be traced.
                harness.run(&cases[0], driver, side, &mut ());
                // One call, which the compiler cannot unroll, gives both runs the same frame.
                for case in black_box(&cases[..]) {
                    harness.run(case, driver, side, &mut tracer);
                }
                let (first, second) = tracer.traces.split_at(tracer.traces.len() / 2);
                for ((position, first), (_, second)) in first.iter().zip(second) {
                    assert_eq!(difference(first, second), None, "{position}");
                    pairs += 1;
                }
                tracer.traces.clear();
                drivers.insert(driver.name());
            }
        },
    );
    let (instructions, drivers) = (tracer.instructions, drivers.len());
    report(format_args!(
        "{instructions} instructions in {pairs} pairs of calls on {drivers} drivers"
    ));
}

#[test]
fn planted_leaks_change_the_trace() {
    let compare = |function: fn(&[u8; 16])| {
        let (mut tracer, mut traces, mut secret) = (Tracer::default(), Vec::new(), [0; 16]);
        for &byte in black_box(&[0, 1][..]) {
            secret.fill(byte);
            traces.push(tracer.trace(&mut || black_box(function)(&secret)).unwrap());
        }
        difference(&traces[0], &traces[1]).unwrap_or_default()
    };
    assert_eq!(compare(|secret| _ = black_box(*secret)), "");
    assert!(compare(branch_on).starts_with("a branch"));
    assert!(compare(index_by).starts_with("an address"));
}

#[test]
fn planted_faults_break_the_convention() {
    #[unsafe(naked)]
    unsafe extern "C" fn clobber() {
        naked_asm!("not r14; ret")
    }
    #[unsafe(naked)]
    unsafe extern "C" fn leave_uppers() {
        naked_asm!("vxorps ymm0, ymm0, ymm1; ret")
    }
    let fault = |function: unsafe extern "C" fn()| {
        // SAFETY: what the functions change is declared, and the second runs only with AVX.
        let step =
            &mut || unsafe { asm!("call {}", in(reg) function, out("r14") _, clobber_abi("C")) };
        Tracer::default().trace(step).unwrap_err()
    };
    assert!(fault(clobber).starts_with("a callee-saved"));
    assert!(!is_x86_feature_detected!("avx") || fault(leave_uppers).starts_with("vzeroupper"));
}
