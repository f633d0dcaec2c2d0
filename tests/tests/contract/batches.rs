//! What every batch must do: give each packet the result of a single call, whatever its neighbours.

use kcrypt::{Buffers, Error};
use kcrypt_tests::assert_bytes;
use kcrypt_tests::erased::{Aead, AeadKey, BatchCall, Cipher, CipherKey, Keys};
use kcrypt_tests::inputs::{self, Fenced, Rng, bytes, sweep};

use crate::aead::{Case, forge};
use crate::cipher::random_iv;

/// More than a driver's lanes, twice over, and then more than the scheduler sorts at a time.
fn counts() -> impl Iterator<Item = usize> {
    (0..=40).step_by(sweep(7, 1)).chain([sweep(70, 150)])
}

/// The lengths of AAD and text in a batch. Each kind takes other paths through the lanes.
#[derive(Clone, Copy, Debug)]
enum Lengths {
    Equal(usize, usize),
    /// Empty ones too.
    UpTo(usize, usize),
    AroundAnMtu,
    Any,
}

impl Lengths {
    fn each(rng: &mut Rng) -> [Self; 6] {
        [
            Self::Equal(rng.usize(..=16), rng.usize(..=64)),
            Self::Equal(rng.usize(..70), rng.usize(..2100)),
            Self::UpTo(17, 65),
            Self::UpTo(70, 600),
            Self::AroundAnMtu,
            Self::Any,
        ]
    }

    fn draw(self, rng: &mut Rng) -> (usize, usize) {
        match self {
            Self::Equal(aad_len, len) => (aad_len, len),
            Self::UpTo(aad_len, len) => (rng.usize(..=aad_len), rng.usize(..=len)),
            Self::AroundAnMtu => (rng.usize(..=20), rng.usize(1200..1600)),
            Self::Any => (rng.usize(..300), inputs::length(rng)),
        }
    }
}

/// Two keys of each size, on every driver.
struct Keyring<K: ?Sized> {
    bytes: Vec<Vec<u8>>,
    keys: Vec<Keys<K>>,
}

/// Which of a keyring's keys the packets of a batch have.
#[derive(Clone, Copy, Debug)]
enum Keying {
    /// That one, through its own batch calls.
    One(usize),
    /// Either of the first size.
    OneSize,
    MixedSizes,
    MixedDrivers,
}

impl Keying {
    fn each<K: ?Sized>(rng: &mut Rng, ring: &Keyring<K>) -> [Self; 4] {
        let one = Self::One(rng.usize(..ring.bytes.len()));
        [one, Self::OneSize, Self::MixedSizes, Self::MixedDrivers]
    }

    fn draw<K: ?Sized>(self, rng: &mut Rng, ring: &Keyring<K>) -> usize {
        match self {
            Self::One(key) => key,
            Self::OneSize => rng.usize(..2),
            _ => rng.usize(..ring.bytes.len()),
        }
    }
}

impl<K: ?Sized> Keyring<K> {
    fn new(rng: &mut Rng, lens: &[usize], on_every_driver: fn(&[u8]) -> Keys<K>) -> Self {
        let lens = lens.iter().flat_map(|&len| [len; 2]);
        let bytes: Vec<_> = lens.map(|len| bytes(rng, len)).collect();
        let keys = bytes.iter().map(|key| on_every_driver(key)).collect();
        Self { bytes, keys }
    }

    /// For each driver, the keys with these numbers.
    fn on_each_driver(&self, rng: &mut Rng, keying: Keying, numbers: &[usize]) -> Vec<Vec<&K>> {
        let drivers = self.keys[0].len();
        let mut on = |driver: usize| {
            let mut driver = || match keying {
                Keying::MixedDrivers => (driver + rng.usize(..2)) % drivers,
                _ => driver,
            };
            numbers
                .iter()
                .map(|&key| &*self.keys[key][driver()])
                .collect()
        };
        (0..drivers).map(&mut on).collect()
    }
}

/// A text that is mostly flat and in place, but sometimes apart or in segments.
struct Text {
    source: Fenced,
    output: Option<Fenced>,
    cut: usize,
}

/// What a `Text`'s buffers borrow.
type SourceAndList<'a> = (Option<&'a [u8]>, [&'a mut [u8]; 2]);

impl Text {
    fn new(rng: &mut Rng, input: &[u8]) -> Self {
        let shape = rng.u8(..16);
        Self {
            source: Fenced::new(rng, input),
            output: (shape < 4).then(|| Fenced::blank(rng, input.len())),
            cut: if shape == 4 { input.len() / 3 } else { 0 },
        }
    }

    fn lists(texts: &mut [Self]) -> Vec<SourceAndList<'_>> {
        let lists = texts.iter_mut().map(|text| match &mut text.output {
            Some(output) => (Some(&*text.source), output.split_at_mut(0).into()),
            None => (None, text.source.split_at_mut(text.cut).into()),
        });
        lists.collect()
    }

    fn buffers<'a>((source, list): &'a mut SourceAndList<'_>) -> Buffers<'a> {
        match source {
            Some(source) => Buffers::separate(source, list[1]).unwrap(),
            None => Buffers::scattered(list),
        }
    }

    fn result(&self) -> &[u8] {
        self.output.as_ref().unwrap_or(&self.source)
    }
}

