// XTS (IEEE 1619) as a mode of passes.s: C[j] = AES(P[j] ^ T[j]) ^ T[j]. The mask T[j] is
// T[0] * x^j modulo x^128 + x^7 + x^2 + x + 1, little-endian, and T[0] is the encrypted tweak.
//
// In wide vectors no mask depends on its neighbour. Those of the first pass all come straight from
// T[0], and each vector of them then advances by a whole pass, which is a shift by 2 or 4 bytes.
// The bits that leave the top come back multiplied by x^7 + x^2 + x + 1 (0x87). A width of 16
// doubles one mask after another instead, since pclmulqdq is slow on many of its CPUs.
//
// The last round adds a mask and its own key K at once. With 32 registers each sum T ^ K stays in
// MASK0 to MASK7 and is never taken apart: advancing is linear, so it only has to add DRIFT. With
// 16, plain masks are on the stack at MASKS. The next pass's are written to SPARE_MASKS between the
// rounds, where even a small scheduler can overlap the work, and then the two trade places.
//
// `keys` are the data keys of the function's direction. The tweak keys lie `tweak_keys` bytes on.

.if {L}REGISTERS == 32
    {M}secret {L}DRIFT, 11              // the difference between K and K advanced
    {M}secret {L}MASK0, 15
    {M}secret {L}MASK1, 16
    {M}secret {L}MASK2, 17
    {M}secret {L}MASK3, 18
    {M}secret {L}MASK4, 19
    {M}secret {L}MASK5, 20
    {M}secret {L}MASK6, 21
    {M}secret {L}MASK7, 22
    // The masks displace four keys, to registers that a full pass leaves idle.
    .set {L}KEY1, {L}ROUND_KEY
    .set {L}KEY2, {L}FINAL
    .set {L}KEY3, {L}LAST_KEY
    {M}secret {L}KEY4, 14
    .set {L}OWN_SLOTS, 0                // where a function's own part of the frame starts
.else
    .set {L}MASKS, %r8
    .set {L}SPARE_MASKS, %rax
    .set {L}OWN_SLOTS, 2*{L}PASS
    .if {L}VL == 32
        {M}public {L}MODULUS, 11        // 0x87 and 0x86 in each lane
        {M}secret {L}REDUCTIONS, 14
    .else
        {M}public {L}CARRIES, 11        // what the top bit of each half adds to the other
        {M}secret {L}RUNNING, 14        // the next mask
        {M}secret {L}SIGNS, 15          // the top bits of its halves, exchanged
    .endif
.endif

.set {L}DECRYPT, {decrypt}
.set {L}RESTART, 0                      // whether a full pass prepares a new sector's first masks

// Makes the frame, and loads what every pass needs.
//   Takes:    `slots`: how many vectors of stack the function wants at OWN_SLOTS
//   Gives:    LAST_KEY; FIRST_KEY, plus K if the masks have it; MASKS, and MODULUS or CARRIES
.macro {M}open_frame slots
    .set {L}FRAME, {L}OWN_SLOTS + \slots*{L}VL
    .if {L}FRAME
        {M}push_frame saves_all=0
        sub ${L}FRAME, %rsp
        and $-{L}VL, %rsp
    .endif
    {M}load_keys
    .if {L}REGISTERS == 32
        {M}xor {L}LAST_KEY, {L}FIRST_KEY, {L}FIRST_KEY
    .elseif {L}VL == 32
        {M}move {constants}+{modulus}(%rip), {L}MODULUS
        mov %rsp, {L}MASKS
    .else
        {M}move {constants}+{carries}(%rip), {L}CARRIES
        mov %rsp, {L}MASKS
    .endif
.endm

// Wipes `vectors` vectors from `at(base)` on.
//   Gives:    zero in V0
.macro {M}wipe_stack at, base, vectors
    {M}zero {L}V0
    .irp i, 0,1,2,3,4,5,6,7
        .if \i < \vectors
            {M}move {L}V0, \at+\i*{L}VL(\base)
        .endif
    .endr
.endm

// Wipes the masks and the registers, and returns.
.macro {M}close_frame
    .if {L}REGISTERS == 32
        {M}wipe {L}SECRETS
    .else
        {M}wipe_stack 0, {L}MASKS, 8
        {M}wipe ({L}SECRETS&~(1<<{L}V0_N))
    .endif
    {M}return
.endm

// Multiplies the low half of each lane of TEMP by `factor`, 0x87 or 0x86.
.macro {M}reduce factor
    .if {L}REGISTERS == 32
        vpclmulqdq $16*(0x87-\factor), {constants}+{modulus}(%rip), {L}TEMP, {L}TEMP
    .else
        vpclmulqdq $16*(0x87-\factor), {L}MODULUS, {L}TEMP, {L}TEMP
    .endif
.endm

// Advances `mask` by a pass, in two parts that are still to be added.
//   Gives:    what stays in `out`, and the reduction of the rest in TEMP
.macro {M}split_advance mask, out
    vpsrldq $16-{L}LANES, \mask, {L}TEMP
    {M}reduce 0x87
    vpslldq ${L}LANES, \mask, \out
.endm

// Derives a first pass's vector `i`. Multiplying by x^k, for k up to 56, is a 128-bit rotation plus
// 0x86 times the bits that wrapped.
//   Takes:    `first`: T[0] in every lane; `swapped`: that with its halves exchanged; `last_key`:
//             K, if the masks have it. All three may be in memory
//   Gives:    `out`
//   Clobbers: TEMP
.macro {M}first_mask i, out, first, swapped, last_key
    {M}move \swapped, {L}TEMP
    {M}move \first, \out
    vpsrlvq {constants}+{complements}+\i*{L}VL(%rip), {L}TEMP, {L}TEMP
    vpsllvq {constants}+{exponents}+\i*{L}VL(%rip), \out, \out
    .if {L}REGISTERS == 32
        {M}xor3 \last_key, {L}TEMP, \out
    .else
        {M}xor {L}TEMP, \out, \out
    .endif
    {M}reduce 0x86
    {M}xor {L}TEMP, \out, \out
