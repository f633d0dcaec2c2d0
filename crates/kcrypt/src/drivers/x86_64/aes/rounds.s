// The AES rounds over `RoundKeys`, whose outer keys have the same slots for every key size.
// It builds on key_sizes.s. A function sets DECRYPT to choose the direction.

{M}require (!{L}EVEX||({L}VL==64&&{L}HAS_MASKS)), "EVEX needs a width of 64 and masks here"

// Every function starts with these arguments.
.set {L}KEYS, %rdi
.set {L}SRC, %rsi
.set {L}DST, %rdx
.set {L}LEN, %rcx

.set {L}LAST_SLOT, 16*14

// `load_halves` into every lane, which is quicker than spreading it afterwards.
//   Gives:    `out`
//   Clobbers: `scratch`
.macro {M}broadcast_halves base, out, scratch
    .if {L}VL == 16
        {M}load_halves \base, \out
    .else
        vpbroadcastq (\base), \out
        vpbroadcastq 8(\base), \scratch
        vpunpcklqdq \scratch, \out, \out
    .endif
.endm

// One round.
//   Takes:    `states`: a digit for each of V0 to V7 that takes it
.macro {M}round key, states
    .if {L}DECRYPT
        {M}op_each aesdec, \key, \states
    .else
        {M}op_each aesenc, \key, \states
    .endif
.endm

// The last round, on one register. It ends by XORing its key in, so whatever a mode would XOR into
// the output goes into that key instead, while the other rounds run.
.macro {M}last_round key, state
    .if {L}DECRYPT
        {M}op aesdeclast, \key, \state, \state
    .else
        {M}op aesenclast, \key, \state, \state
    .endif
.endm

// One round on an xmm register, with its key read straight from memory.
.macro {M}block_round slot, at, insn, state
    {M}op \insn, \at+16*\slot({L}KEYS), \state, \state
.endm

// Every round but the last, likewise.
//   Takes:    `state`: a whitened block; the schedule at KEYS + `at`
.macro {M}block_rounds at, insn, state
    {M}each_round \at, {M}block_round, \at, \insn, \state
.endm

// The same in this function's direction, under the schedule at KEYS.
.macro {M}middle_rounds state
    .if {L}DECRYPT
        {M}block_rounds 0, aesdec, \state
    .else
        {M}block_rounds 0, aesenc, \state
    .endif
.endm

// Encrypts the xmm register `state` completely.
//   Takes:    the schedule at KEYS + `at`
.macro {M}encrypt_block at, state
    {M}op pxor, \at({L}KEYS), \state, \state
    {M}block_rounds \at, aesenc, \state
    {M}op aesenclast, \at+{L}LAST_SLOT({L}KEYS), \state, \state
.endm
