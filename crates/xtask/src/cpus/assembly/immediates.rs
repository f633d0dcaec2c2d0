//! A trap that a successful build for x86-64 macOS does not rule out.
//!
//! In a `.rept`, or a macro without parameters, that assembler reads `$16` as argument 1 followed
//! by `6`. The immediate may silently become a memory operand. `$(16)` means the same everywhere.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

/// Checks every `.s` file under `folder`, and returns how many there are.
pub fn check(folder: &Path) -> Result<usize> {
    let mut files = 0;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files += check(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "s") {
            if let Some(line) = first_misread(&fs::read_to_string(&path)?) {
                bail!(
                    "{}:{line}: write $(N), not $N, which macOS misreads here",
                    path.display()
                );
            }
            files += 1;
        }
    }
    Ok(files)
}

/// Whether the text after a `$` is taken for an argument. A template's operand becomes digits.
fn is_argument(rest: &str) -> bool {
    let is_operand = rest.starts_with('{') && !rest.starts_with("{L}");
    is_operand || rest.starts_with(|c: char| c.is_ascii_digit() || c == 'n')
}

fn first_misread(source: &str) -> Option<usize> {
    // For each block that is open, whether it has no parameters.
    let mut blocks = Vec::new();
    for (index, line) in source.lines().enumerate() {
        let code = line.split("//").next().unwrap_or_default();
        let mut words = code
            .split_whitespace()
            .skip_while(|word| word.ends_with(':'));
        match words.next() {
            Some(".macro") => blocks.push(words.nth(1).is_none()),
            Some(".rept") => blocks.push(true),
            Some(".irp" | ".irpc") => blocks.push(false),
            Some(".endm" | ".endr") => drop(blocks.pop()),
            _ => {}
        }
        if blocks.contains(&true) && code.split('$').skip(1).any(is_argument) {
            return Some(index + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::first_misread;

    #[test]
    fn only_blocks_without_parameters_misread() {
        assert_eq!(first_misread(".macro _a\nadd $16, X\n.endm"), Some(2));
        assert_eq!(first_misread(".macro _a\nadd ${unit}, X"), Some(2));
        assert_eq!(first_misread(".macro _a\nadd ${L}VL, X"), None);
        assert_eq!(first_misread(".macro _a b\n.rept 2\nadd $1, X"), Some(3));
        assert_eq!(first_misread(".macro _a\nadd $(16), X // $16\n.endm"), None);
        assert_eq!(
            first_misread(".macro _a\n.endm\n.macro _b c\nadd $16, X"),
            None
        );
    }
}
