//! Intel's ipsec-mb 1.x, loaded at run time. GCM takes its direct calls, and the rest its job
//! interface without the checks.
#![allow(unsafe_code)]

mod hashes;
mod lanes;

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use anyhow::{Context as _, Result, ensure};
use libloading::Library;

use super::aead::{Aead, Nonce, Tag};
use super::cipher::{Cipher, Direction, Iv};

const FLAG_SHA_OFF: u64 = 1;
const FLAG_GFNI_OFF: u64 = 1 << 2;
const FEATURE_IFMA: u64 = 1 << 17;
const STATUS_COMPLETED: u32 = 3;
const CIPHER_CBC: u32 = 1;
const CIPHER_CTR: u32 = 2;
const CIPHER_CCM: u32 = 9;
const CIPHER_CHACHA20_POLY1305: u32 = 19;
const HASH_NONE: u32 = 8;
const HASH_CCM: u32 = 11;
const HASH_CHACHA20_POLY1305: u32 = 29;

/// Which of its code it may run.
#[derive(Clone, Copy)]
pub struct Architecture {
    /// `auto`, `avx512`, `avx2` or `sse`.
    pub name: &'static str,
    /// Without this it keeps to the first CPUs of that architecture: no SHA, VAES, GFNI or IFMA.
    pub extensions: bool,
}

impl Architecture {
    pub const BEST: Self = Self {
        name: "auto",
        extensions: true,
    };
    /// Version 1.3 has its code for the SHA instructions here.
    pub const SSE: Self = Self {
        name: "sse",
        ..Self::BEST
    };
}

type JobCall = unsafe extern "C" fn(*mut Manager) -> *mut Job;
type GcmCall = unsafe extern "C" fn(
    key: &GcmKeyData,
    context: *mut [u64; 16],
    dst: *mut u8,
    src: *const u8,
    len: usize,
    nonce: &Nonce,
    aad: *const u8,
    aad_len: usize,
    tag: *mut Tag,
    tag_len: usize,
);

/// The start of `IMB_MGR`. Arrays of three are for each key size.
#[repr(C)]
struct Manager {
    flags: u64,
    features: u64,
    _reserved: [u64; 6],
    next_job: JobCall,
    _submit: JobCall,
    submit_unchecked: JobCall,
    _completed_job: JobCall,
    flush: JobCall,
    _queue_size: usize,
    expand_key: [unsafe extern "C" fn(*const u8, &mut RoundKeys, &mut RoundKeys); 3],
    cmac_subkeys: unsafe extern "C" fn(&RoundKeys, &mut RoundKeys, &mut RoundKeys),
    _other_keys: [usize; 2],
    sha_block: [unsafe extern "C" fn(*const u8, *mut u8); 5],
    _md5_block: usize,
    sha: [unsafe extern "C" fn(*const u8, usize, *mut u8); 5],
    _cfb: usize,
    gcm_encrypt: [GcmCall; 3],
    gcm_decrypt: [GcmCall; 3],
    _gcm_steps: [usize; 18],
    gcm_set_key: [unsafe extern "C" fn(*const u8, *mut GcmKeyData); 3],
}

/// The start of `IMB_JOB`.
#[repr(C)]
struct Job {
    encrypt_keys: *const u8,
    decrypt_keys: *const u8,
    key_len: usize,
    src: *const u8,
    dst: *mut u8,
    cipher_start: usize,
    cipher_len: usize,
    hash_start: usize,
    hash_len: usize,
    iv: *const u8,
    iv_len: usize,
    tag: *mut Tag,
    tag_len: usize,
    aad: *const u8,
    aad_len: usize,
    context: *mut u8,
    status: u32,
    cipher: u32,
    direction: u32,
    hash: u32,
    order: u32,
}

#[repr(C, align(16))]
#[derive(Default)]
pub struct RoundKeys([[u8; 16]; 15]);

/// Later versions have a larger one than 1.3's 1024 bytes.
#[repr(C, align(64))]
struct GcmKeyData(MaybeUninit<[u8; 1344]>);

pub struct IpsecMb {
    pub version: String,
    manager: *mut Manager,
}

