// XTS (IEEE 1619) as a mode of passes.s: C[j] = AES(P[j] ^ T[j]) ^ T[j]. The mask T[j] is
// T[0] * x^j modulo x^128 + x^7 + x^2 + x + 1, little-endian, and T[0] is the encrypted tweak.
//
// In wide vectors no mask waits for its neighbour. Those of the first pass all come straight from
// T[0], and each vector of them then advances by a whole pass, which is a shift by 2 or 4 bytes.
// The bits that leave the top come back multiplied by x^7 + x^2 + x + 1 (0x87). SSE doubles one
// mask after another instead, since pclmulqdq is slow on many of its CPUs.
//
// The last round adds a mask and its own key K at once. AVX-512 keeps each sum T ^ K in MASK0 to
// MASK7 and never takes it apart: advancing is linear, so it only has to add DRIFT, the difference
// between K and K advanced. The other tiers have no registers to spare, and keep plain masks on the
// stack at MASKS. They write the next pass's to SPARE_MASKS between the rounds, where a small
// scheduler finds room for the work, and then the two trade places.

// `slots` is how many vectors of stack the function wants for itself, at OWN_SLOTS.
.macro kcrypt_xts_roles length, decrypt, slots
    kcrypt_pass_roles \length, \decrypt
    kcrypt_alias {L}DRIFT, 11           // AVX-512
    kcrypt_alias {L}MODULUS, 11         // AVX2: 0x87 and 0x86 in each lane
    kcrypt_alias {L}REDUCTIONS, 14      // AVX2
    kcrypt_alias {L}CARRIES, 11         // SSE: what the top bit of each half adds to the other
    kcrypt_alias {L}RUNNING, 14         // SSE: the next mask
    kcrypt_alias {L}SIGNS, 15           // SSE: the top bits of its halves, exchanged
    .irp i, 0,1,2,3,4,5,6,7
        kcrypt_numbered {L}MASK\i, 15+\i
    .endr
    .set {L}FIRST_HELD, 23              // the masks displace four keys, to registers idle meanwhile
    .set {L}KEY1, {L}ROUND_KEY
    .set {L}KEY2, {L}EDGE
    .set {L}KEY3, {L}LAST_KEY
    .set {L}KEY4, {L}V14
    .set {L}MASKS, %r8
    .set {L}SPARE_MASKS, %rax
    .if {L}VL == 64
        .set {L}OWN_SLOTS, 0
    .else
        .set {L}OWN_SLOTS, 2*{L}PASS
    .endif
    .set {L}FRAME, {L}OWN_SLOTS + \slots*{L}VL
    .set {L}RESTART, 0                  // whether a full pass prepares a new sector's first masks
.endm

.macro kcrypt_open_frame
    .if {L}FRAME
        kcrypt_push_frame saves_all=0
        sub ${L}FRAME, %rsp
        and $-{L}VL, %rsp
    .endif
    kcrypt_load_keys
    .if {L}VL == 64
        kcrypt_xor {L}LAST_KEY, {L}FIRST_KEY, {L}FIRST_KEY
    .elseif {L}VL == 32
        kcrypt_move {constants}+{modulus}(%rip), {L}MODULUS
        mov %rsp, {L}MASKS
    .else
        kcrypt_move {constants}+{carries}(%rip), {L}CARRIES
        mov %rsp, {L}MASKS
    .endif
.endm

.macro kcrypt_wipe_stack at, base, vectors
    kcrypt_wipe 0
    .irp i, 0,1,2,3,4,5,6,7
        .if \i < \vectors
            kcrypt_move {L}V0, \at+\i*{L}VL(\base)
        .endif
    .endr
.endm

.macro kcrypt_close_frame
    .if {L}VL == 64
        kcrypt_wipe_range 0, 22
    .else
        kcrypt_wipe_stack 0, {L}MASKS, 8
        kcrypt_wipe_range 1, 15
    .endif
    kcrypt_return
.endm

