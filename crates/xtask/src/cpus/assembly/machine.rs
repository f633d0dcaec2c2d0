//! A model of what x86-64 instructions do to the stack and to the callee-saved registers.

use std::collections::BTreeMap;

use super::listing::Instruction;

/// A register's place in [`Machine::registers`].
pub const RSP: usize = 0;
pub const RBP: usize = 1;

/// Each modelled register, under the names of its parts.
const NAMES: [[&str; 4]; 7] = [
    ["%rsp", "%esp", "%sp", "%spl"],
    ["%rbp", "%ebp", "%bp", "%bpl"],
    ["%rbx", "%ebx", "%bx", "%bl"],
    ["%r12", "%r12d", "%r12w", "%r12b"],
    ["%r13", "%r13d", "%r13w", "%r13b"],
    ["%r14", "%r14d", "%r14w", "%r14b"],
    ["%r15", "%r15d", "%r15w", "%r15b"],
];

/// The value of whatever the model does not follow. It is far from every other.
const UNKNOWN: u64 = 0xdead_0000_0000;
const RETURN_ADDRESS: u64 = 0xca11;

/// What an unwinder must find.
#[derive(Debug, PartialEq)]
pub struct Caller {
    pub address: u64,
    pub registers: [u64; 7],
}

pub const CALLER: Caller = Caller {
    address: RETURN_ADDRESS,
    registers: [0x10_0000, 0x20_0000, 0xb, 0x12, 0x13, 0x14, 0x15],
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    /// rsp, rbp, rbx and r12 to r15.
    pub registers: [u64; 7],
    stack: BTreeMap<u64, u64>,
}

impl Machine {
    /// As [`CALLER`] leaves it for a function.
    pub fn on_entry() -> Self {
        let mut machine = Self {
            registers: CALLER.registers,
            stack: BTreeMap::new(),
        };
        machine.push(RETURN_ADDRESS);
        machine
    }

    pub fn load(&self, address: u64) -> u64 {
        self.stack.get(&address).copied().unwrap_or(UNKNOWN)
    }

    /// Carries out anything but a change of the flow of control. A register that has been pushed
    /// counts as lost from then on, which covers its use by subroutines too.
    pub fn execute(&mut self, instruction: &Instruction) {
        let operands = &*instruction.operands;
        let (source, destination) = operands.rsplit_once(',').unwrap_or(("", operands));
        match (&*instruction.mnemonic, register(destination)) {
            ("push", Some(pushed)) => {
                self.push(self.registers[pushed]);
                self.registers[pushed] = UNKNOWN;
            }
            ("push", None) => self.push(UNKNOWN),
            ("pop", popped) => self.pop(popped),
            ("leave", _) => {
                self.registers[RSP] = self.registers[RBP];
                self.pop(Some(RBP));
            }
            ("mov", Some(written)) => self.registers[written] = self.value(source),
            ("cmp" | "test" | "mul", _) | (_, None) => {}
            (_, Some(written)) => self.registers[written] = UNKNOWN,
        }
    }

    fn value(&self, operand: &str) -> u64 {
        let in_frame = || {
            let below = operand.strip_prefix("-0x")?.strip_suffix("(%rbp)")?;
            Some(self.load(self.registers[RBP] - u64::from_str_radix(below, 16).ok()?))
        };
        match operand {
            "%rsp" => self.registers[RSP],
            _ => in_frame().unwrap_or(UNKNOWN),
        }
    }

    fn push(&mut self, value: u64) {
        self.registers[RSP] -= 8;
        self.stack.insert(self.registers[RSP], value);
    }

    /// What lies below the stack pointer is lost, since an interrupt may overwrite it.
    fn pop(&mut self, into: Option<usize>) {
        let value = self.load(self.registers[RSP]);
        self.registers[RSP] += 8;
        self.stack = self.stack.split_off(&self.registers[RSP]);
        if let Some(register) = into {
            self.registers[register] = value;
        }
    }
}

fn register(name: &str) -> Option<usize> {
    NAMES.iter().position(|names| names.contains(&name))
}
