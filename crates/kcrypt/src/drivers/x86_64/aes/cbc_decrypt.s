// CBC decryption: P[i] = AES^-1(C[i]) ^ C[i-1].

.macro kcrypt_enter i, text, state
    kcrypt_xor_memory \text, {L}FIRST_KEY, \state
.endm

// In place, the block before this vector has been overwritten by now. So each vector of ciphertext
// stays in PREVIOUS, whose last lane is shifted in front of the next.
.macro kcrypt_leave i, text, state, full
    kcrypt_move \text, {L}TEMP
    .if {L}VL == 32
        vperm2i128 $0x21, {L}TEMP, {L}PREVIOUS, {L}PREVIOUS
    .elseif {L}VL == 64
        valignq $6, {L}PREVIOUS, {L}TEMP, {L}PREVIOUS
    .endif
    kcrypt_xor {L}LAST_KEY, {L}PREVIOUS, {L}PREVIOUS
    kcrypt_last_round {L}PREVIOUS, \state
    kcrypt_move {L}TEMP, {L}PREVIOUS
.endm

.macro kcrypt_prepare i
.endm

// void cbc_decrypt(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, Block *iv)
.macro kcrypt_cbc_decrypt length
    kcrypt_pass_roles \length, 1
    .set {L}IV, %r8
    kcrypt_alias {L}PREVIOUS, 14
    and $-16, {L}LEN
    jz {L}empty\@
    kcrypt_load_halves {L}IV, {L}PREVIOUS_X
    kcrypt_plain movdqu, -16({L}SRC,{L}LEN), {L}V0_X
    kcrypt_plain movdqu, {L}V0_X, ({L}IV)
    cmp $16, {L}LEN
    jne {L}several_blocks\@
    kcrypt_op pxor, ({L}KEYS), {L}V0_X, {L}V0_X
    kcrypt_op pxor, {L}LAST_SLOT({L}KEYS), {L}PREVIOUS_X, {L}PREVIOUS_X
    kcrypt_middle_rounds {L}V0_X
    kcrypt_last_round {L}PREVIOUS_X, {L}V0_X
    kcrypt_plain movdqu, {L}V0_X, ({L}DST)
    kcrypt_wipe 0,14
    kcrypt_return

{L}several_blocks\@:
    kcrypt_spread {L}PREVIOUS
    kcrypt_load_keys
    kcrypt_passes 16
    kcrypt_wipe_range 0, 14
{L}empty\@:
    kcrypt_return
.endm

.macro kcrypt_forget_cbc_decrypt
    .irp name, enter, leave, prepare, cbc_decrypt
        .purgem kcrypt_\name
    .endr
.endm