// Multiplies the low half of each lane of TEMP by 0x87 or 0x86.
.macro kcrypt_reduce factor
    .if {L}VL == 64
        vpclmulqdq $16*(0x87-\factor), {constants}+{modulus}(%rip), {L}TEMP, {L}TEMP
    .else
        vpclmulqdq $16*(0x87-\factor), {L}MODULUS, {L}TEMP, {L}TEMP
    .endif
.endm

// AVX-512: sets `out` to what `mask` keeps as it advances, and TEMP to the reduction of the rest.
.macro kcrypt_split_advance mask, out
    vpsrldq $16-{L}LANES, \mask, {L}TEMP
    kcrypt_reduce 0x87
    vpslldq ${L}LANES, \mask, \out
.endm

// Sets `out` to the masks of a first pass's vector `i`, given T[0] in every lane of `first`, and
// its halves exchanged in `swapped`. AVX-512 adds `last_key`. All three may be in memory.
//
// Multiplying by x^k, for k up to 56, is a 128-bit rotation plus 0x86 times the bits that wrapped.
.macro kcrypt_first_mask i, out, first, swapped, last_key
    kcrypt_move \swapped, {L}TEMP
    kcrypt_move \first, \out
    vpsrlvq {constants}+{complements}+\i*{L}VL(%rip), {L}TEMP, {L}TEMP
    vpsllvq {constants}+{exponents}+\i*{L}VL(%rip), \out, \out
    .if {L}VL == 64
        kcrypt_xor3 \last_key, {L}TEMP, \out
    .else
        kcrypt_xor {L}TEMP, \out, \out
    .endif
    kcrypt_reduce 0x86
    kcrypt_xor {L}TEMP, \out, \out
.endm

// Stores RUNNING as mask `i` of the array at `masks`, and doubles it. SIGNS is shifted alongside,
// which halves the chain: for a pass's length no carry can reach a top bit.
.macro kcrypt_double_mask i, masks
    .if \i == 0
        pshufd $0x5f, {L}RUNNING, {L}SIGNS
    .endif
    movdqa {L}RUNNING, \i*{L}VL(\masks)
    movdqa {L}SIGNS, {L}TEMP
    paddd {L}SIGNS, {L}SIGNS
    psrad $31, {L}TEMP
    paddq {L}RUNNING, {L}RUNNING
    pand {L}CARRIES, {L}TEMP
    pxor {L}TEMP, {L}RUNNING
.endm

// Sets a first pass's vector `i`: in MASK`i`, or below AVX-512 in the array at `masks`. The other
// arguments are those of `kcrypt_first_mask`. Vectors are set in order.
.macro kcrypt_start_mask i, masks, first, swapped, last_key
    .if {L}VL == 64
        kcrypt_first_mask \i, {L}MASK\i, \first, \swapped, \last_key
    .elseif {L}VL == 32
        kcrypt_first_mask \i, {L}ROUND_KEY, \first, \swapped
        kcrypt_move {L}ROUND_KEY, \i*{L}VL(\masks)
    .else
        .if \i == 0
            movdqa \first, {L}RUNNING
        .endif
        kcrypt_double_mask \i, \masks
    .endif
.endm

.macro kcrypt_before_full_passes
    .if {L}VL == 64
        kcrypt_split_advance {L}LAST_KEY, {L}DRIFT
        kcrypt_xor3 {L}TEMP, {L}LAST_KEY, {L}DRIFT
    .else
        lea {L}PASS(%rsp), {L}SPARE_MASKS
    .endif
.endm

.macro kcrypt_after_full_passes
    .if {L}VL < 64
        kcrypt_wipe_stack 0, {L}SPARE_MASKS, 8
    .endif
.endm

.macro kcrypt_enter i, text, state
    .if {L}VL == 64
        kcrypt_move \text, \state
        kcrypt_xor3 {L}MASK\i, {L}FIRST_KEY, \state
    .else
        kcrypt_xor_memory \text, {L}FIRST_KEY, \state
        kcrypt_xor \i*{L}VL({L}MASKS), \state, \state
    .endif
