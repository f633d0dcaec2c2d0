//! The parts of netstack that touch no socket: ESP itself, and the tunnel's key file.

pub mod esp;
pub mod key_file;