/// Runs one batch. `forged` says which of the cases have been tampered with.
fn check_aead(
    rng: &mut Rng,
    (keying, keys): (Keying, &[&dyn AeadKey]),
    call: BatchCall,
    cases: &[Case],
    forged: &[bool],
) {
    let (mut texts, mut tags): (Vec<_>, Vec<_>) = (cases.iter())
        .map(|case| match call {
            BatchCall::Seal => (Text::new(rng, &case.plaintext), [0; 16]),
            _ => (Text::new(rng, &case.ciphertext), case.tag),
        })
        .unzip();
    let mut lists = Text::lists(&mut texts);
    let packets = (cases.iter().zip(&mut lists).zip(&mut tags))
        .map(|((case, list), tag)| (&*case.nonce, &*case.aad, Text::buffers(list), tag));
    let results = match (keying, keys.first()) {
        (_, None) => return,
        (Keying::One(_), Some(key)) => key.batch(call, packets.collect()),
        (_, Some(key)) => key.keyed_batch(keys, call, packets.collect()),
    };
    for (at, (case, text)) in cases.iter().zip(&texts).enumerate() {
        let (label, count) = (case.label(keys[at]), cases.len());
        let label = format_args!("{call:?} of {count} under {keying:?}, at {at}: {label}");
        let zeros = vec![0; case.ciphertext.len()];
        let (verdict, left) = match call {
            BatchCall::Seal => (Ok(()), &case.ciphertext),
            _ if !forged[at] => (Ok(()), &case.plaintext),
            BatchCall::Open if text.output.is_none() => (Err(Error::BadTag), &case.ciphertext),
            _ => (Err(Error::BadTag), &zeros),
        };
        assert_eq!((results[at], tags[at]), (verdict, case.tag), "{label}");
        assert_bytes!(text.result(), left, "{label}");
    }
}

fn aead_cases(
    aead: &Aead,
    rng: &mut Rng,
    ring: &Keyring<dyn AeadKey>,
    lengths: Lengths,
    numbers: &[usize],
) -> Vec<Case> {
    let case = |&key: &usize| {
        let (aad_len, len) = lengths.draw(rng);
        Case::new(aead, rng, &ring.bytes[key], aad_len, len)
    };
    numbers.iter().map(case).collect()
}

/// Each count meets each keying, and over six counts each keying meets each kind of lengths.
fn each_batch<K: ?Sized>(
    rng: &mut Rng,
    ring: &Keyring<K>,
    mut check: impl FnMut(&mut Rng, Keying, Lengths, &[usize]),
) {
    for (round, count) in counts().enumerate() {
        for (turn, keying) in Keying::each(rng, ring).into_iter().enumerate() {
            let numbers: Vec<_> = (0..count).map(|_| keying.draw(rng, ring)).collect();
            for step in [0, 3] {
                let lengths = Lengths::each(rng)[(round + turn + step) % 6];
                check(rng, keying, lengths, &numbers);
            }
        }
    }
}

pub fn aead_of_any_count(aead: &Aead) {
    let rng = &mut Rng::with_seed(5);
    let ring = &Keyring::new(rng, aead.key_lens, aead.on_every_driver);
    each_batch(rng, ring, |rng, keying, lengths, numbers| {
        let mut cases = aead_cases(aead, rng, ring, lengths, numbers);
        let drivers = ring.on_each_driver(rng, keying, numbers);
        for keys in &drivers {
            check_aead(rng, (keying, keys), BatchCall::Seal, &cases, &[]);
        }
        let forged: Vec<_> = cases.iter().map(|_| rng.u8(..8) == 0).collect();
        for (case, _) in cases.iter_mut().zip(&forged).filter(|(_, it)| **it) {
            forge(rng, case);
        }
        for keys in &drivers {
            let call = [BatchCall::Open, BatchCall::OpenOrWipe][rng.usize(..2)];
            check_aead(rng, (keying, keys), call, &cases, &forged);
        }
    });
}

pub fn a_forgery_at_each_place(aead: &Aead) {
    const COUNT: usize = 19;
    let rng = &mut Rng::with_seed(7);
    let ring = &Keyring::new(rng, aead.key_lens, aead.on_every_driver);
    for lengths in [
        Lengths::Equal(13, 64),
        Lengths::UpTo(16, 64),
        Lengths::AroundAnMtu,
    ] {
        for place in (0..COUNT).step_by(sweep(6, 1)) {
            for keying in [Keying::One(place % ring.bytes.len()), Keying::OneSize] {
                let numbers = [(); COUNT].map(|()| keying.draw(rng, ring));
                let mut cases = aead_cases(aead, rng, ring, lengths, &numbers);
                forge(rng, &mut cases[place]);
                let forged: [_; COUNT] = std::array::from_fn(|at| at == place);
                for keys in &ring.on_each_driver(rng, keying, &numbers) {
                    check_aead(rng, (keying, keys), BatchCall::Open, &cases, &forged);
                }
            }
        }
    }
}

