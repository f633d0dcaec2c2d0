// ECB in either direction.

.macro kcrypt_enter i, text, state
    kcrypt_xor_memory \text, {L}FIRST_KEY, \state
.endm

.macro kcrypt_leave i, text, state, full
    kcrypt_last_round {L}LAST_KEY, \state
.endm

.macro kcrypt_prepare i
.endm

// void ecb(const RoundKeys *keys, const u8 *src, u8 *dst, usize len)
.macro kcrypt_ecb length, decrypt
    kcrypt_pass_roles \length, \decrypt
    and $-16, {L}LEN
    cmp $16, {L}LEN
    jne {L}not_one_block\@
    kcrypt_load_halves {L}SRC, {L}V0_X
    kcrypt_op pxor, ({L}KEYS), {L}V0_X, {L}V0_X
    kcrypt_middle_rounds {L}V0_X
    kcrypt_last_round {L}LAST_SLOT({L}KEYS), {L}V0_X
    kcrypt_plain movdqu, {L}V0_X, ({L}DST)
    kcrypt_wipe 0
    kcrypt_return

{L}not_one_block\@:
    jb {L}empty\@
    kcrypt_load_keys
    kcrypt_passes 16
    kcrypt_wipe_range 0, 13
{L}empty\@:
    kcrypt_return
.endm

.macro kcrypt_forget_ecb
    .irp name, enter, leave, prepare, ecb
        .purgem kcrypt_\name
    .endr
.endm
