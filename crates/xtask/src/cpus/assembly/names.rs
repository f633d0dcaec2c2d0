//! No name or state of our assembly reaches a program's own, and none of the program's reaches ours.

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use super::source::Source;

/// How the private prefix of x86-64's symbols ends, in every object format.
const SYMBOL_PREFIX: &str = "Lkcrypt_";

/// Fails unless the section and the macro mode are as they were.
const SAME_STATE: &str = r#"
.Lneighbour_after:
.if .Lneighbour_after - .Lneighbour_before
    .error "the section was not restored"
.endif
.irp argument, <a>
    .ifc \argument, a
        .error ".altmacro was left on"
    .endif
.endr
"#;

/// An instruction of each extension that the libraries turn on.
const EXTENSION_PROBES: &str = "
fmov d0, x0
add v0.4s, v0.4s, v0.4s
aese v0.16b, v0.16b
sha256su0 v0.4s, v0.4s
sha512su0 v0.2d, v0.2d
crc32cx w0, w0, x0
";

/// Assembles the source between neighbours that fail on a leak, and returns the object file.
pub fn assemble_among_neighbours(source: &Source) -> Result<Vec<u8>> {
    check_macros(source)?;
    let mut after = String::from(SAME_STATE);
    if source.is_x86() {
        // Only AT&T's syntax has this instruction.
        after += ".data\nmovq $1, %rax\n";
    }
    let text = format!(".data\n.Lneighbour_before:\n{}{after}", source.text);
    let object = source.assemble(&text)?.into_object();
    let object = object.context("a directive's state leaks")?;
    check_symbols(&object)?;
    if source.is_x86() {
        check_functions_apart(source)?;
    } else {
        check_aliases(source, &object)?;
        check_extensions(source)?;
    }
    Ok(object)
}

/// The function that starts on this line, if one does.
fn function_label(line: &str) -> Option<&str> {
    let label = line.strip_suffix(':')?;
    is_mangled(label).then_some(label)
}

/// A function's name is unique in a program, so a macro whose name extends it collides with none.
fn check_macros(source: &Source) -> Result<()> {
    let mut function = None;
    for line in source.code() {
        function = function_label(line).or(function);
        let mut words = line.split_whitespace();
        if let (Some(".macro" | ".purgem"), Some(name)) = (words.next(), words.next()) {
            let is_own = function.is_some_and(|it| name.starts_with(it) && name != it);
            ensure!(is_own, "the macro {name} lacks its function's name");
        }
    }
    Ok(())
}

/// Symbols outlive their function, which may be another tier's or another version's. So with a
/// prefix for each function the code must be the same.
fn check_functions_apart(source: &Source) -> Result<()> {
    let (mut text, mut prefix) = (String::new(), String::from(SYMBOL_PREFIX));
    for (number, line) in source.code().enumerate() {
        if function_label(line).is_some() {
            prefix = format!("{SYMBOL_PREFIX}{number}_");
        }
        text += &line.replace(SYMBOL_PREFIX, &prefix);
        text.push('\n');
    }
    let message = "a function reads a symbol that an earlier one set";
    let apart = source.assemble(&text)?.into_object().context(message)?;
    let together = source.assemble(&source.text)?.into_object()?;
    ensure!(machine_code(&apart)? == machine_code(&together)?, message);
    Ok(())
}

/// The formats have different private prefixes, so a symbol without ours shows in one at least.
fn check_symbols(object: &[u8]) -> Result<()> {
    const OF_THE_TOOLS: [&str; 6] = [
        "$x",
        "$d",
        "@feat.00",
        "ltmp",
        ".Lfunc_end_",
        ".Lneighbour_",
    ];
    let object = object::File::parse(object)?;
    let mut leaked = Vec::new();
    for symbol in object.symbols() {
        let name = symbol.name()?;
        let expected = matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File)
            || is_mangled(name)
            || OF_THE_TOOLS.iter().any(|start| name.starts_with(start));
        leaked.extend((!expected).then_some(name));
    }
    ensure!(
        leaked.is_empty(),
        "{} symbols leak: {}",
        leaked.len(),
        leaked.join(" ")
    );
    Ok(())
}

