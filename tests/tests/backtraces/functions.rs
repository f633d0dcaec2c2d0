//! The assembly functions of the running program.

use std::ops::Range;
use std::sync::LazyLock;

use object::{Object, ObjectSection, ObjectSymbol};

/// `endbr64` or `bti c`. Compiled functions have none, unless a flag asks for it.
const LANDING_PAD: [u8; 4] = if cfg!(target_arch = "x86_64") {
    [0xf3, 0x0f, 0x1e, 0xfa]
} else {
    0xd503_245f_u32.to_le_bytes()
};

pub struct Function {
    pub name: String,
    pub code: Range<u64>,
}

/// In order of address.
pub static ALL: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let bytes = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let program = object::File::parse(&*bytes).unwrap();
    // SAFETY: it only reads the auxiliary vector.
    let base = unsafe { libc::getauxval(libc::AT_ENTRY) } - program.entry();
    let text = program.section_by_name(".text").unwrap();
    let in_assembly = |symbol: object::Symbol<'_, '_>| {
        let name = symbol.name().ok().filter(|name| name.contains("kcrypt"))?;
        let code = text.data_range(symbol.address(), symbol.size()).ok()??;
        let start = base + symbol.address();
        code.starts_with(&LANDING_PAD).then(|| Function {
            name: name.into(),
            code: start..start + symbol.size(),
        })
    };
    let mut functions: Vec<_> = program.symbols().filter_map(in_assembly).collect();
    functions.sort_by_key(|function| function.code.start);
    assert!(!functions.is_empty(), "the program is stripped");
    functions
});

pub fn at(address: u64) -> Option<&'static Function> {
    let next = ALL.partition_point(|function| function.code.end <= address);
    ALL.get(next).filter(|next| next.code.contains(&address))
}