.endm

// Stores RUNNING as mask `i` of the array at `masks`, and doubles it. SIGNS is shifted alongside,
// which halves the chain: for a pass's length no carry can reach a top bit.
//   Gives:    RUNNING, SIGNS
//   Clobbers: TEMP
.macro {M}double_mask i, masks
    .if \i == 0
        {M}insn pshufd, $0x5f, {L}RUNNING, {L}SIGNS
    .endif
    {M}insn movdqa, {L}RUNNING, \i*{L}VL(\masks)
    {M}insn movdqa, {L}SIGNS, {L}TEMP
    {M}op paddd, {L}SIGNS, {L}SIGNS, {L}SIGNS
    {M}op psrad, $31, {L}TEMP, {L}TEMP
    {M}op paddq, {L}RUNNING, {L}RUNNING, {L}RUNNING
    {M}and {L}CARRIES, {L}TEMP, {L}TEMP
    {M}xor {L}TEMP, {L}RUNNING, {L}RUNNING
.endm

// Sets a first pass's vector `i`. Vectors are set in order.
//   Takes:    the arguments of `first_mask`
//   Gives:    MASKi, or with 16 registers that entry of the array at `masks`
//   Clobbers: TEMP, and with 16 registers ROUND_KEY
.macro {M}start_mask i, masks, first, swapped, last_key
    .if {L}REGISTERS == 32
        {M}first_mask \i, {L}MASK\i, \first, \swapped, \last_key
    .elseif {L}VL == 32
        {M}first_mask \i, {L}ROUND_KEY, \first, \swapped
        {M}move {L}ROUND_KEY, \i*{L}VL(\masks)
    .else
        .if \i == 0
            {M}insn movdqa, \first, {L}RUNNING
        .endif
        {M}double_mask \i, \masks
    .endif
.endm

// Readies the masks for advancing.
//   Gives:    DRIFT, or else SPARE_MASKS
//   Clobbers: TEMP
.macro {M}before_full_passes
    .if {L}REGISTERS == 32
        {M}split_advance {L}LAST_KEY, {L}DRIFT
        {M}xor3 {L}TEMP, {L}LAST_KEY, {L}DRIFT
    .else
        lea {L}PASS(%rsp), {L}SPARE_MASKS
    .endif
.endm

// Wipes what only the full passes used.
//   Clobbers: V0
.macro {M}after_full_passes
    .if {L}REGISTERS == 16
        {M}wipe_stack 0, {L}SPARE_MASKS, 8
    .endif
.endm

// Advances vector `i` at a width of 32. It reduces with shifts, for four vectors at once: on Zen 3
// each vpclmulqdq would stall an AES unit for several cycles. What vectors `i` to `i` + 3 lose are
// four 16-bit windows on the top word of vector `i`, and each product fits in a word.
//   Takes:    the array at MASKS
//   Gives:    that at SPARE_MASKS; REDUCTIONS, for the next three
//   Clobbers: ROUND_KEY, TEMP
.macro {M}advance_without_multiplier i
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

// The three macros of a mode. With RESTART they invoke `restart_mask` of sectors.s.
.if {L}REGISTERS == 32
    .macro {M}mode_input i, text, state
        {M}move \text, \state
        {M}xor3 {L}MASK\i, {L}FIRST_KEY, \state
    .endm

    .macro {M}mode_output i, text, state, full
        {M}last_round {L}MASK\i, \state
        .if {L}RESTART
            {M}restart_mask \i
        .elseif \full
            {M}split_advance {L}MASK\i, {L}MASK\i
            {M}xor3 {L}TEMP, {L}DRIFT, {L}MASK\i
        .endif
    .endm

    .macro {M}mode_between_rounds i
    .endm
.else
    .macro {M}mode_input i, text, state
        {M}xor_memory \text, {L}FIRST_KEY, \state
        {M}xor \i*{L}VL({L}MASKS), \state, \state
    .endm

    .macro {M}mode_output i, text, state, full
        {M}last_round {L}LAST_KEY, \state
        {M}xor \i*{L}VL({L}MASKS), \state, \state
        .if \full && \i == 7
            xchg {L}MASKS, {L}SPARE_MASKS
        .endif
    .endm

    .macro {M}mode_between_rounds i
        .if {L}RESTART
            {M}restart_mask \i, {L}SPARE_MASKS
        .elseif {L}VL == 16
            {M}double_mask \i, {L}SPARE_MASKS
        .else
            {M}advance_without_multiplier \i
        .endif
    .endm
.endif

// One round of the tweak key on V0.
//   Clobbers: TEMP
.macro {M}tweak_round slot, unused
    {M}broadcast {tweak_keys}+16*\slot({L}KEYS), {L}TEMP
    {M}op aesenc, {L}TEMP, {L}V0, {L}V0
.endm

// Encrypts each lane of V0 under the tweak key.
//   Clobbers: TEMP
.macro {M}encrypt_tweaks
    {M}broadcast {tweak_keys}({L}KEYS), {L}TEMP
    {M}xor {L}TEMP, {L}V0, {L}V0
    {M}each_round {tweak_keys}, {M}tweak_round
    {M}broadcast {tweak_keys}+{L}LAST_SLOT({L}KEYS), {L}TEMP
    {M}op aesenclast, {L}TEMP, {L}V0, {L}V0
.endm
