//! A program for the guest: `scatter TYPE NAME KEY_LEN IV_LEN` runs an algorithm through AF_ALG.
//!
//! Its output is cut into ever more segments, far past the eight of Linux's self-tests. It prints a
//! digest of each ciphertext, and checks that it decrypts. A hash gets its input in as many pieces,
//! and has the length of its digest in place of an IV's.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::os::fd::{AsRawFd, FromRawFd};
use std::ptr;

const AF_ALG: u16 = 38;
const SOCK_SEQPACKET: i32 = 5;
const SOL_ALG: i32 = 279;
const ALG_SET_KEY: i32 = 1;
const ALG_SET_IV: i32 = 2;
const ALG_SET_OP: i32 = 3;
const ALG_SET_AEAD_ASSOCLEN: i32 = 4;
const ALG_SET_AEAD_AUTHSIZE: i32 = 5;
const MSG_MORE: i32 = 0x8000;

const TAG_LEN: usize = 16;
const SEGMENTS: [usize; 5] = [1, 7, 23, 29, 111];

/// Longer than a slice of kcrypt's, so that it yields.
const TEXT_LEN: usize = 20_000;

#[repr(C)]
struct Message<'a> {
    name: [usize; 2],
    data: &'a IoSlice<'a>,
    data_count: usize,
    control: *const u8,
    control_len: usize,
    flags: i32,
}

unsafe extern "C" {
    safe fn socket(domain: i32, kind: i32, protocol: i32) -> i32;
    fn bind(fd: i32, address: &[u8; 88], len: u32) -> i32;
    fn setsockopt(fd: i32, level: i32, name: i32, value: *const u8, len: u32) -> i32;
    fn accept(fd: i32, address: *mut u8, len: *mut u32) -> i32;
    fn sendmsg(fd: i32, message: &Message<'_>, flags: i32) -> isize;
}

#[track_caller]
fn checked(result: i32) -> i32 {
    assert!(result >= 0, "{}", io::Error::last_os_error());
    result
}

fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index % 251) as u8).collect()
}

fn open(kind: &str, name: &str, key: &[u8]) -> File {
    let mut address = [0; 88];
    address[..2].copy_from_slice(&AF_ALG.to_ne_bytes());
    address[2..][..kind.len()].copy_from_slice(kind.as_bytes());
    address[24..][..name.len()].copy_from_slice(name.as_bytes());
    let fd = checked(socket(AF_ALG.into(), SOCK_SEQPACKET, 0));
    // SAFETY: each buffer has the length given, and the new descriptor is ours.
    unsafe {
        checked(bind(fd, &address, 88));
        let key_len = key.len() as u32;
        if key_len > 0 {
            checked(setsockopt(fd, SOL_ALG, ALG_SET_KEY, key.as_ptr(), key_len));
        }
        if kind == "aead" {
            let option = ALG_SET_AEAD_AUTHSIZE;
            checked(setsockopt(fd, SOL_ALG, option, ptr::null(), TAG_LEN as u32));
        }
        File::from_raw_fd(checked(accept(fd, ptr::null_mut(), ptr::null_mut())))
    }
}

fn send(socket: &File, options: &[(i32, &[u8])], input: &[u8], flags: i32) {
    let mut control = Vec::new();
    for (option, value) in options {
        control.extend((16 + value.len()).to_ne_bytes());
        control.extend([SOL_ALG, *option].map(i32::to_ne_bytes).as_flattened());
        control.extend(*value);
        control.resize(control.len().next_multiple_of(8), 0);
    }
    let message = Message {
        name: [0; 2],
        data: &IoSlice::new(input),
        data_count: 1,
        control: control.as_ptr(),
        control_len: control.len(),
        flags: 0,
    };
    // SAFETY: the message's buffers are alive, and have the lengths that it gives.
    checked(unsafe { sendmsg(socket.as_raw_fd(), &message, flags) } as i32);
}

fn receive(mut socket: &File, len: usize, segments: usize) -> Vec<u8> {
    let mut parts: Vec<_> = (0..segments)
        .map(|index| vec![0; (index + 1) * len / segments - index * len / segments])
        .collect();
    let mut slices: Vec<_> = parts.iter_mut().map(|part| IoSliceMut::new(part)).collect();
    assert_eq!(socket.read_vectored(&mut slices).unwrap(), len);
    parts.concat()
}

fn hash(socket: &File, digest_len: usize) {
    for segments in SEGMENTS {
        let input = pattern(TEXT_LEN + segments);
        for piece in input.chunks(input.len().div_ceil(segments)) {
            send(socket, &[], piece, MSG_MORE);
        }
        println!("{segments} pieces: {:02x?}", receive(socket, digest_len, 1));
    }
}

fn main() {
    let [_, kind, name, key_len, iv_len] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: scatter TYPE NAME KEY_LEN IV_LEN");
    };
    let mut key = pattern(key_len.parse().unwrap());
    if name.starts_with("authenc") {
        // The header for an AES-256 key at the end.
        key[..8].copy_from_slice(&[8, 0, 1, 0, 0, 0, 0, 32]);
    }
    let socket = open(kind, name, &key);
    let iv_len: u32 = iv_len.parse().unwrap();
    if kind == "hash" {
        return hash(&socket, iv_len as usize);
    }
    let iv = [&iv_len.to_ne_bytes()[..], &pattern(iv_len as usize)].concat();
    let (aad_len, tag_len) = if kind == "aead" {
        (16, TAG_LEN)
    } else {
        (0, 0)
    };
    let input = pattern(aad_len + TEXT_LEN);
    for segments in SEGMENTS {
        let crypt = |encrypt: u32, input: &[u8], len| {
            let options = [
                (ALG_SET_OP, &encrypt.to_ne_bytes()[..]),
                (ALG_SET_IV, &iv),
                (ALG_SET_AEAD_ASSOCLEN, &(aad_len as u32).to_ne_bytes()),
            ];
            send(&socket, &options, input, 0);
            receive(&socket, len, segments)
        };
        let sealed = crypt(1, &input, input.len() + tag_len);
        assert!(
            crypt(0, &sealed, input.len()) == input,
            "it does not decrypt"
        );
        let mut digest = DefaultHasher::new();
        sealed.hash(&mut digest);
        println!("{segments} segments: {:016x}", digest.finish());
    }
}
