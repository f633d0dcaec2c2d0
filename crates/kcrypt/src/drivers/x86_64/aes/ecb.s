// ECB in either direction.

.macro _enter i, text, state
    _xor_memory \text, FIRST_KEY, \state
.endm

.macro _leave i, text, state, full
    _last_round LAST_KEY, \state
.endm

.macro _prepare i
.endm

// void ecb(const RoundKeys *keys, const u8 *src, u8 *dst, usize len)
.macro _ecb length, decrypt
    _pass_roles \length, \decrypt
    and $-16, LEN
    cmp $16, LEN
    jne .Lnot_one_block\@
    _load_halves SRC, V0_X
    _op pxor, (KEYS), V0_X, V0_X
    _middle_rounds V0_X
    _last_round LAST_SLOT(KEYS), V0_X
    _plain movdqu, V0_X, (DST)
    _wipe 0
    _return

.Lnot_one_block\@:
    jb .Lempty\@
    _load_keys
    _passes 16
    _wipe_range 0, 13
.Lempty\@:
    _return
.endm

.macro _forget_ecb
    .irp name, _enter, _leave, _prepare, _ecb
        .purgem \name
    .endr
.endm