impl IpsecMb {
    pub fn load(architecture: Architecture) -> Result<&'static Self> {
        // SAFETY: the library is never unloaded, and each function has the type that
        // <intel-ipsec-mb.h> gives it. Only `init_mb_mgr_auto` reads a second argument.
        unsafe {
            let library = Library::new("libIPSec_MB.so.1");
            let library = library.context("cannot load ipsec-mb: install libipsec-mb1")?;
            let library = Box::leak(Box::new(library));
            let version: unsafe extern "C" fn() -> *const c_char =
                *library.get("imb_get_version_str")?;
            let allocate: unsafe extern "C" fn(u64) -> *mut Manager =
                *library.get("alloc_mb_mgr")?;
            let init: unsafe extern "C" fn(*mut Manager, *mut u32) =
                *library.get(format!("init_mb_mgr_{}", architecture.name))?;
            let error: unsafe extern "C" fn(*mut Manager) -> i32 = *library.get("imb_get_errno")?;

            let manager =
                allocate(u64::from(!architecture.extensions) * (FLAG_SHA_OFF | FLAG_GFNI_OFF));
            ensure!(!manager.is_null(), "ipsec-mb is out of memory");
            init(manager, null_mut());
            ensure!(error(manager) == 0, "ipsec-mb does not run on this CPU");
            if !architecture.extensions {
                (*manager).features &= !FEATURE_IFMA;
            }
            Ok(Box::leak(Box::new(Self {
                version: CStr::from_ptr(version()).to_str()?.into(),
                manager,
            })))
        }
    }

    /// A key of 16 or 32 bytes.
    #[inline]
    pub fn gcm(&'static self, key: &[u8]) -> Gcm {
        assert!(matches!(key.len(), 16 | 32));
        let size = key.len() / 8 - 2;
        // SAFETY: the manager is set up, and the key has the length that this entry takes.
        unsafe {
            let mut gcm = Gcm {
                key: GcmKeyData(MaybeUninit::uninit()),
                encrypt: (*self.manager).gcm_encrypt[size],
                decrypt: (*self.manager).gcm_decrypt[size],
            };
            (*self.manager).gcm_set_key[size](key.as_ptr(), &raw mut gcm.key);
            gcm
        }
    }

    pub fn chacha_poly(&'static self, key: &[u8]) -> ChaChaPoly {
        ChaChaPoly {
            library: self,
            key: key.try_into().unwrap(),
        }
    }

    pub fn ctr(&'static self, key: &[u8]) -> impl Cipher + use<> {
        self.aes_256(CIPHER_CTR, key, Direction::Encrypt)
    }

    pub fn cbc(&'static self, key: &[u8], direction: Direction) -> impl Cipher + use<> {
        self.aes_256(CIPHER_CBC, key, direction)
    }

    /// For encryption and for decryption.
    fn both_round_keys(&self, key: &[u8]) -> [RoundKeys; 2] {
        assert_eq!(key.len(), 32);
        let [mut forward, mut inverse]: [RoundKeys; 2] = Default::default();
        // SAFETY: the manager is set up, and the key has the length that this entry takes.
        unsafe { (*self.manager).expand_key[2](key.as_ptr(), &mut forward, &mut inverse) };
        [forward, inverse]
    }

    fn aes_256(
        &'static self,
        cipher: u32,
        key: &[u8],
        direction: Direction,
    ) -> impl Cipher + use<> {
        let [forward, inverse] = self.both_round_keys(key);
        move |iv: &Iv, text: &mut [u8]| {
            assert!(cipher != CIPHER_CBC || text.len().is_multiple_of(16));
            let job = Job {
                decrypt_keys: (&raw const inverse).cast(),
                ..Job::new(cipher, direction, (&raw const forward).cast(), iv, text)
            };
            // SAFETY: the job points to round keys, an IV and a text that suit its cipher.
            unsafe { self.run(job) }
        }
    }

    /// # Safety
    /// The job is one that ipsec-mb's checks would pass.
    #[inline]
    unsafe fn run(&self, job: Job) {
        let manager = self.manager;
        // SAFETY: the manager is set up and has no other job, so that this one is what comes back.
        unsafe {
            ((*manager).next_job)(manager).write(job);
            let mut done = ((*manager).submit_unchecked)(manager);
            if done.is_null() {
                done = ((*manager).flush)(manager);
            }
            assert_eq!((*done).status, STATUS_COMPLETED);
        }
    }
}

impl Job {
    /// In place, under a key of 32 bytes, and with no hash.
    #[inline]
    fn new(cipher: u32, direction: Direction, key: *const u8, iv: &[u8], text: &mut [u8]) -> Self {
        // The hash follows encryption, and precedes decryption.
        let direction = 1 + u32::from(direction == Direction::Decrypt);
        let at = text.as_mut_ptr();
        Self {
            encrypt_keys: key,
            decrypt_keys: key,
            key_len: 32,
            src: at,
            dst: at,
            cipher_start: 0,
            cipher_len: text.len(),
            hash_start: 0,
            hash_len: text.len(),
            iv: iv.as_ptr(),
            iv_len: iv.len(),
            tag: null_mut(),
            tag_len: 0,
            aad: null(),
            aad_len: 0,
            context: null_mut(),
            status: 0,
            cipher,
            direction,
            hash: HASH_NONE,
            order: direction,
        }
    }
}

pub struct Gcm {
    key: GcmKeyData,
    encrypt: GcmCall,
    decrypt: GcmCall,
}

impl Gcm {
    #[inline]
    fn crypt(&self, call: GcmCall, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        let (mut context, mut tag) = (MaybeUninit::uninit(), Tag::default());
        let (at, len) = (text.as_mut_ptr(), text.len());
        let (context, aad_at) = (context.as_mut_ptr(), aad.as_ptr());
        // SAFETY: the key is set up for this call, which sets the context up and may work in place.
        unsafe {
            call(
                &self.key,
                context,
                at,
                at,
                len,
                nonce,
                aad_at,
                aad.len(),
                &raw mut tag,
                16,
            )
        };
        tag
    }
}

impl Aead for Gcm {
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        self.crypt(self.encrypt, nonce, aad, text)
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        self.crypt(self.decrypt, nonce, aad, text) == *tag
    }
}

pub struct ChaChaPoly {
    library: &'static IpsecMb,
    key: [u8; 32],
}

impl ChaChaPoly {
    #[inline]
    fn crypt(&self, direction: Direction, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        let (key, mut tag) = (self.key.as_ptr(), Tag::default());
        let job = Job {
            hash: HASH_CHACHA20_POLY1305,
            tag: &raw mut tag,
            tag_len: 16,
            aad: aad.as_ptr(),
            aad_len: aad.len(),
            ..Job::new(CIPHER_CHACHA20_POLY1305, direction, key, nonce, text)
        };
        // SAFETY: the job points to a key, a nonce, AAD, a text and a tag of the lengths it gives.
        unsafe { self.library.run(job) };
        tag
    }
}

impl Aead for ChaChaPoly {
    #[inline]
    fn seal(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Tag {
        self.crypt(Direction::Encrypt, nonce, aad, text)
    }

    #[inline]
    fn open(&mut self, nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> bool {
        self.crypt(Direction::Decrypt, nonce, aad, text) == *tag
    }
}
