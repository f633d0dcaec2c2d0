//! Text as editors save it, and as a terminal may be shown it.

/// Decodes UTF-8, or what a byte-order mark names, and ends every line with `\n`.
/// What is not valid becomes U+FFFD, which no value accepts.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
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
