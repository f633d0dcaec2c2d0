// The AES rounds over `RoundKeys`, and the arguments that every function built on them starts with.

.macro kcrypt_cipher length, decrypt
    kcrypt_tier \length
    .set {L}DECRYPT, \decrypt
    .set {L}KEYS, %rdi
    .set {L}SRC, %rsi
    .set {L}DST, %rdx
    .set {L}LEN, %rcx
    .set {L}LAST_SLOT, 16*14
.endm

// `kcrypt_load_halves` into every lane, which is quicker than spreading it afterwards.
.macro kcrypt_broadcast_halves base, out, scratch
    .if {L}VL == 16
        kcrypt_load_halves \base, \out
    .else
        vpbroadcastq (\base), \out
        vpbroadcastq 8(\base), \scratch
        vpunpcklqdq \scratch, \out, \out
    .endif
.endm

.macro kcrypt_round key, state
    .if {L}DECRYPT
        kcrypt_op aesdec, \key, \state, \state
    .else
        kcrypt_op aesenc, \key, \state, \state
    .endif
.endm

// The last round ends by XORing its key in. So whatever a mode would XOR into the output goes into
// that key instead, while the other rounds run.
.macro kcrypt_last_round key, state
    .if {L}DECRYPT
        kcrypt_op aesdeclast, \key, \state, \state
    .else
        kcrypt_op aesenclast, \key, \state, \state
    .endif
.endm

// Invokes `step slot, arguments` for each round but the last, of the schedule at KEYS + `at`.
// Slots 5 to 13 serve every key size.
.macro kcrypt_each_round at, step, arguments:vararg
    cmpl $12, \at+{rounds}({L}KEYS)
    jb {L}aes128\@
    je {L}aes192\@
    \step 1, \arguments
    \step 2, \arguments
{L}aes192\@:
    \step 3, \arguments
    \step 4, \arguments
{L}aes128\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        \step \slot, \arguments
    .endr
.endm

.macro kcrypt_block_round slot, at, insn, state
    kcrypt_op \insn, \at+16*\slot({L}KEYS), \state, \state
.endm

// Every round but the last on one whitened block, with the keys read straight from memory.
.macro kcrypt_block_rounds at, insn, state
    kcrypt_each_round \at, kcrypt_block_round, \at, \insn, \state
.endm

// Encrypts the xmm register `state` under the schedule at KEYS + `at`.
.macro kcrypt_encrypt_block at, state
    kcrypt_op pxor, \at({L}KEYS), \state, \state
    kcrypt_block_rounds \at, aesenc, \state
    kcrypt_op aesenclast, \at+{L}LAST_SLOT({L}KEYS), \state, \state
.endm

// Every round but the last on one whitened block, in this function's direction.
.macro kcrypt_middle_rounds state
    .if {L}DECRYPT
        kcrypt_block_rounds 0, aesdec, \state
    .else
        kcrypt_block_rounds 0, aesenc, \state
    .endif
.endm

.macro kcrypt_forget_rounds
    .irp name, cipher, round, last_round, each_round, block_round, block_rounds, broadcast_halves
        .purgem kcrypt_\name
    .endr
    .irp name, encrypt_block, middle_rounds
        .purgem kcrypt_\name
    .endr
.endm
