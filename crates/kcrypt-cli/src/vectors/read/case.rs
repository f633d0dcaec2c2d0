//! A test case, whichever format it came in.

pub struct Case {
    pub line: usize,
    /// The algorithm's name in the registry.
    pub algorithm: String,
    pub check: Check,
}

pub enum Check {
    /// Both directions must give these values. For a hash, the tag is the digest.
    Holds(Message),
    /// Opening must fail. There is no plaintext.
    Rejected(Message),
    MonteCarlo(Chain),
    Skipped(&'static str),
}

#[derive(Clone, Default)]
pub struct Message {
    pub key: Vec<u8>,
    pub iv: Vec<u8>,
    pub aad: Vec<u8>,
    pub plaintext: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub tag: Vec<u8>,
}

/// Rows of a Monte Carlo test. Each is 1000 chained operations, and seeds the next.
pub struct Chain {
    pub decrypt: bool,
    pub rows: Vec<Message>,
}