/// Whether Rust made this name, for an item of the libraries.
pub fn is_mangled(name: &str) -> bool {
    let bare = name.trim_start_matches('_');
    name.starts_with('_') && bare.starts_with(['Z', 'R']) && name.contains("kcrypt")
}

/// With each of our register names taken by a macro and an alias before us, the code must be the
/// same. After us the names must be free: the assembler warns of an alias that is not.
fn check_aliases(source: &Source, alone: &[u8]) -> Result<()> {
    let names = aliases(source)?;
    let each = |line: fn(&String) -> String| names.iter().map(line).collect::<String>();
    let before = each(|name| format!("{name} .req x28\n.macro {name}\n.endm\n"));
    let after = each(|name| format!(".purgem {name}\n{name} .req x27\n"));
    let object = source.assemble(&format!("{before}{}{after}", source.text))?;
    let object = object.into_object().context("a register's name leaks")?;
    ensure!(
        machine_code(&object)? == machine_code(alone)?,
        "a neighbour's register names change our code"
    );
    Ok(())
}

/// Macros put many of these together, so the assembler is made to list them, as symbols.
fn aliases(source: &Source) -> Result<Vec<String>> {
    const MARK: &str = "alias.";
    let mark = |line: &str| match line.split_once(".req ") {
        Some((name, _)) => format!("{line}\n.set {MARK}{}, 0\n", name.trim()),
        None => format!("{line}\n"),
    };
    let marked: String = source.code().map(mark).collect();
    let object = source.assemble(&marked)?.into_object()?;
    let object = object::File::parse(&*object)?;
    let symbols = object.symbols().filter_map(|symbol| symbol.name().ok());
    let names = symbols.filter_map(|name| name.strip_prefix(MARK));
    let names: Vec<_> = names.map(String::from).collect();
    ensure!(!names.is_empty(), "no register names were found");
    Ok(names)
}

fn machine_code(object: &[u8]) -> Result<Vec<&[u8]>> {
    let object = object::File::parse(object)?;
    let code = object
        .sections()
        .filter(|it| it.kind() == SectionKind::Text);
    code.map(|section| Ok(section.data()?)).collect()
}

/// The assembler must refuse the same instructions after our text as without it.
fn check_extensions(source: &Source) -> Result<()> {
    let refusals = |before: &str| -> Result<Vec<String>> {
        let assembled = source.assemble(&format!("{before}{EXTENSION_PROBES}"))?;
        let errors = assembled
            .messages
            .lines()
            .filter(|it| it.starts_with("error"));
        Ok(errors.map(String::from).collect())
    };
    let (without, after) = (refusals("")?, refusals(&source.text)?);
    ensure!(
        without == after,
        "the assembler's extensions change: it says {without:?} without us, and {after:?} after us"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Source, check_functions_apart, check_macros};

    fn source(text: &str) -> Source {
        Source {
            triple: "x86_64-unknown-linux-gnu".into(),
            text: text.into(),
        }
    }

    #[test]
    fn a_macro_needs_its_own_functions_name() {
        let passes = |text| check_macros(&source(text)).is_ok();
        assert!(passes("_ZN6kcrypt1aE:\n.macro _ZN6kcrypt1aExor x"));
        assert!(!passes("_ZN6kcrypt1aE:\n.macro kcrypt_xor x"));
        assert!(!passes("_ZN6kcrypt1aE:\n.macro _ZN6kcrypt1bExor x"));
        assert!(!passes(".macro _ZN6kcrypt1aExor x"));
    }

    #[test]
    fn a_function_sets_every_symbol_that_it_reads() {
        let (set, read) = (".set .Lkcrypt_N, 1\n", "add $.Lkcrypt_N, %eax\n");
        let passes = |second: &str| {
            let text = format!("_ZN6kcrypt1aE:\n{set}{read}_ZN6kcrypt1bE:\n{second}{read}");
            check_functions_apart(&source(&text)).is_ok()
        };
        assert!(passes(set));
        assert!(!passes(""));
    }
}
