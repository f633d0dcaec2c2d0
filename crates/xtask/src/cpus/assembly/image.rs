//! An object file, laid out in memory as a linker would.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use object::{
    Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol, RelocationKind,
    RelocationTarget, SectionIndex, SectionKind,
};

use super::names::is_mangled;

pub struct Function<'a> {
    pub name: &'a str,
    /// Up to the next function, so with any padding.
    pub code: Range<u64>,
}

pub struct Image<'a> {
    pub architecture: Architecture,
    pub format: BinaryFormat,
    /// From address 0. Only the unwind data is relocated.
    pub memory: Vec<u8>,
    /// In order of address.
    pub functions: Vec<Function<'a>>,
    file: object::File<'a>,
    places: HashMap<SectionIndex, Range<u64>>,
}

impl<'a> Image<'a> {
    pub fn load(object: &'a [u8]) -> Result<Self> {
        let file = object::File::parse(object)?;
        let (mut memory, mut places) = (Vec::new(), HashMap::new());
        for section in file.sections() {
            // Only Mach-O gives sections their addresses, and its unwind data relies on them.
            let start = section.address().max(memory.len() as u64);
            memory.resize(start as usize, 0);
            memory.extend(section.data()?);
            places.insert(section.index(), start..memory.len() as u64);
        }
        let mut image = Self {
            architecture: file.architecture(),
            format: file.format(),
            memory,
            functions: Vec::new(),
            file,
            places,
        };
        image.find_functions()?;
        image.relocate_unwind_data()?;
        Ok(image)
    }

    /// Where the sections of this name are.
    pub fn sections(&self, name: &str) -> impl Iterator<Item = Range<u64>> {
        let named = self.file.sections().filter(move |it| it.name() == Ok(name));
        named.map(|section| self.places[&section.index()].clone())
    }

    pub fn bytes(&self, range: Range<u64>) -> &[u8] {
        &self.memory[range.start as usize..range.end as usize]
    }

    pub fn word(&self, address: u64) -> u32 {
        let bytes = self.bytes(address..address + 4);
        u32::from_le_bytes(bytes.try_into().expect("four bytes"))
    }

    fn address_of(&self, symbol: &object::Symbol<'_, '_>) -> Result<u64> {
        let section = symbol.section_index().context("an undefined symbol")?;
        let offset = symbol.address() - self.file.section_by_index(section)?.address();
        Ok(self.places[&section].start + offset)
    }

    fn find_functions(&mut self) -> Result<()> {
        let mut functions = Vec::new();
        for symbol in self.file.symbols() {
            let name = symbol.name()?;
            if let Some(section) = symbol.section_index().filter(|_| is_mangled(name)) {
                let kind = self.file.section_by_index(section)?.kind();
                ensure!(kind == SectionKind::Text, "{name} is not code");
                let code = self.address_of(&symbol)?..self.places[&section].end;
                functions.push(Function { name, code });
            }
        }
        ensure!(!functions.is_empty(), "no function was found");
        functions.sort_by_key(|function| function.code.start);
        for next in 1..functions.len() {
            let start = functions[next].code.start;
            let code = &mut functions[next - 1].code;
            code.end = code.end.min(start);
        }
        self.functions = functions;
        Ok(())
    }

    /// Every address fits 32 bits, so only that much of a wider field is written.
    fn relocate_unwind_data(&mut self) -> Result<()> {
        for section in self.file.sections() {
            if ![".eh_frame", ".pdata", "__compact_unwind"].contains(&section.name()?) {
                continue;
            }
            for (offset, relocation) in section.relocations() {
                let place = self.places[&section.index()].start + offset;
                let target = match relocation.target() {
                    RelocationTarget::Symbol(index) => {
                        self.address_of(&self.file.symbol_by_index(index)?)?
                    }
                    // Mach-O has written the address already.
                    _ => continue,
                };
                let base = match relocation.kind() {
                    RelocationKind::Absolute | RelocationKind::ImageOffset => 0,
                    RelocationKind::Relative => place,
                    other => bail!("a relocation of kind {other:?} in the unwind data"),
                };
                let value = target as i64 + relocation.addend() - base as i64;
                let value = self.word(place).wrapping_add(value as u32);
                self.memory[place as usize..][..4].copy_from_slice(&value.to_le_bytes());
            }
        }
        Ok(())
    }
}
