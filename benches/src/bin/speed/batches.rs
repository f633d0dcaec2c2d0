//! Batches beside ipsec-mb, and beside kcrypt's own single calls.

use std::hint::black_box;

use anyhow::Result;
use arrayvec::ArrayVec;
use kcrypt::algorithms::{AeadAlgorithm, Cbc, Ccm, ChaChaPoly, Gcm};
use kcrypt::{Buffers, CipherPacket, Key, KeyedBatch, Packet};
use kcrypt_bench::data::{self, AAD, IV};
use kcrypt_bench::table::{Table, ratio, verdict};

use crate::Setting;
use crate::comparison::{self, Candidate, Comparison, Times};
use crate::peers::aead::{Aead, Nonce, Tag};
use crate::peers::cipher::Direction::{self, Decrypt, Encrypt};
use crate::peers::{IPSEC_MB, KCRYPT};
use crate::targets::LEAD;
use crate::traffic::{BATCH, Frame, Lengths, Traffic};

const SINGLE: &str = "Single calls";
/// A batch that cannot gain may cost this much.
const NO_LOSS: f64 = 0.95;

#[derive(Clone, Copy, PartialEq)]
enum Algorithm {
    Gcm,
    ChaChaPoly,
    Ccm,
    Cbc,
}

#[derive(Clone, Copy)]
struct Row {
    algorithm: Algorithm,
    direction: Direction,
    traffic: Traffic,
    /// The speed-ups that are wanted over ipsec-mb and over single calls.
    targets: [Option<f64>; 2],
}

impl Row {
    fn label(&self) -> String {
        let work = match (self.algorithm, self.direction) {
            (Algorithm::Gcm, Encrypt) => "AES-256-GCM seal",
            (Algorithm::Gcm, Decrypt) => "AES-256-GCM open",
            (Algorithm::ChaChaPoly, Encrypt) => "ChaCha20-Poly1305 seal",
            (Algorithm::ChaChaPoly, Decrypt) => "ChaCha20-Poly1305 open",
            (Algorithm::Ccm, Encrypt) => "AES-256-CCM seal",
            (Algorithm::Ccm, Decrypt) => "AES-256-CCM open",
            (Algorithm::Cbc, _) => "AES-256-CBC encrypt",
        };
        let keys = match self.traffic.keys {
            1 => "",
            _ => ", 10,000 keys",
        };
        format!("{work}, batch of {}{keys}", self.traffic.packets)
    }

    fn comparison(&self, setting: &Setting) -> Option<Comparison> {
        let Self {
            traffic, direction, ..
        } = *self;
        let mut candidates = match self.algorithm {
            Algorithm::Gcm => aead::<Gcm>(traffic, direction, setting)?,
            Algorithm::ChaChaPoly => aead::<ChaChaPoly>(traffic, direction, setting)?,
            Algorithm::Ccm => aead::<Ccm>(traffic, direction, setting)?,
            Algorithm::Cbc => cbc(traffic, setting)?,
        };
        candidates.extend(self.ipsec_mb(setting));
        let label = format!("{} at {} bytes", self.label(), traffic.lengths);
        Some(Comparison {
            items: traffic.items(),
            ..Comparison::new(label, candidates, traffic.text_len())
        })
    }

    fn ipsec_mb(&self, setting: &Setting) -> Option<Candidate> {
        let library = setting
            .ipsec_mb
            .filter(|_| self.targets[1] != Some(NO_LOSS))?;
        let Self {
            traffic, direction, ..
        } = *self;
        Some(match self.algorithm {
            Algorithm::Gcm => singly(IPSEC_MB, traffic, direction, |key| library.gcm(key)),
            Algorithm::ChaChaPoly => {
                singly(IPSEC_MB, traffic, direction, |key| library.chacha_poly(key))
            }
            Algorithm::Ccm => {
                let keys = keys(traffic, |key| library.round_keys(key));
                let key = library.round_keys(&data::key(0, 32));
                let seal = move |nonce: &_, text: &mut _| library.seal_ccm(&key, nonce, text);
                traffic.candidate(IPSEC_MB, direction, seal, move |frames| {
                    library.ccm_batch(direction, &keys, frames);
                })
            }
            Algorithm::Cbc => {
                let keys = keys(traffic, |key| library.round_keys(key));
                traffic.cipher_candidate(IPSEC_MB, move |frames| library.cbc_batch(&keys, frames))
            }
        })
    }
}

