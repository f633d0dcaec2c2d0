//! The modes that ipsec-mb runs in parallel lanes, a batch at a time.

use std::hint::black_box;
use std::mem::MaybeUninit;

use kcrypt_bench::data::{AAD, IV};

use super::*;
use crate::traffic::{BATCH, Frames};

/// Where version 1.3's `IMB_MGR` has `submit_cipher_burst_nocheck`.
pub(super) const CIPHER_BURST: usize = 992;

pub(super) type CipherBurst =
    unsafe extern "C" fn(*mut Manager, *mut WholeJob, u32, u32, u32, u32) -> u32;

/// All of version 1.3's `IMB_JOB`. Later ones are larger.
#[repr(C)]
pub(super) struct WholeJob(pub(super) Job, pub(super) MaybeUninit<[u64; 6]>);

impl IpsecMb {
    /// For encryption, under a key of 32 bytes.
    pub fn round_keys(&self, key: &[u8]) -> RoundKeys {
        self.both_round_keys(key).into_iter().next().unwrap()
    }

    pub fn seal_ccm(&self, key: &RoundKeys, nonce: &Nonce, text: &mut [u8]) -> Tag {
        let mut tag = Tag::default();
        // SAFETY: the job points to round keys, a nonce, AAD, a text and a tag that suit CCM.
        unsafe { self.run(ccm_job(Direction::Encrypt, key, nonce, text, &mut tag)) };
        tag
    }

    #[inline]
    pub fn ccm_batch(&self, direction: Direction, keys: &[RoundKeys], frames: Frames<'_>) {
        let mut kept = [(Nonce::default(), Tag::default()); BATCH];
        let mut tags = arrayvec::ArrayVec::<_, BATCH>::new();
        let jobs = frames.zip(&mut kept).map(|(frame, (nonce, computed))| {
            *nonce = frame.nonce;
            tags.push(frame.tag);
            ccm_job(direction, &keys[frame.key], nonce, frame.text, computed)
        });
        // SAFETY: as in `seal_ccm`, and all that the jobs point to outlives the call.
        unsafe { self.run_all(jobs) };
        for (tag, (_, computed)) in tags.into_iter().zip(&kept) {
            match direction {
                Direction::Encrypt => *tag = *computed,
                Direction::Decrypt => assert_eq!(tag, computed),
            }
        }
    }

    /// As a burst, which is a tenth faster than single jobs, where its layout is known.
    #[inline]
    pub fn cbc_batch(&self, keys: &[RoundKeys], frames: Frames<'_>) {
        let jobs = frames.map(|frame| {
            assert!(frame.text.len().is_multiple_of(16));
            let key = (&raw const keys[frame.key]).cast();
            Job::new(
                CIPHER_CBC,
                Direction::Encrypt,
                key,
                black_box(&IV),
                frame.text,
            )
        });
        if !self.version.starts_with("1.3.") {
            // SAFETY: each job points to round keys, an IV and whole blocks, which outlive the call.
            return unsafe { self.run_all(jobs) };
        }
        let mut burst = arrayvec::ArrayVec::<_, BATCH>::new();
        jobs.for_each(|job| burst.push(WholeJob(job, MaybeUninit::uninit())));
        let count = burst.len() as u32;
        // SAFETY: likewise, and this version has that function at that place.
        let done = unsafe {
            let submit: CipherBurst = self
                .manager
                .byte_add(CIPHER_BURST)
                .cast::<CipherBurst>()
                .read();
            submit(self.manager, burst.as_mut_ptr(), count, CIPHER_CBC, 1, 32)
        };
        assert_eq!(done, count);
    }

    /// # Safety
    /// The jobs are ones that ipsec-mb's checks would pass.
    #[inline]
    pub(super) unsafe fn run_all(&self, jobs: impl Iterator<Item = Job>) {
        let manager = self.manager;
        // SAFETY: the manager is set up, and is left with no job.
        unsafe {
            for job in jobs {
                ((*manager).next_job)(manager).write(job);
                ((*manager).submit_unchecked)(manager);
            }
            while !((*manager).flush)(manager).is_null() {}
        }
    }
}

#[inline]
fn ccm_job(
    direction: Direction,
    key: &RoundKeys,
    nonce: &Nonce,
    text: &mut [u8],
    tag: &mut Tag,
) -> Job {
    let (aad, key) = (black_box(AAD), std::ptr::from_ref(key).cast());
    let job = Job::new(CIPHER_CCM, direction, key, nonce, text);
    Job {
        hash: HASH_CCM,
        // The MAC covers the plaintext, so it comes first when encrypting.
        order: 3 - job.order,
        tag,
        tag_len: 16,
        aad: aad.as_ptr(),
        aad_len: aad.len(),
        ..job
    }
}
