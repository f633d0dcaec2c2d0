//! Following every path through the x86-64 code, and unwinding at each instruction on the way.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};

use super::image::{Function, Image};
use super::listing::{Instruction, disassemble};
use super::machine::{CALLER, Machine, RBP};
use super::unwind_data::UnwindData;

/// The subroutines of ChaCha and GCM. Only assembly calls them, from a frame that has saved every register.
fn is_subroutine(name: &str) -> bool {
    let of_chacha = name.contains("9keystream") || name.contains("6absorb");
    let of_gcm = name.contains("13gather_pieces") || name.contains("14scatter_pieces");
    name.contains("chacha") && of_chacha || of_gcm
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Point {
    address: u64,
    machine: Machine,
    /// A subroutine need only lead back to its caller's frame.
    in_subroutine: bool,
}

impl Point {
    fn entry(address: u64, in_subroutine: bool) -> Self {
        Self {
            address,
            machine: Machine::on_entry(),
            in_subroutine,
        }
    }
}

/// Returns how many instructions can be reached.
pub fn check_unwinding(image: &Image<'_>, unwind_data: &UnwindData<'_>) -> Result<usize> {
    let code = disassemble(image)?;
    let each = image.functions.iter();
    each.map(|function| follow(function, &code, unwind_data))
        .sum()
}

fn follow(
    function: &Function<'_>,
    code: &BTreeMap<u64, Instruction>,
    unwind_data: &UnwindData<'_>,
) -> Result<usize> {
    let mut pending = vec![Point::entry(
        function.code.start,
        is_subroutine(function.name),
    )];
    let mut seen = HashSet::new();
    while let Some(mut point) = pending.pop() {
        if !seen.insert(point.clone()) {
            continue;
        }
        let address = point.address;
        let place = || format!("{}+{:#x}", function.name, address - function.code.start);
        let instruction = code
            .get(&address)
            .filter(|_| function.code.contains(&address));
        let instruction = instruction.with_context(|| format!("{} is not its code", place()))?;
        check_point(&point, instruction, unwind_data).with_context(place)?;

        let next = code.range(address + 1..).next().map(|(&next, _)| next);
        let target = || instruction.target().with_context(place);
        let successors = match &*instruction.mnemonic {
            "ret" => [None, None],
            "jmp" => [Some(target()?), None],
            jump if jump.starts_with('j') => [Some(target()?), next],
            "call" => {
                // Until it is linked, a call to another function goes to the next instruction.
                let within = Some(target()?) != next && function.code.contains(&target()?);
                ensure!(!within, "{} calls into its own function", place());
                [next, None]
            }
            _ => {
                point.machine.execute(instruction);
                [next, None]
            }
        };
        for address in successors.into_iter().flatten() {
            pending.push(Point {
                address,
                ..point.clone()
            });
        }
    }
    let reached: HashSet<_> = seen.iter().map(|point| point.address).collect();
    Ok(reached.len())
}

fn check_point(point: &Point, instruction: &Instruction, data: &UnwindData<'_>) -> Result<()> {
    let entry = data.entry_at(point.address).context("no unwind entry")?;
    // Windows takes a jump for a tail call only if it leaves the entry, but `pe-unwind-info` takes
    // any for one. Nothing changes on the way to its target, which is checked in its turn.
    let stays = instruction.target().is_some_and(|to| entry.contains(&to));
    if instruction.mnemonic == "jmp" && stays && data.is_seh() {
        return Ok(());
    }
    let mut found = data.unwind(point.address, &point.machine)?;
    if point.in_subroutine {
        found.registers[RBP + 1..].copy_from_slice(&CALLER.registers[RBP + 1..]);
    }
    ensure!(
        found == CALLER,
        "unwinding gives {found:x?}, not {CALLER:x?}"
    );
    Ok(())
}