fn rows(setting: &Setting) -> Vec<Row> {
    use Algorithm::*;
    use Lengths::{Each, Imix, Unequal};

    let row = |algorithm, lengths, over_peer, over_single| Row {
        algorithm,
        direction: Encrypt,
        traffic: Traffic::of(lengths),
        targets: [over_peer, over_single],
    };
    let keyed = |row: Row| Row {
        traffic: row.traffic.with_many_keys(),
        ..row
    };
    let mut rows = vec![
        row(Gcm, Each(64), Some(2.0), Some(1.5)),
        row(Gcm, Each(1420), Some(1.1), Some(1.08)),
        row(Gcm, Imix, Some(1.3), Some(1.2)),
        keyed(row(Gcm, Each(1420), Some(1.5), Some(1.5))),
        row(ChaChaPoly, Each(64), Some(3.0), Some(2.5)),
        row(ChaChaPoly, Each(1420), Some(1.2), Some(1.1)),
        row(Ccm, Each(64), Some(1.1), None),
        row(Ccm, Each(1420), Some(1.05), None),
        row(Cbc, Each(1424), Some(1.05), None),
    ];
    // A lower tier has only to beat ipsec-mb's code for the same instructions.
    if setting
        .tier
        .is_some_and(|tier| tier.is_chosen() != Some(true))
    {
        rows.iter_mut()
            .for_each(|row| row.targets = [Some(LEAD), None]);
        return rows;
    }
    let opens = |row: &&Row| row.algorithm != Cbc && row.traffic.items() == BATCH;
    let opening = rows.iter().filter(opens).map(|&row| Row {
        direction: Decrypt,
        ..row
    });
    rows.extend(opening.collect::<Vec<_>>());
    rows.push(keyed(row(Cbc, Each(1424), None, None)));
    for algorithm in [Gcm, ChaChaPoly, Ccm, Cbc] {
        let mut alone = row(algorithm, Each(64), None, Some(NO_LOSS));
        alone.traffic.packets = 1;
        rows.extend([alone, row(algorithm, Unequal, None, Some(NO_LOSS))]);
    }
    rows
}

fn keys<K>(traffic: Traffic, new: impl Fn(&[u8]) -> K) -> Vec<K> {
    let bytes = (0..traffic.keys).map(|number| data::key(number, 32));
    bytes.map(|bytes| new(&bytes)).collect()
}

/// How the first key seals, which gives an opening row its tags.
fn sealer<K: Aead>(new: impl Fn(&[u8]) -> K) -> impl FnMut(&Nonce, &mut [u8]) -> Tag {
    let mut key = new(&data::key(0, 32));
    move |nonce, text| key.seal(nonce, AAD, text)
}

fn singly<K: Aead>(
    name: &'static str,
    traffic: Traffic,
    direction: Direction,
    new: impl Fn(&[u8]) -> K + Copy,
) -> Candidate {
    let mut keys = keys(traffic, new);
    traffic.candidate(name, direction, sealer(new), move |frames| {
        for Frame {
            key,
            nonce,
            text,
            tag,
        } in frames
        {
            match direction {
                Encrypt => *tag = keys[key].seal(&nonce, black_box(AAD), text),
                Decrypt => assert!(keys[key].open(&nonce, black_box(AAD), text, tag)),
            }
        }
    })
}