.endm

// AVX2 reduces with shifts, for four vectors at once: on Zen 3 each vpclmulqdq would stall an AES
// unit for several turns. What vectors `i` to `i` + 3 lose are four 16-bit windows on the top word
// of vector `i`, and each product fits in a word of REDUCTIONS.
.macro kcrypt_advance_without_multiplier i
    vmovdqa \i*{L}VL({L}MASKS), {L}ROUND_KEY
    .if \i % 4 == 0
        vpshufd $0xff, {L}ROUND_KEY, {L}TEMP
        vpsllvd {constants}+{windows}(%rip), {L}TEMP, {L}TEMP
        vpsrld $16, {L}TEMP, {L}TEMP
        vpslld $7, {L}TEMP, {L}REDUCTIONS
        vpxor {L}TEMP, {L}REDUCTIONS, {L}REDUCTIONS
        .rept 2
            vpaddd {L}TEMP, {L}TEMP, {L}TEMP
            vpxor {L}TEMP, {L}REDUCTIONS, {L}REDUCTIONS
        .endr
    .endif
    vpshufb {constants}+{one_word}+(\i%4)*{L}VL(%rip), {L}REDUCTIONS, {L}TEMP
    vpslldq $2, {L}ROUND_KEY, {L}ROUND_KEY
    vpxor {L}TEMP, {L}ROUND_KEY, {L}ROUND_KEY
    vmovdqa {L}ROUND_KEY, \i*{L}VL({L}SPARE_MASKS)
.endm

.macro kcrypt_prepare i
    .if {L}VL < 64 && {L}RESTART
        kcrypt_restart_mask \i, {L}SPARE_MASKS
    .elseif {L}VL == 16
        kcrypt_double_mask \i, {L}SPARE_MASKS
    .elseif {L}VL == 32
        kcrypt_advance_without_multiplier \i
    .endif
.endm

.macro kcrypt_leave i, text, state, full
    .if {L}VL == 64
        kcrypt_last_round {L}MASK\i, \state
        .if {L}RESTART
            kcrypt_restart_mask \i
        .elseif \full
            kcrypt_split_advance {L}MASK\i, {L}MASK\i
            kcrypt_xor3 {L}TEMP, {L}DRIFT, {L}MASK\i
        .endif
    .else
        kcrypt_last_round {L}LAST_KEY, \state
        kcrypt_xor \i*{L}VL({L}MASKS), \state, \state
        .if \full && \i == 7
            xchg {L}MASKS, {L}SPARE_MASKS
        .endif
    .endif
.endm

.macro kcrypt_tweak_round slot, unused
    kcrypt_broadcast {tweak_keys}+16*\slot({L}KEYS), {L}TEMP
    kcrypt_op aesenc, {L}TEMP, {L}V0, {L}V0
.endm

// Encrypts each lane of V0 under the tweak key. Clobbers TEMP.
.macro kcrypt_encrypt_tweaks
    kcrypt_broadcast {tweak_keys}({L}KEYS), {L}TEMP
    kcrypt_xor {L}TEMP, {L}V0, {L}V0
    kcrypt_each_round {tweak_keys}, kcrypt_tweak_round
    kcrypt_broadcast {tweak_keys}+{L}LAST_SLOT({L}KEYS), {L}TEMP
    kcrypt_op aesenclast, {L}TEMP, {L}V0, {L}V0
.endm

.macro kcrypt_forget_masks
    .irp name, xts_roles, open_frame, wipe_stack, close_frame, reduce, split_advance, first_mask
        .purgem kcrypt_\name
    .endr
    .irp name, start_mask, before_full_passes, after_full_passes, enter, prepare, double_mask
        .purgem kcrypt_\name
    .endr
    .irp name, advance_without_multiplier, leave, tweak_round, encrypt_tweaks
        .purgem kcrypt_\name
    .endr
.endm
