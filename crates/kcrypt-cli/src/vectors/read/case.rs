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
    /// Like `Holds`, for a text that is cut into pieces with an IV each.
    HoldsInPieces {
        message: Message,
        first_iv: [u8; 16],
        step: Step,
    },
    MonteCarlo(Chain),
    /// A row of SHA's Monte Carlo test.
    DigestChain {
        seed: Vec<u8>,
        digest: Vec<u8>,
    },
    /// The tag is the start of the MAC.
    TruncatedHmac(Message),
    Derives(Derivation),
    /// The tag is the start of the MAC, unless it is forged.
    Cmac {
        message: Message,
        is_forged: bool,
    },
    /// The ciphertext is the plaintext wrapped. A forged one has no plaintext.
    KeyWrap {
        message: Message,
        is_forged: bool,
    },
    Generates(Generation),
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

/// A key, and what it is derived from.
pub struct Derivation {
    pub kdf: Kdf,
    pub secret: Vec<u8>,
    pub salt: Vec<u8>,
    pub key: Vec<u8>,
}

pub enum Kdf {
    Hkdf { info: Vec<u8> },
    Pbkdf2 { iterations: u32 },
}

/// The life of a random bit generator.
pub struct Generation {
    /// Whether it has the derivation function.
    pub derives: bool,
    pub entropy: Vec<u8>,
    pub nonce: Vec<u8>,
    pub personalization: Vec<u8>,
    pub steps: Vec<GeneratorStep>,
    /// That of the last step. Each step that generates asks for as much.
    pub output: Vec<u8>,
}

pub enum GeneratorStep {
    Reseed {
        entropy: Vec<u8>,
        additional_input: Vec<u8>,
    },
    Generate {
        additional_input: Vec<u8>,
    },
}

/// How a text is cut into pieces, and how each one's IV follows from the last.
#[derive(Clone, Copy)]
pub enum Step {
    /// XTS data units of this many bytes, with consecutive little-endian tweaks.
    DataUnit(usize),
    /// Blocks under a big-endian counter that counts down.
    CounterDown,
}

impl Step {
    pub fn piece_len(self) -> usize {
        match self {
            Self::DataUnit(len) => len,
            Self::CounterDown => 16,
        }
    }

    pub fn next_iv(self, iv: [u8; 16]) -> [u8; 16] {
        match self {
            Self::DataUnit(_) => u128::from_le_bytes(iv).wrapping_add(1).to_le_bytes(),
            Self::CounterDown => u128::from_be_bytes(iv).wrapping_sub(1).to_be_bytes(),
        }
    }
}

/// Rows of a Monte Carlo test. Each is 1000 chained operations, and seeds the next.
pub struct Chain {
    pub decrypt: bool,
    pub rows: Vec<Message>,
}
