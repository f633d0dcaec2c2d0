// CBC encryption and CBC-MAC: C[i] = AES(C[i-1] ^ P[i]).
//
// Each block waits for the one before, so only latency counts, and every tier works in xmm
// registers. The next plaintext and the whitening key are XORed into the last round's key, which
// leaves nothing but AES rounds on the chain. The ciphertext is a second last round, beside it.

// void chain(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, Block *iv)
//
// Without `store` this is the MAC, and `dst` is ignored.
.macro _cbc_encrypt length, store
    _cipher \length, 0
    .set IV, %r8
    .set STATE, %xmm0
    .set OUTER_KEYS, %xmm1              // the whitening key ^ the last one
    .set NEXT, %xmm2
    .set OUTPUT, %xmm3
    and $-16, LEN
    jz .Lempty\@
    _plain movdqa, (KEYS), OUTER_KEYS
    _load_halves SRC, NEXT
    _load_halves IV, STATE
    _op pxor, OUTER_KEYS, NEXT, NEXT
    _op pxor, NEXT, STATE, STATE
    _op pxor, LAST_SLOT(KEYS), OUTER_KEYS, OUTER_KEYS
    .p2align 4
.Lblock\@:
    _middle_rounds STATE
    sub $16, LEN
    jz .Llast_block\@
    add $16, SRC
    _plain movdqu, (SRC), NEXT
    _op pxor, OUTER_KEYS, NEXT, NEXT
    .if \store
        _plain movdqa, STATE, OUTPUT
    .endif
    _last_round NEXT, STATE
    .if \store
        _last_round LAST_SLOT(KEYS), OUTPUT
        _plain movdqu, OUTPUT, (DST)
        add $16, DST
    .endif
    jmp .Lblock\@
.Llast_block\@:
    _last_round LAST_SLOT(KEYS), STATE
    .if \store
        _plain movdqu, STATE, (DST)
    .endif
    _plain movdqu, STATE, (IV)
    _wipe 0,1,2,3
.Lempty\@:
    _return
.endm

.macro _forget_cbc_encrypt
    .purgem _cbc_encrypt
.endm
