//! Two endpoints on loopback. A client sends requests at a steady pace, and a server answers them
//! from softirqs while its task keeps the vector registers busy with a disk.

pub mod compare;
mod disk;
mod faults;
mod legacy;
mod mode;
mod run;
pub mod soak;
mod traffic;
