// GCM's main loop, over groups of eight vectors. gcm.s has the method and the register map.
//
// The hash takes a group's vectors in pairs, whose XORed halves fit one register, as do those of
// their powers. With 16 registers the key has the latter. With 32 each call works them out, which
// keeps four cache lines out of the largest key.

.if {L}REGISTERS == 32
    {M}secret {L}HALVES0, 28            // of each pair of powers
    {M}secret {L}HALVES1, 29
    {M}secret {L}HALVES2, 30
    {M}secret {L}HALVES3, 31
.endif

// Works out the XORed halves of the powers.
//   Gives:    HALVES0 to HALVES3
//   Clobbers: A, B, T
.macro {M}hold_halves
    .irp pair, 0,1,2,3
        {M}move {powers}+2*{L}VL*\pair({L}KEY), {L}A
        {M}move {powers}+2*{L}VL*\pair+{L}VL({L}KEY), {L}B
        {M}xor_halves {L}A, {L}B, {L}HALVES\pair
    .endr
.endm

// sum ^= x*a + y*b on the chosen halves, or with `first`, sum = that.
//   Clobbers: T, U
.macro {M}two_terms first, sum, x_halves, x, a, y_halves, y, b
    .if \first
        {M}op_imm pclmulqdq, \x_halves, \x, \a, \sum
        {M}term 0, \y_halves, \y, \b, \sum
    .else
        {M}op_imm pclmulqdq, \x_halves, \x, \a, {L}T
        {M}op_imm pclmulqdq, \y_halves, \y, \b, {L}U
        {M}xor3 {L}T, {L}U, \sum
    .endif
.endm

// Starts on a pair of the group at BEHIND(CIPHERTEXT). HASH joins the first.
//   Gives:    the pair in A and B, and its terms in LOW
//   Clobbers: T, U
.macro {M}hash_low pair
    .set {L}POWER, {powers} + 2*{L}VL*\pair
    {M}move {L}BEHIND+2*{L}VL*\pair({L}CIPHERTEXT), {L}A
    {M}move {L}BEHIND+2*{L}VL*\pair+{L}VL({L}CIPHERTEXT), {L}B
    {M}reverse {L}A, {L}A
    {M}reverse {L}B, {L}B
    .if \pair == 0
        {M}xor {L}HASH, {L}A, {L}A
    .endif
    {M}two_terms (\pair==0), {L}LOW, 0x00, {L}POWER({L}KEY), {L}A, 0x00, {L}POWER+{L}VL({L}KEY), {L}B
.endm

// Finishes that pair.
//   Takes:    the pair in A and B
//   Gives:    its terms in HIGH and MIDDLE
//   Clobbers: A, T, U
.macro {M}hash_high pair
    .set {L}POWER, {powers} + 2*{L}VL*\pair
    {M}two_terms (\pair==0), {L}HIGH, 0x11, {L}POWER({L}KEY), {L}A, 0x11, {L}POWER+{L}VL({L}KEY), {L}B
    {M}xor_halves {L}A, {L}B, {L}A
    .if {L}REGISTERS == 32
        {M}two_terms (\pair==0), {L}MIDDLE, 0x00, {L}HALVES\pair, {L}A, 0x11, {L}HALVES\pair, {L}A
    .else
        .set {L}XORED, {xored_halves} + {L}VL*\pair
        {M}two_terms (\pair==0), {L}MIDDLE, 0x00, {L}XORED({L}KEY), {L}A, 0x11, {L}XORED({L}KEY), {L}A
    .endif
.endm

// One of the nine steps that continue HASH over a group: `low` and `high` for each pair, and then
// `reduce`.
.macro {M}hash_step part, pair
    .ifc \part, reduce
        {M}reduce
    .else
        {M}hash_\part \pair
    .endif
.endm

// All nine, with no rounds between them.
.macro {M}hash_group
    .irpc pair, 0123
        {M}hash_low \pair
        {M}hash_high \pair
    .endr
    {M}reduce
.endm

// Stores vector `i` of a group or the tail. They go in order.
.macro {M}store_vector i, vector
    .if {L}SEGMENTS
        {M}scatter \vector
    .else
        {M}move \vector, \i*{L}VL({L}DST)
    .endif
.endm

// A group's last round. It ends by XORing its key, which can bring the text along.
//   Gives:    the output in V0 to V7
//   Clobbers: A, T
.macro {M}last_round key
    .irpc i, 01234567
        .if !{L}SEGMENTS
            {M}xor_memory \i*{L}VL({L}SRC), \key, {L}T
        .elseif {L}ENCRYPT
            {M}gather
            {M}xor {L}A, \key, {L}T
        .else
            {M}xor \i*{L}VL({L}CIPHERTEXT), \key, {L}T
        .endif
        {M}op aesenclast, {L}T, {L}V\i, {L}V\i
    .endr
.endm

// Encrypts or decrypts a group.
//   Takes:    `between`: as for `rounds`
//   Gives:    SRC, DST, LEN and COUNTER past it
//   Clobbers: V0 to V7, A, T, U
.macro {M}group between
    .if {L}SEGMENTS && !{L}ENCRYPT
        .irpc i, 01234567
            {M}gather
            {M}move {L}A, \i*{L}VL({L}CIPHERTEXT)
        .endr
    .endif
    {M}counter_blocks 01234567, 0
    .if !{L}WHOLE && !{L}SEGMENTS       // a step is usually one of many
        {M}prefetch {L}LOOK_AHEAD, {L}SRC, {L}GROUP/64
    .endif
    {M}rounds 01234567, 0, ({L}REGISTERS==32), \between
    .if {L}REGISTERS == 32
        {M}last_round {L}KEY14
    .else
        {M}broadcast {aes}+16*14({L}KEY), {L}ROUND_KEY
        {M}last_round {L}ROUND_KEY
    .endif
    .irpc i, 01234567
        .if {L}SEGMENTS && {L}ENCRYPT
            {M}move {L}V\i, \i*{L}VL({L}CIPHERTEXT)
        .endif
        {M}store_vector \i, {L}V\i
    .endr
    .if !{L}SEGMENTS
        add ${L}GROUP, {L}SRC
        add ${L}GROUP, {L}DST
    .endif
    sub ${L}GROUP, {L}LEN
.endm

// Runs the groups of a text. When encrypting, the last is left to be hashed.
//   Takes:    LEN: more than GROUP; COUNTER and HASH
//   Gives:    LEN: 1 to GROUP; SRC, DST, COUNTER and HASH to match; HALVES0 to HALVES3
//   Clobbers: V0 to V7, the sum, A, B, T, U
.macro {M}groups
    .if {L}REGISTERS == 32
        {M}hold_keys
        {M}hold_halves
    .endif
    .if {L}ENCRYPT
        {M}group
    .endif
    .if {L}WHOLE
        // The AAD's last block is still to be multiplied.
        {M}insn movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B_X
        {M}product {L}B, {L}HASH, 1
        {M}reduce_lanes
    .endif
    .if {L}ENCRYPT
        cmp ${L}GROUP, {L}LEN
        jbe {L}done\@
    .endif
    .p2align 4
{L}group\@:
    {M}group {M}hash_step
    cmp ${L}GROUP, {L}LEN
    ja {L}group\@
{L}done\@:
    {M}wipe {L}HELD_KEYS
.endm
