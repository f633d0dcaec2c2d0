//! An image's unwind entries, and unwinding one x86-64 frame by them.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use gimli::{
    BaseAddresses, CfaRule, CieOrFde, EhFrame, EndianSlice, FrameDescriptionEntry, LittleEndian,
    RegisterRule, UnwindContext, UnwindSection, X86_64,
};
use object::{Architecture, BinaryFormat};
use pe_unwind_info::x86_64::{FunctionTableEntries, Register, UnwindState, XmmRegister};

use super::image::Image;
use super::machine::{Caller, Machine, RSP};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// Each format's names for the registers of a [`Machine`].
const DWARF_REGISTERS: [gimli::Register; 7] = {
    use X86_64 as R;
    [R::RSP, R::RBP, R::RBX, R::R12, R::R13, R::R14, R::R15]
};
const SEH_REGISTERS: [Register; 7] = {
    use Register::*;
    [RSP, RBP, RBX, R12, R13, R14, R15]
};

enum Entry<'a> {
    Dwarf(EhFrame<Bytes<'a>>, Box<FrameDescriptionEntry<Bytes<'a>>>),
    /// A record of x86-64's `.pdata`.
    Seh(&'a [u8]),
    /// AArch64's COFF and Mach-O entries, of which only the extent is read.
    Leaf,
}

pub struct UnwindData<'a> {
    image: &'a Image<'a>,
    /// By their first addresses.
    entries: BTreeMap<u64, (Range<u64>, Entry<'a>)>,
}

impl<'a> UnwindData<'a> {
    pub fn of(image: &'a Image<'a>) -> Result<Self> {
        let entries = BTreeMap::new();
        let mut data = Self { image, entries };
        match (image.format, image.architecture) {
            (BinaryFormat::Coff, Architecture::X86_64) => data.read_x86_pdata(),
            (BinaryFormat::Coff, _) => data.read_arm_pdata(),
            (BinaryFormat::MachO, Architecture::X86_64) => {
                data.check_compact_entries_defer()?;
                data.read_dwarf("__eh_frame")?;
            }
            (BinaryFormat::MachO, _) => data.read_arm_compact_entries()?,
            _ => data.read_dwarf(".eh_frame")?,
        }
        Ok(data)
    }

    pub fn is_seh(&self) -> bool {
        self.image.format == BinaryFormat::Coff
    }

    /// The code that the entry for `address` covers.
    pub fn entry_at(&self, address: u64) -> Option<&Range<u64>> {
        self.find(address).map(|(code, _)| code)
    }

    pub fn unwind(&self, address: u64, machine: &Machine) -> Result<Caller> {
        match self.find(address) {
            Some((_, Entry::Dwarf(section, entry))) => by_dwarf(section, entry, address, machine),
            Some((_, Entry::Seh(record))) => by_seh(self.image, record, address, machine),
            _ => bail!("no x86-64 unwind entry"),
        }
    }

    fn find(&self, address: u64) -> Option<&(Range<u64>, Entry<'a>)> {
        let (_, entry) = self.entries.range(..=address).next_back()?;
        entry.0.contains(&address).then_some(entry)
    }

    fn add(&mut self, start: u32, len: u32, entry: Entry<'a>) {
        let code = start.into()..(start + len).into();
        self.entries.insert(code.start, (code, entry));
    }

    /// The address of each record in the sections called `name`.
    fn records(&self, name: &str, size: usize) -> Vec<u64> {
        let sections = self.image.sections(name);
        sections.flat_map(|section| section.step_by(size)).collect()
    }

    fn read_dwarf(&mut self, name: &str) -> Result<()> {
        let image = self.image;
        for place in image.sections(name) {
            let bases = BaseAddresses::default().set_eh_frame(place.start);
            let section = EhFrame::new(image.bytes(place), LittleEndian);
            let mut entries = section.entries(&bases);
            while let Some(entry) = entries.next()? {
                if let CieOrFde::Fde(partial) = entry {
                    let entry = partial.parse(EhFrame::cie_from_offset)?;
                    let (start, len) = (entry.initial_address() as u32, entry.len() as u32);
                    self.add(start, len, Entry::Dwarf(section, entry.into()));
                }
            }
        }
        Ok(())
    }

