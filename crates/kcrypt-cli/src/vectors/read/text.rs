//! Text as editors save it, and as a terminal may be shown it.

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and ends every line with `\n`.
/// What is not valid becomes U+FFFD, which no value accepts.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<_> = pairs
            .iter()
            .copied()
            .map(unit)
            .chain(odd.iter().map(|_| 0xfffd))
            .collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    let text = text.trim_start_matches('\u{feff}');
    // Where there are line feeds, a carriage return only decorates one.
    text.replace('\r', if text.contains('\n') { "" } else { "\n" })
}

/// Escapes everything that a terminal could take as a command.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\\' | '"' | '\'' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// The start of a value, to quote in a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!(
        "`{start}{}`",
        if start.len() < text.len() { "..." } else { "" }
    )
}
