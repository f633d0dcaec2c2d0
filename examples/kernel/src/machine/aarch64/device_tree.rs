//! Just enough of the flattened device tree to find the command line.

use core::ffi::CStr;

use super::MEMORY_START;

/// The space that `link.ld` leaves for it.
const SPACE: usize = 2 << 20;
const MAGIC: usize = 0xd00d_feed;
const BEGIN_NODE: usize = 1;
const PROPERTY: usize = 3;
const END: usize = 9;

/// The first `bootargs` property.
pub fn command_line() -> Option<&'static str> {
    // SAFETY: this memory is mapped, and nothing writes to it.
    let tree = unsafe { &*(MEMORY_START as *const [u8; SPACE]) };
    let word = |at: usize| Some(u32::from_be_bytes(*tree.get(at..)?.first_chunk()?) as usize);
    let text = |at: usize| CStr::from_bytes_until_nul(tree.get(at..)?).ok();
    word(0).filter(|&magic| magic == MAGIC)?;
    let (mut at, names) = (word(8)?, word(12)?);
    loop {
        let len = match word(at)? {
            BEGIN_NODE => text(at + 4)?.count_bytes() + 1,
            PROPERTY if text(names + word(at + 8)?)? == c"bootargs" => {
                return text(at + 12)?.to_str().ok();
            }
            PROPERTY => 8 + word(at + 4)?,
            END => return None,
            _ => 0,
        };
        at += 4 + len.next_multiple_of(4);
    }
}
