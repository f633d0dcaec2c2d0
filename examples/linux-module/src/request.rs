//! One of Linux's requests, as one of kcrypt's.

use core::mem::MaybeUninit;
use core::{ptr, slice};

use kcrypt::Buffers;

use crate::Key;
use crate::linux::{self, Errno, Request};
use crate::scatterlist::{self, Piece, Pieces};

/// kcrypt takes arrays of pieces. This many are listed on the stack: enough for a packet with all
/// its 17 fragments.
const PIECES_ON_STACK: usize = 32;
const LONGEST_TAG: usize = 64;

/// # Safety
/// The request keeps Linux's rules. Its IV and its lists are valid, and nothing else writes to them.
/// A byte of the destination's text is either the same byte of the source's, or in no other use.
pub unsafe fn run(key: &Key, request: &Request) -> Result<(), Errno> {
    let [iv_len, aad_len, input_len, tag_len] = [
        request.ivsize,
        request.assoclen,
        request.cryptlen,
        request.authsize,
    ]
    .map(|len| len as usize);
    let (text_len, tag_list) = match request.decrypt {
        true => (input_len.checked_sub(tag_len), request.src),
        false => (Some(input_len), request.dst),
    };
    let text_len = text_len.ok_or(Errno::Invalid)?;
    // SAFETY: the caller's promise.
    let (aad, src, dst, tag_pieces) = unsafe {
        (
            Pieces::new(request.src, 0, aad_len),
            Pieces::new(request.src, aad_len, text_len),
            Pieces::new(request.dst, aad_len, text_len),
            Pieces::new(tag_list, aad_len + text_len, tag_len),
        )
    };
    tag_pieces.checked_count()?;
    let mut tag = [0; LONGEST_TAG];
    let tag = tag.get_mut(..tag_len).ok_or(Errno::Invalid)?;
    let iv = match iv_len {
        0 => ptr::dangling_mut(),
        _ => request.iv,
    };

    let crypt = |aad: &[&[u8]], text: Buffers<'_>| {
        // SAFETY: the caller's promise covers the IV, and the tag's place in its list.
        unsafe {
            match (key, request.decrypt) {
                (Key::Skcipher(key), false) => {
                    key.encrypt(slice::from_raw_parts_mut(iv, iv_len), text)?;
                }
                (Key::Skcipher(key), true) => {
                    key.decrypt(slice::from_raw_parts_mut(iv, iv_len), text)?;
                }
                (Key::Aead(key), false) => {
                    key.seal(slice::from_raw_parts(iv, iv_len), aad, text, tag)?;
                    scatterlist::copy([&raw mut *tag], tag_pieces);
                }
                (Key::Aead(key), true) => {
                    scatterlist::copy(tag_pieces, [&raw mut *tag]);
                    key.open(slice::from_raw_parts(iv, iv_len), aad, text, tag)?;
                }
                (Key::Hash(_), _) => return Err(Errno::Invalid),
            }
        }
        Ok(())
    };
    // SAFETY: passed on to the caller.
    unsafe { with_buffers(request, [aad, src, dst], crypt) }
}

/// Lists the pieces of the AAD, the source and the destination, and lends them to `crypt`.
///
/// # Safety
/// That of [`run`].
unsafe fn with_buffers(
    request: &Request,
    [aad, src, dst]: [Pieces; 3],
    crypt: impl FnOnce(&[&[u8]], Buffers<'_>) -> Result<(), Errno>,
) -> Result<(), Errno> {
    // Two lists may share some of their bytes, but references may not. Such a text is run in
    // place, once the rest of it has been copied over.
    let one_list = request.src == request.dst;
    let mut in_place = one_list;
    let (aad_count, dst_count) = (aad.checked_count()?, dst.checked_count()?);
    let mut src_count = 0;
    if !one_list {
        src_count = src.checked_count()?;
        scatterlist::side_by_side(src.clone(), dst.clone(), |a, b, _| in_place |= a == b);
    }
    if in_place {
        src_count = 0;
    }

    let count = aad_count + src_count + dst_count;
    let mut on_stack = [MaybeUninit::uninit(); PIECES_ON_STACK];
    let mut on_heap = None;
    let table = match on_stack.get_mut(..count) {
        Some(table) => table,
        None => on_heap
            .insert(LongTable::new(count, request.may_sleep)?)
            .entries(),
    };
    if in_place && !one_list {
        // SAFETY: the caller's promise.
        unsafe { scatterlist::copy(src.clone(), dst.clone()) };
    }
    for (entry, piece) in table
        .iter_mut()
        .zip(aad.chain(src.take(src_count)).chain(dst))
    {
        entry.write(piece);
    }

    let table = table.as_mut_ptr();
    // SAFETY: the lists have not changed since they were counted, so the table is full. A `Piece`
    // is laid out as a reference, and no byte that is to be written is listed twice.
    let (aad, src, dst) = unsafe {
        (
            slice::from_raw_parts(table.cast(), aad_count),
            slice::from_raw_parts(table.add(aad_count).cast(), src_count),
            slice::from_raw_parts_mut(table.add(aad_count + src_count).cast(), dst_count),
        )
    };
    match in_place {
        true => crypt(aad, Buffers::scattered(dst)),
        false => crypt(aad, Buffers::gathered(src, dst)?),
    }
}

/// Room for more pieces than the stack can spare.
struct LongTable(*mut [MaybeUninit<Piece>]);

impl LongTable {
    #[cold]
    fn new(count: usize, may_sleep: bool) -> Result<Self, Errno> {
        // SAFETY: the request says whether it may sleep, and no section is open yet.
        let start = unsafe { linux::kcrypt_linux_allocate(count * size_of::<Piece>(), may_sleep) };
        if start.is_null() {
            return Err(Errno::NoMemory);
        }
        Ok(Self(ptr::slice_from_raw_parts_mut(start.cast(), count)))
    }

    fn entries(&mut self) -> &mut [MaybeUninit<Piece>] {
        // SAFETY: the memory is ours, and `kmalloc` aligns it for a pointer.
        unsafe { &mut *self.0 }
    }
}

impl Drop for LongTable {
    fn drop(&mut self) {
        // SAFETY: it came from `kcrypt_linux_allocate`.
        unsafe { linux::kcrypt_linux_free(self.0.cast()) };
    }
}