/// An IV, a plaintext, and its ciphertext unless the cipher refuses that length.
type Message = (Vec<u8>, Vec<u8>, Option<Vec<u8>>);

fn message(cipher: &Cipher, rng: &mut Rng, key: &[u8], len: usize) -> Message {
    let (iv, plaintext) = (random_iv(cipher, rng), bytes(rng, len));
    let ciphertext = (cipher.takes)(len).then(|| (cipher.expected)(key, &iv, &plaintext));
    (iv, plaintext, ciphertext)
}

/// Encrypts one batch, and decrypts another.
fn check_cipher(rng: &mut Rng, keying: Keying, keys: &[&dyn CipherKey], messages: &[Message]) {
    for encrypts in [true, false] {
        let sides = |(_, plaintext, ciphertext): &'_ Message| {
            let ciphertext = ciphertext.clone().unwrap_or_else(|| plaintext.clone());
            match encrypts {
                true => (plaintext.clone(), ciphertext),
                false => (ciphertext, plaintext.clone()),
            }
        };
        let (inputs, outputs): (Vec<_>, Vec<_>) = messages.iter().map(sides).unzip();
        let mut texts: Vec<_> = inputs.iter().map(|input| Text::new(rng, input)).collect();
        let before: Vec<_> = texts.iter().map(|text| text.result().to_vec()).collect();
        let mut lists = Text::lists(&mut texts);
        let packets = messages.iter().zip(&mut lists);
        let packets = packets.map(|((iv, ..), list)| (&**iv, Text::buffers(list)));
        let results = match (keying, keys.first()) {
            (_, None) => return,
            (Keying::One(_), Some(key)) => key.batch(encrypts, packets.collect()),
            (_, Some(key)) => key.keyed_batch(keys, encrypts, packets.collect()),
        };
        for (at, (text, (_, plaintext, ciphertext))) in texts.iter().zip(messages).enumerate() {
            let (name, count, len) = (keys[at].driver().name(), messages.len(), plaintext.len());
            let label = format_args!("{name}, {count} under {keying:?}, {len} bytes at {at}");
            if ciphertext.is_some() {
                assert_eq!(results[at], Ok(()), "{label}");
                assert_bytes!(text.result(), outputs[at], "{label}");
            } else {
                let is_refused =
                    matches!(results[at], Err(Error::TextLength { got, .. }) if got == len as u64);
                assert!(is_refused, "{label}: {:?}", results[at]);
                assert_bytes!(text.result(), before[at], "{label}");
            }
        }
    }
}

fn accepted_from(cipher: &Cipher, len: usize) -> usize {
    (len..).find(|&len| (cipher.takes)(len)).unwrap()
}

pub fn cipher_of_any_count(cipher: &Cipher) {
    let rng = &mut Rng::with_seed(8);
    let ring = &Keyring::new(rng, cipher.key_lens, cipher.on_every_driver);
    each_batch(rng, ring, |rng, keying, lengths, numbers| {
        let messages = numbers.iter().map(|&key| {
            let len = match (lengths.draw(rng), rng.u8(..16)) {
                ((_, len), 0) => len,
                ((_, len), _) => accepted_from(cipher, len),
            };
            message(cipher, rng, &ring.bytes[key], len)
        });
        let messages: Vec<_> = messages.collect();
        for keys in &ring.on_each_driver(rng, keying, numbers) {
            check_cipher(rng, keying, keys, &messages);
        }
    });
}

/// A stream cipher refuses no length, so there the odd one is only short.
pub fn an_odd_length_at_each_place(cipher: &Cipher) {
    const COUNT: usize = 19;
    let rng = &mut Rng::with_seed(9);
    let ring = &Keyring::new(rng, cipher.key_lens, cipher.on_every_driver);
    for (place, odd_len) in (0..COUNT)
        .step_by(sweep(6, 1))
        .zip([15, 71].into_iter().cycle())
    {
        for keying in [Keying::One(place % ring.bytes.len()), Keying::OneSize] {
            let numbers = [(); COUNT].map(|()| keying.draw(rng, ring));
            let messages = numbers.iter().enumerate().map(|(at, &key)| {
                let len = if at == place { odd_len } else { 80 };
                message(cipher, rng, &ring.bytes[key], len)
            });
            let messages: Vec<_> = messages.collect();
            for keys in &ring.on_each_driver(rng, keying, &numbers) {
                check_cipher(rng, keying, keys, &messages);
            }
        }
    }
}