/// Describing the packets is part of a batch's cost.
fn aead<A: AeadAlgorithm<Nonce = Nonce>>(
    traffic: Traffic,
    direction: Direction,
    setting: &Setting,
) -> Option<Vec<Candidate>> {
    #[inline(always)]
    fn packet(frame: Frame<'_>) -> Packet<'_, Nonce> {
        let text = Buffers::in_place(frame.text);
        // Word by word: `black_box` stores two, and copying them as one would stall on that.
        let aad = &black_box(AAD)[..black_box(AAD.len())];
        Packet::new(frame.nonce, aad, text, frame.tag)
    }

    let new = setting.constructor::<A>()?;
    let keys = keys(traffic, new);
    let batched = if traffic.keys == 1 {
        traffic.candidate(KCRYPT, direction, sealer(new), move |frames| {
            let mut packets = ArrayVec::<_, BATCH>::new();
            frames.for_each(|frame| packets.push(packet(frame)));
            match direction {
                Encrypt => keys[0].seal_batch(&mut packets).unwrap(),
                Decrypt => keys[0].open_batch(&mut packets).unwrap(),
            }
        })
    } else {
        traffic.candidate(KCRYPT, direction, sealer(new), move |frames| {
            let mut packets = ArrayVec::<_, BATCH>::new();
            frames.for_each(|frame| packets.push((&keys[frame.key], packet(frame))));
            KeyedBatch::new(&mut packets).seal().unwrap();
        })
    };
    Some(vec![batched, singly(SINGLE, traffic, direction, new)])
}

fn cbc(traffic: Traffic, setting: &Setting) -> Option<Vec<Candidate>> {
    #[inline(always)]
    fn packet(frame: Frame<'_>) -> CipherPacket<'_, [u8; 16]> {
        CipherPacket::new(black_box(&IV), Buffers::in_place(frame.text))
    }

    let new = setting.constructor::<Cbc>()?;
    let [own, keys]: [Vec<Key<Cbc>>; 2] = [(); 2].map(|()| keys(traffic, new));
    let batched = if traffic.keys == 1 {
        traffic.cipher_candidate(KCRYPT, move |frames| {
            let mut packets = ArrayVec::<_, BATCH>::new();
            frames.for_each(|frame| packets.push(packet(frame)));
            own[0].encrypt_batch(&mut packets).unwrap();
        })
    } else {
        traffic.cipher_candidate(KCRYPT, move |frames| {
            let mut packets = ArrayVec::<_, BATCH>::new();
            frames.for_each(|frame| packets.push((&own[frame.key], packet(frame))));
            KeyedBatch::new(&mut packets).encrypt().unwrap();
        })
    };
    let single = traffic.cipher_candidate(SINGLE, move |frames| {
        frames.for_each(|frame| keys[frame.key].encrypt(black_box(&IV), frame.text).unwrap());
    });
    Some(vec![batched, single])
}

/// Times the rows that the filter lets through and that the tier has a driver for, if any.
pub fn run(setting: &Setting) -> Result<Option<Table>> {
    let (rows, mut comparisons): (Vec<_>, Vec<_>) = rows(setting)
        .into_iter()
        .filter(|row| setting.selects(&format!("{} {}", row.label(), row.traffic.lengths)))
        .filter_map(|row| Some((row, row.comparison(setting)?)))
        .unzip();
    let times = comparison::run_all(&mut comparisons, setting.rounds)?;
    Ok((!rows.is_empty()).then(|| tabulate(&rows, &times)))
}

fn tabulate(rows: &[Row], times: &[Times]) -> Table {
    let mut table = Table::new([
        "Each packet, ns",
        "Bytes",
        "Batch",
        IPSEC_MB,
        SINGLE,
        "Over ipsec-mb",
        "Target",
        "Over single",
        "Target",
        "Verdict",
    ]);
    for (row, times) in rows.iter().zip(times) {
        let mut cells = vec![row.label(), row.traffic.lengths.to_string()];
        cells.extend(times.cells(&[KCRYPT, IPSEC_MB, SINGLE]));
        let leads = [IPSEC_MB, SINGLE].map(|other| times.lead_over(&[other]));
        let pairs = leads.into_iter().zip(row.targets);
        for (lead, target) in pairs.clone() {
            cells.extend([lead, lead.and(target)].map(|it| it.map(ratio).unwrap_or_default()));
        }
        let met = pairs.filter_map(|(lead, target)| Some(lead? >= target?));
        cells.push(
            met.reduce(|all, met| all && met)
                .map(verdict)
                .unwrap_or_default(),
        );
        table.row(cells);
    }
    table
}
