// GCM's AES rounds, on some of V0 to V7. It builds on field.s and key_sizes.s.
//
// `states` has a digit for each register that takes part. With `with_mask` TAG_MASK takes part too,
// as one block.

.set {L}KEYS, %rdi                      // KEY, as key_sizes.s names it
.set {L}REVERSED, 1
.set {L}GROUP, 8*{L}VL
{M}require ({xored_halves}-{powers}=={L}GROUP), "the key is laid out for another width"

{M}secret {L}ROUND_KEY, 14              // U, so it lasts for one round

// Holding round keys pays in a loop, where a 512-bit broadcast would take a vector unit's issue
// slot, but not in a short message, which would have to wipe them.
.if {L}REGISTERS == 32
    {M}held_key {L}KEY4, 17
    {M}held_key {L}KEY5, 18
    {M}held_key {L}KEY6, 19
    {M}held_key {L}KEY7, 20
    {M}held_key {L}KEY8, 21
    {M}held_key {L}KEY9, 22
    {M}held_key {L}KEY10, 23
    {M}held_key {L}KEY11, 24
    {M}held_key {L}KEY12, 25
    {M}held_key {L}KEY13, 26
    {M}held_key {L}KEY14, 27
.endif

// Loads the held keys, which need 32 registers.
//   Gives:    KEY4 to KEY14
.macro {M}hold_keys
    .irp slot, 4,5,6,7,8,9,10,11,12,13,14
        {M}broadcast {aes}+16*\slot({L}KEY), {L}KEY\slot
    .endr
.endm

// One round, with the key at `offset(index)` in the round keys.
//   Clobbers: ROUND_KEY
.macro {M}round insn, offset, states, with_mask=0, index="{L}KEY"
    {M}broadcast {aes}+\offset(\index), {L}ROUND_KEY
    {M}op_each \insn, {L}ROUND_KEY, \states
    .if \with_mask
        {M}op \insn, {L}ROUND_KEY_X, {L}TAG_MASK_X, {L}TAG_MASK_X
    .endif
.endm

// All rounds but the last, in a loop. Its branch does not wait for them, so it costs little.
//   Clobbers: %rax, ROUND_KEY
.macro {M}rounds states, with_mask=0
    imul $-16, {aes}+{rounds}({L}KEY), %eax
    cltq
    add $32, %rax                       // the first round's slot, from slot 13
{L}two_rounds\@:
    {M}round aesenc, 16*13, \states, \with_mask, "{L}KEY,%rax"
    {M}round aesenc, 16*14, \states, \with_mask, "{L}KEY,%rax"
    add $32, %rax
    jnz {L}two_rounds\@
    {M}round aesenc, 16*13, \states, \with_mask
.endm

// Encrypts V7.
//   Takes:    it with the whitening key added
//   Clobbers: %rax, ROUND_KEY
.macro {M}encrypt_v7
    {M}rounds 7
    {M}round aesenclast, 16*14, 7
.endm
