// Counter modes. BASE holds the pass's first counter in every lane, ordered so that the 32 bits
// that count are its first word, where paddd wraps them without a carry.

.macro _ctr_roles length, big_endian
    _pass_roles \length, 0
    .set BIG_ENDIAN, \big_endian
    .set HASHED, 0                      // see ctr_hashed.s
    .set COUNTER, %r8
    .set MASK, %r9
    _alias BASE, 14
    _alias REVERSE, 15
.endm

// Only the little-endian form has a mask, which joins the whitening key.
.macro _start_counter
    _broadcast_halves COUNTER, BASE, TEMP
    .if BIG_ENDIAN
        _broadcast {constants}+{reversal}(%rip), REVERSE
        _op pshufb, REVERSE, BASE, BASE
    .endif
    _load_keys
    .if !BIG_ENDIAN
        _broadcast_halves MASK, TEMP, V0
        _xor TEMP, FIRST_KEY, FIRST_KEY
    .endif
.endm

.macro _enter i, text, state
    _op paddd, {constants}+{block_numbers}+\i*VL(%rip), BASE, \state
    .if BIG_ENDIAN
        _op pshufb, REVERSE, \state, \state
    .endif
    _xor FIRST_KEY, \state, \state
.endm

.macro _leave i, text, state, full
    _xor_memory \text, LAST_KEY, TEMP
    _last_round TEMP, \state
.endm

.macro _prepare i
    .if \i == 0
        _op paddd, {constants}+{pass_lengths}+64*(VL/32)(%rip), BASE, BASE
    .endif
    .if HASHED
        _hash_vector \i
    .endif
.endm

// void ctr(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *counter,
//          const Block *mask)
.macro _ctr length, big_endian
    _ctr_roles \length, \big_endian
    cmp $16, LEN
    jne .Lnot_one_block\@
    _load_halves COUNTER, V0_X
    .if !BIG_ENDIAN
        _load_halves MASK, V1_X
        _op pxor, V1_X, V0_X, V0_X
    .endif
    _op pxor, (KEYS), V0_X, V0_X
    _middle_rounds V0_X
    _load_halves SRC, V1_X
    _op pxor, LAST_SLOT(KEYS), V1_X, V1_X
    _last_round V1_X, V0_X
    _plain movdqu, V0_X, (DST)
    _wipe 0,1
    _return

.Lnot_one_block\@:
    test LEN, LEN
    jz .Lempty\@
    _start_counter
    _passes 1
    _wipe_range 0, 14
.Lempty\@:
    _return
.endm

.macro _forget_ctr
    .irp name, _ctr_roles, _start_counter, _enter, _leave, _prepare, _ctr
        .purgem \name
    .endr
.endm
