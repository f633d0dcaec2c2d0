//! Checking a received tag against one that is computed for the purpose.

use crate::Error;
use crate::drivers::{BLOCK, Block};
use crate::request::verdict;
use crate::secret::{Secret, tag_matches};

/// Passes if `received` is the start of what `compute` writes. That is then wiped, as it is the tag
/// that a forger lacks. The caller has checked the length.
#[inline(always)]
pub(super) fn verify_tag(
    received: &[u8],
    compute: impl FnOnce(&mut Block) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut computed = Secret::<BLOCK>::zeroed();
    compute(&mut computed)?;
    verdict(tag_matches(&computed, received))
}
