// The AES rounds over `RoundKeys`, and the arguments that every function built on them starts with.

.macro _cipher length, decrypt
    _tier \length
    .set DECRYPT, \decrypt
    .set KEYS, %rdi
    .set SRC, %rsi
    .set DST, %rdx
    .set LEN, %rcx
    .set LAST_SLOT, 16*14
.endm

// `_load_halves` into every lane, which is quicker than spreading it afterwards.
.macro _broadcast_halves base, out, scratch
    .if VL == 16
        _load_halves \base, \out
    .else
        vpbroadcastq (\base), \out
        vpbroadcastq 8(\base), \scratch
        vpunpcklqdq \scratch, \out, \out
    .endif
.endm

.macro _round key, state
    .if DECRYPT
        _op aesdec, \key, \state, \state
    .else
        _op aesenc, \key, \state, \state
    .endif
.endm

// The last round ends by XORing its key in. So whatever a mode would XOR into the output goes into
// that key instead, while the other rounds run.
.macro _last_round key, state
    .if DECRYPT
        _op aesdeclast, \key, \state, \state
    .else
        _op aesenclast, \key, \state, \state
    .endif
.endm

// Invokes `step slot, arguments` for each round but the last, of the schedule at KEYS + `at`.
// Slots 5 to 13 serve every key size.
.macro _each_round at, step, arguments:vararg
    cmpl $12, \at+{rounds}(KEYS)
    jb .Laes128\@
    je .Laes192\@
    \step 1, \arguments
    \step 2, \arguments
.Laes192\@:
    \step 3, \arguments
    \step 4, \arguments
.Laes128\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        \step \slot, \arguments
    .endr
.endm

.macro _block_round slot, at, insn, state
    _op \insn, \at+16*\slot(KEYS), \state, \state
.endm

// Every round but the last on one whitened block, with the keys read straight from memory.
.macro _block_rounds at, insn, state
    _each_round \at, _block_round, \at, \insn, \state
.endm

// Encrypts the xmm register `state` under the schedule at KEYS + `at`.
.macro _encrypt_block at, state
    _op pxor, \at(KEYS), \state, \state
    _block_rounds \at, aesenc, \state
    _op aesenclast, \at+LAST_SLOT(KEYS), \state, \state
.endm

// Every round but the last on one whitened block, in this function's direction.
.macro _middle_rounds state
    .if DECRYPT
        _block_rounds 0, aesdec, \state
    .else
        _block_rounds 0, aesenc, \state
    .endif
.endm

.macro _forget_rounds
    .irp name, _cipher, _round, _last_round, _each_round, _block_round, _block_rounds
        .purgem \name
    .endr
    .irp name, _broadcast_halves, _encrypt_block, _middle_rounds
        .purgem \name
    .endr
.endm
