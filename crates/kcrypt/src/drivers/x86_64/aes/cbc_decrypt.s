// CBC decryption: P[i] = AES^-1(C[i]) ^ C[i-1].

.macro _enter i, text, state
    _xor_memory \text, FIRST_KEY, \state
.endm

// In place, the block before this vector has been overwritten by now. So each vector of ciphertext
// stays in PREVIOUS, whose last lane is shifted in front of the next.
.macro _leave i, text, state, full
    _move \text, TEMP
    .if VL == 32
        vperm2i128 $0x21, TEMP, PREVIOUS, PREVIOUS
    .elseif VL == 64
        valignq $6, PREVIOUS, TEMP, PREVIOUS
    .endif
    _xor LAST_KEY, PREVIOUS, PREVIOUS
    _last_round PREVIOUS, \state
    _move TEMP, PREVIOUS
.endm

.macro _prepare i
.endm

// void cbc_decrypt(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, Block *iv)
.macro _cbc_decrypt length
    _pass_roles \length, 1
    .set IV, %r8
    _alias PREVIOUS, 14
    and $-16, LEN
    jz .Lempty\@
    _load_halves IV, PREVIOUS_X
    _plain movdqu, -16(SRC,LEN), V0_X
    _plain movdqu, V0_X, (IV)
    cmp $16, LEN
    jne .Lseveral_blocks\@
    _op pxor, (KEYS), V0_X, V0_X
    _op pxor, LAST_SLOT(KEYS), PREVIOUS_X, PREVIOUS_X
    _middle_rounds V0_X
    _last_round PREVIOUS_X, V0_X
    _plain movdqu, V0_X, (DST)
    _wipe 0,14
    _return

.Lseveral_blocks\@:
    _spread PREVIOUS
    _load_keys
    _passes 16
    _wipe_range 0, 14
.Lempty\@:
    _return
.endm

.macro _forget_cbc_decrypt
    .irp name, _enter, _leave, _prepare, _cbc_decrypt
        .purgem \name
    .endr
.endm