    fn read_x86_pdata(&mut self) {
        let image = self.image;
        for at in self.records(".pdata", 12) {
            let (start, end) = (image.word(at), image.word(at + 4));
            self.add(start, end - start, Entry::Seh(image.bytes(at..at + 12)));
        }
    }

    /// A function's length, in instructions, is packed into its record or starts its `.xdata`.
    fn read_arm_pdata(&mut self) {
        for at in self.records(".pdata", 8) {
            let data = self.image.word(at + 4);
            let instructions = match data & 3 {
                0 => self.image.word(data.into()) & 0x3_ffff,
                _ => data >> 2 & 0x7ff,
            };
            self.add(self.image.word(at), 4 * instructions, Entry::Leaf);
        }
    }

    /// The start, length and encoding of each of Mach-O's compact entries.
    fn compact_entries(&self) -> Vec<[u32; 3]> {
        let records = self.records("__compact_unwind", 32).into_iter();
        let fields = |at| [0, 8, 12].map(|offset| self.image.word(at + offset));
        records.map(fields).collect()
    }

    fn read_arm_compact_entries(&mut self) -> Result<()> {
        const FRAMELESS: u32 = 0x0200_0000;
        for [start, len, encoding] in self.compact_entries() {
            ensure!(encoding == FRAMELESS, "a compact entry of {encoding:#x}");
            self.add(start, len, Entry::Leaf);
        }
        Ok(())
    }

    /// A compact entry would win over DWARF's, and is wrong in a prologue or an epilogue.
    fn check_compact_entries_defer(&self) -> Result<()> {
        const SEE_DWARF: u32 = 0x0400_0000;
        for [_, _, encoding] in self.compact_entries() {
            ensure!(encoding == SEE_DWARF, "a compact entry of {encoding:#x}");
        }
        Ok(())
    }
}

fn by_dwarf<'a>(
    section: &EhFrame<Bytes<'a>>,
    entry: &FrameDescriptionEntry<Bytes<'a>>,
    address: u64,
    machine: &Machine,
) -> Result<Caller> {
    let (bases, mut context) = (BaseAddresses::default(), UnwindContext::new());
    let row = entry.unwind_info_for_address(section, &bases, &mut context, address)?;
    let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else {
        bail!("the frame's address is an expression");
    };
    let base = DWARF_REGISTERS.iter().position(|&it| it == register);
    let base = base.context("the frame's address is in a scratch register")?;
    let frame = machine.registers[base].wrapping_add_signed(offset);
    let saved = |register| match row.register(register) {
        Some(RegisterRule::Offset(at)) => Ok(Some(machine.load(frame.wrapping_add_signed(at)))),
        None | Some(RegisterRule::SameValue) => Ok(None),
        Some(other) => bail!("an unexpected rule, {other:?}"),
    };
    let mut registers = machine.registers;
    for (value, register) in registers.iter_mut().zip(DWARF_REGISTERS) {
        *value = saved(register)?.unwrap_or(*value);
    }
    registers[RSP] = frame;
    let address = saved(X86_64::RA)?.context("no return address")?;
    Ok(Caller { address, registers })
}

fn by_seh(image: &Image<'_>, record: &[u8], address: u64, machine: &Machine) -> Result<Caller> {
    let mut machine = machine.clone();
    let memory = |address: u32| image.memory.get(address as usize..);
    let table = FunctionTableEntries::parse(record);
    let address = table.unwind_frame(&mut machine, memory, address as u32);
    Ok(Caller {
        address: address.context("the SEH data cannot be read")?,
        registers: machine.registers,
    })
}

fn seh_index(register: Register) -> usize {
    let index = SEH_REGISTERS.iter().position(|&it| it == register);
    index.expect("SEH names only registers that System V saves")
}

impl UnwindState for Machine {
    fn read_register(&mut self, register: Register) -> u64 {
        self.registers[seh_index(register)]
    }

    fn write_register(&mut self, register: Register, value: u64) {
        self.registers[seh_index(register)] = value;
    }

    fn read_stack(&mut self, address: u64) -> Option<u64> {
        Some(self.load(address))
    }

    fn write_xmm_register(&mut self, _: XmmRegister, _: u128) {}
}
