// GCM's main loop, over groups of eight vectors. gcm.s has the method and the register map.

// With 16 registers the key has the powers' XORed halves. With 32 each call works them out, which
// keeps four cache lines out of the largest key.
.set {L}KEYED_HALVES, {xored_halves}
.if {L}REGISTERS == 32
    {M}name_halves 28, 29, 30, 31
.endif

// The three steps of pairs.s, on the group at HASHED.
.macro {M}hash_low pair
    {M}pair_low \pair, {L}HASHED, (\pair==0), {L}HASH
.endm

.macro {M}hash_high pair
    {M}pair_high \pair, (\pair==0)
.endm

.macro {M}hash_middle pair
    {M}pair_middle \pair, (\pair==0)
.endm

// Continues HASH over that group.
//   Clobbers: the sum, A, B, T, U
.macro {M}hash_group
    .irpc pair, 0123
        {M}hash_low \pair
        {M}hash_high \pair
        {M}hash_middle \pair
    .endr
    {M}reduce
.endm

// One round on a group.
//   Clobbers: ROUND_KEY
.macro {M}group_round slot, unused
    .if {L}REGISTERS == 32 && \slot >= 4
        {M}op_each aesenc, {L}KEY\slot, 01234567
    .else
        {M}round aesenc, 16*\slot, 01234567
    .endif
.endm

// All its rounds but the last, with `hash_group` spread between them.
.macro {M}rounds_and_hash
    cmpl $(12), {aes}+{rounds}({L}KEY)
    jbe {L}at_most_192\@
    {M}group_round 1
    {M}group_round 2
{L}at_most_192\@:
    {M}hash_low 0
    jb {L}any_size\@
    {M}group_round 3
    {M}group_round 4
{L}any_size\@:
    {M}hash_high 0
    {M}hash_middle 0
    {M}group_round 5
    {M}hash_low 1
    {M}group_round 6
    {M}hash_high 1
    {M}hash_middle 1
    {M}group_round 7
    {M}hash_low 2
    {M}group_round 8
    {M}hash_high 2
    {M}hash_middle 2
    {M}group_round 9
    {M}hash_low 3
    {M}group_round 10
    {M}hash_high 3
    {M}hash_middle 3
    {M}group_round 11
    {M}group_round 12
    {M}reduce
    {M}group_round 13
.endm

// A flat group's last round, and its stores. The round ends by XORing its key, which can bring the
// text along.
//   Gives:    SRC, DST and HASHED a group further on
//   Clobbers: V0 to V7, T
.macro {M}end_group key
    .irpc i, 01234567
        {M}xor_memory \i*{L}VL({L}SRC), \key, {L}T
        {M}op aesenclast, {L}T, {L}V\i, {L}V\i
    .endr
    .irpc i, 01234567
        {M}move {L}V\i, \i*{L}VL({L}DST)
    .endr
    sub $-{L}GROUP, {L}SRC
    sub $-{L}GROUP, {L}DST
    sub $-{L}GROUP, {L}HASHED
.endm

// Runs the groups of a text. When encrypting, the last is left to be hashed. With LONG_TAILS, a
// message's tail of six to eight vectors takes its rounds here too, and so hashes that group.
//   Takes:    LEN: more than GROUP; the counter, and the first group's blocks in V0 to V7; HASH;
//             `id`: the suffix of `crypt`'s labels
//   Gives:    LEN: 1 to GROUP; SRC, DST, HASHED, the counter and HASH to match; the held keys
//   Clobbers: V0 to V7, the sum, A, B, T, U, %rax
.macro {M}groups id
    mov {L}SRC, {L}HASHED
    .if {L}REGISTERS == 32
        {M}hold_keys
        {M}hold_halves
    .endif
    {M}if_flag {decrypt}, {L}prepare\@
    // There is no ciphertext to hash yet.
    .if {L}REGISTERS == 32
        {M}each_round {aes}, {M}group_round
    .else
        {M}rounds 01234567
    .endif
    lea -{L}GROUP({L}DST), {L}HASHED
{L}prepare\@:
    .if {L}SEGMENTS
        mov %rsp, {L}HASHED
    .else
        {M}if_flag {step}, {L}prepared\@
    .endif
    // The AAD's last block is still to be multiplied.
    {M}insn movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B_X
    {M}product {L}B, {L}HASH, 1
    {M}reduce_lanes
{L}prepared\@:
    {M}if_flag {decrypt}, {L}rounds\id
    jmp {L}last_round\@

    .if !{L}SEGMENTS
{L}in_a_step\@:
        {M}prefetch {L}LOOK_AHEAD, {L}SRC, {L}GROUP/64 // it is usually one of many
        {M}if_flag {any_count}, {L}any_blocks\id
    .endif
{L}group\@:
    {M}group_blocks
{L}rounds\id:
    .if {L}SEGMENTS
        {M}gather_ahead
    .endif
    {M}rounds_and_hash
    .if {L}LONG_TAILS
        cmp ${L}GROUP, {L}LEN
        jbe {L}long_tail\id
    .endif
{L}last_round\@:
    .if {L}SEGMENTS
        {M}end_group_in_segments
    .elseif {L}REGISTERS == 32
        {M}end_group {L}KEY14
    .else
        {M}broadcast {aes}+16*14({L}KEY), {L}ROUND_KEY
        {M}end_group {L}ROUND_KEY
    .endif
    add $-{L}GROUP, {L}LEN
    cmp ${L}GROUP, {L}LEN
    .if {L}SEGMENTS
        ja {L}group\@
    .else
        jbe {L}done\@
        {M}unless_flag {step}, {L}group\@
        jmp {L}in_a_step\@
    .endif
{L}done\@:
    .if {L}LONG_TAILS
        {M}if_flag ({decrypt}|{step}), {L}own_pass\@
        cmp $5*{L}VL, {L}LEN
        ja {L}group\@
{L}own_pass\@:
    .endif
.endm
