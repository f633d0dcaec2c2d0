//! Hashes and what is built on them, each written once over any [`Compression`].
//!
//! [`Compression`]: crate::drivers::Compression

mod batch;
mod derive;
mod engine;
pub(super) mod functions;
mod running;

pub(crate) use batch::Jobs;
pub(crate) use derive::{hkdf_expand, pbkdf2};
pub(crate) use engine::{Engine, fits_in_section};
pub(crate) use functions::Function;
pub(crate) use running::{Parameters, Running};
