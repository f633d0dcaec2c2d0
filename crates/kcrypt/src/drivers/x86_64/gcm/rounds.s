// GCM's AES rounds, on some of V0 to V7. It builds on field.s.
//
// `states` has a digit for each register that takes part, and always ends in 7. With `with_mask`
// TAG_MASK takes part too, as one block. `held` says that `hold_keys` is in force.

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

// One round, with the key in `slot`.
//   Clobbers: ROUND_KEY
.macro {M}round insn, slot, states, with_mask=0, held=0
    .if \held && \slot >= 4
        {M}op_each \insn, {L}KEY\slot, \states
        .exitm
    .endif
    {M}broadcast {aes}+16*\slot({L}KEY), {L}ROUND_KEY
    .ifnb \states
        {M}op_each \insn, {L}ROUND_KEY, \states
    .endif
    .if \with_mask
        {M}op \insn, {L}ROUND_KEY_X, {L}TAG_MASK_X, {L}TAG_MASK_X
    .endif
.endm

// Stands in where there is no work between the rounds.
.macro {M}nothing ignored:vararg
.endm

// All rounds but the last.
//   Takes:    `between`: `hash_step`, or nothing. It leaves the flags alone
//   Clobbers: ROUND_KEY
.macro {M}rounds states, with_mask=0, held=0, between={M}nothing
    cmpl $12, {aes}+{rounds}({L}KEY)
    \between low, 0
    jbe {L}at_most_192\@
    {M}round aesenc, 1, \states, \with_mask, \held
    {M}round aesenc, 2, \states, \with_mask, \held
{L}at_most_192\@:
    \between high, 0
    jb {L}any_size\@
    {M}round aesenc, 3, \states, \with_mask, \held
    {M}round aesenc, 4, \states, \with_mask, \held
{L}any_size\@:
    \between low, 1
    {M}round aesenc, 5, \states, \with_mask, \held
    \between high, 1
    {M}round aesenc, 6, \states, \with_mask, \held
    \between low, 2
    {M}round aesenc, 7, \states, \with_mask, \held
    {M}round aesenc, 8, \states, \with_mask, \held
    \between high, 2
    {M}round aesenc, 9, \states, \with_mask, \held
    \between low, 3
    {M}round aesenc, 10, \states, \with_mask, \held
    {M}round aesenc, 11, \states, \with_mask, \held
    \between high, 3
    {M}round aesenc, 12, \states, \with_mask, \held
    \between reduce
    {M}round aesenc, 13, \states, \with_mask, \held
.endm
