// AES-GCM (SP 800-38D) in a single pass, for every vector width. It builds on field.s and stream.s.
//
// A text is some groups of eight vectors and then a tail of one to eight, the last of which may be
// partial. A group's hash is spread between AES rounds, since the two use different execution
// units: its own rounds when decrypting, and the next group's when encrypting. The tail is one
// pass of just its size. It shares one reduction with the hash so far and, in a whole message,
// with the lengths; the AAD's last block joins them if there is no group.

.macro kcrypt_gcm_roles length, encrypt=0, whole=0, segments=0
    kcrypt_field_roles \length, 1
    kcrypt_stream_roles
    .set {L}ENCRYPT, \encrypt
    .set {L}WHOLE, \whole               // a whole message, rather than a step
    .set {L}SEGMENTS, \segments         // a text in segments: see segments.s
    .set {L}SRC, %r10
    .set {L}DST, %r11
    // The group to hash is at BEHIND(CIPHERTEXT).
    .set {L}BEHIND, 0
    .if {L}SEGMENTS
        .set {L}CIPHERTEXT, %rsp
    .elseif {L}ENCRYPT
        .set {L}CIPHERTEXT, %r11
        .set {L}BEHIND, -{L}GROUP
    .else
        .set {L}CIPHERTEXT, %r10
    .endif
    .set {L}LEN, %r8
    .set {L}TAG, %r9                    // of a whole message
    .set {L}AAD_LEN, %rsi
    .set {L}TEXT_LEN, %rdx
    .set {L}STATE, %r9                  // of a step
    .set {L}POWERS, %rcx                // in the tail
.endm

// Stores vector `i` of a group or the tail. They go in order.
.macro kcrypt_store_vector i, vector
    .if {L}SEGMENTS
        kcrypt_give \vector
    .else
        kcrypt_move \vector, \i*{L}VL({L}DST)
    .endif
.endm

// ---- Groups ----

// sum ^= x*a + y*b on the chosen halves, or with `first`, sum = that.
.macro kcrypt_two_terms first, sum, x_halves, x, a, y_halves, y, b
    .if \first
        kcrypt_op_imm pclmulqdq, \x_halves, \x, \a, \sum
        kcrypt_term 0, \y_halves, \y, \b, \sum
    .else
        kcrypt_op_imm pclmulqdq, \x_halves, \x, \a, {L}T
        kcrypt_op_imm pclmulqdq, \y_halves, \y, \b, {L}U
        kcrypt_xor3 {L}T, {L}U, \sum
    .endif
.endm

// Makes HALVES the register in which AVX-512 holds the XORed halves of a pair of powers. Working
// them out for each call keeps four cache lines out of its key, the largest.
.macro kcrypt_name_halves pair
    .irp n, 28,29,30,31
        .if \n == 28 + \pair
            kcrypt_alias {L}HALVES, \n
        .endif
    .endr
.endm

.macro kcrypt_hold_halves
    .irp pair, 0,1,2,3
        kcrypt_name_halves \pair
        kcrypt_move {powers}+2*{L}VL*\pair({L}KEY), {L}A
        kcrypt_move {powers}+2*{L}VL*\pair+{L}VL({L}KEY), {L}B
        kcrypt_xor_halves {L}A, {L}B, {L}HALVES
    .endr
.endm

// One of the nine steps that continue HASH over a group. Vectors go in pairs, whose XORed halves
// fit one register, as do those of their powers.
.macro kcrypt_hash_step step
    .set {L}PAIR, \step / 2
    .set {L}AT, {L}BEHIND + 2*{L}VL*{L}PAIR
    .set {L}POWER, {powers} + 2*{L}VL*{L}PAIR
    .if \step == 8
        kcrypt_reduce
    .elseif \step % 2 == 0
        kcrypt_move {L}AT({L}CIPHERTEXT), {L}A
        kcrypt_move {L}AT+{L}VL({L}CIPHERTEXT), {L}B
        kcrypt_reverse {L}A, {L}A
        kcrypt_reverse {L}B, {L}B
        .if {L}PAIR == 0
            kcrypt_xor {L}HASH, {L}A, {L}A
        .endif
        kcrypt_two_terms ({L}PAIR==0), {L}LOW, 0x00, {L}POWER({L}KEY), {L}A, 0x00, {L}POWER+{L}VL({L}KEY), {L}B
    .else
        kcrypt_two_terms ({L}PAIR==0), {L}HIGH, 0x11, {L}POWER({L}KEY), {L}A, 0x11, {L}POWER+{L}VL({L}KEY), {L}B
        kcrypt_xor_halves {L}A, {L}B, {L}A
        .if {L}VL == 64
            kcrypt_name_halves {L}PAIR
            kcrypt_two_terms ({L}PAIR==0), {L}MIDDLE, 0x00, {L}HALVES, {L}A, 0x11, {L}HALVES, {L}A
        .else
            .set {L}POWER, {xored_halves} + {L}VL*{L}PAIR
            kcrypt_two_terms ({L}PAIR==0), {L}MIDDLE, 0x00, {L}POWER({L}KEY), {L}A, 0x11, {L}POWER({L}KEY), {L}A
        .endif
    .endif
.endm

// Encrypts or decrypts a group and moves past it. `between` is as for `kcrypt_rounds`.
.macro kcrypt_group between
    .if {L}SEGMENTS && !{L}ENCRYPT
        .irp i, 0,1,2,3,4,5,6,7
            kcrypt_take
            kcrypt_move {L}A, \i*{L}VL({L}CIPHERTEXT)
        .endr
    .endif
    kcrypt_counter_blocks 8, 0
    .if !{L}WHOLE && !{L}SEGMENTS       // a step is usually one of many
        kcrypt_prefetch {L}LOOK_AHEAD, {L}SRC, {L}GROUP/64
    .endif
    kcrypt_rounds 8, 0, \between
    // The last round ends by XORing its key, which can bring the text along.
    kcrypt_round_key 14
    .irp i, 0,1,2,3,4,5,6,7
        .if {L}SEGMENTS && {L}ENCRYPT
            kcrypt_take
            kcrypt_xor {L}A, {L}ROUND_KEY, {L}T
        .elseif {L}SEGMENTS
            kcrypt_xor \i*{L}VL({L}CIPHERTEXT), {L}ROUND_KEY, {L}T
        .elseif {L}VL == 16
            movdqu \i*{L}VL({L}SRC), {L}T
            pxor {L}ROUND_KEY, {L}T
        .else
            kcrypt_xor \i*{L}VL({L}SRC), {L}ROUND_KEY, {L}T
        .endif
        kcrypt_op aesenclast, {L}T, {L}V\i, {L}V\i
    .endr
    .irp i, 0,1,2,3,4,5,6,7
        .if {L}SEGMENTS && {L}ENCRYPT
            kcrypt_move {L}V\i, \i*{L}VL({L}CIPHERTEXT)
        .endif
        kcrypt_store_vector \i, {L}V\i
    .endr
    .if !{L}SEGMENTS
        add ${L}GROUP, {L}SRC
        add ${L}GROUP, {L}DST
    .endif
    sub ${L}GROUP, {L}LEN
.endm

// Does the groups of a text longer than one, and leaves 1 to GROUP bytes. When encrypting, the
// last group is still to be hashed.
.macro kcrypt_groups
    kcrypt_hold_keys
    .if {L}VL == 64
        kcrypt_hold_halves
    .endif
    .if {L}ENCRYPT
        kcrypt_group
    .endif
    .if {L}WHOLE
        // The AAD's last block is still to be multiplied.
        kcrypt_plain movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B_X
        kcrypt_product {L}B, {L}HASH, 1
        kcrypt_reduce_lanes
    .endif
    .if {L}ENCRYPT
        cmp ${L}GROUP, {L}LEN
        jbe {L}done\@
    .endif
    .p2align 4
{L}group\@:
    kcrypt_group kcrypt_hash_step
    cmp ${L}GROUP, {L}LEN
    ja {L}group\@
{L}done\@:
    kcrypt_drop_keys
.endm

// ---- The tail ----

// Points POWERS at the power for the tail's first block, and starts the sum with HASH and the
// lengths. With `owed`, HASH stands for the block before the tail, and so needs one more H.
.macro kcrypt_start_sum owed
    mov {L}LEN, {L}POWERS
    neg {L}POWERS
    and $-16, {L}POWERS
    lea {powers}+{L}GROUP-16*{L}WHOLE({L}KEY,{L}POWERS), {L}POWERS
    kcrypt_plain movdqa, -16*\owed({L}POWERS), {L}B_X
    .if {L}WHOLE
        kcrypt_plain movq, {L}TEXT_LEN, {L}A_X
        kcrypt_op_imm pinsrq, 1, {L}AAD_LEN, {L}A_X, {L}A_X
        kcrypt_op psllq, $3, {L}A_X, {L}A_X
    .endif
    .if {L}WHOLE && {L}VL > 16
        vinserti128 $1, {L}A_X, {L}HASH_Y, {L}HASH_Y
        vinserti128 $1, {powers}+{L}GROUP-16({L}KEY), {L}B_Y, {L}B_Y
    .endif
    kcrypt_product {L}B, {L}HASH, 1
    .if {L}WHOLE && {L}VL == 16
        movdqa {powers}+{L}GROUP-16({L}KEY), {L}B
        kcrypt_product {L}A, {L}B
    .endif
.endm

// Makes the key stream for a tail of `count` vectors, and a whole message's TAG_MASK.
.macro kcrypt_tail_stream count, between
    kcrypt_counter_blocks \count, {L}WHOLE
    kcrypt_rounds \count, {L}WHOLE, \between
    kcrypt_round aesenclast, 14, \count, {L}WHOLE
.endm

// Finds the tail's number of vectors, from `least` to `most`, makes its key stream, and jumps to
// its first vector, leaving in LEN the length of its last. Every tail ends in V7, and the pointers
// move back to suit. With `between`, the last group is hashed meanwhile and the sum started after.
.macro kcrypt_tail_of least, most, id, between
    .if \least == \most
        .ifb \between
            kcrypt_prefetch 48, {L}POWERS, (\most*{L}VL-1)/64
        .endif
        kcrypt_tail_stream \most, \between
        .ifnb \between
            kcrypt_start_sum 0
        .endif
        .if \most < 8 && !{L}SEGMENTS
            sub $(8-\most)*{L}VL, {L}SRC
            sub $(8-\most)*{L}VL, {L}DST
        .endif
        .if \most < 8
            sub $(8-\most)*{L}VL, {L}POWERS
        .endif
        .if \most > 1
            sub $(\most-1)*{L}VL, {L}LEN
        .endif
        .irp count, 1,2,3,4,5,6,7,8
            .if \count == \most
                jmp {L}left_\id\()_\count
            .endif
        .endr
    .else
        cmp $(\least+\most)/2*{L}VL, {L}LEN
        ja {L}longer\@
        kcrypt_tail_of \least, ((\least+\most)/2), \id, \between
{L}longer\@:
        kcrypt_tail_of ((\least+\most)/2+1), \most, \id, \between
    .endif
.endm

// Applies the key stream in `stream`, which is whole vector `i` of the tail, and hashes.
.macro kcrypt_tail_vector i, stream
    .if {L}SEGMENTS
        kcrypt_take
    .else
        kcrypt_move \i*{L}VL({L}SRC), {L}A
    .endif
    kcrypt_xor {L}A, \stream, \stream
    kcrypt_store_vector \i, \stream
    .if {L}ENCRYPT
        kcrypt_reverse \stream, {L}A
    .else
        kcrypt_reverse {L}A, {L}A
    .endif
    kcrypt_move \i*{L}VL({L}POWERS), {L}B
    kcrypt_product {L}A, {L}B
.endm

// XORs a flat text's last LEN bytes, 1 to VL - 1, with V7, and leaves their ciphertext in A.
// Clobbers POWERS.
.macro kcrypt_partial_vector
    add $(7*{L}VL), {L}SRC
    add $(7*{L}VL), {L}DST
    kcrypt_load_last {L}SRC, {L}LEN
    kcrypt_xor {L}A, {L}V7, {L}V7
    .if {L}VL == 64
        vmovdqu8 {L}V7, ({L}DST){{%k1}}
        .if {L}ENCRYPT
            vmovdqu8 {L}V7, {L}A{{%k1}}{{z}}
        .endif
    .else
        .if {L}ENCRYPT
            lea {gcm}+{ones_then_zeros}+32(%rip), %rax
            sub {L}LEN, %rax
            kcrypt_move (%rax), {L}A
            kcrypt_and {L}V7, {L}A, {L}A
        .endif
        mov {L}LEN, %rcx
        .if {L}VL == 32
            cmp $(16), %ecx
            jb {L}partial_block\@
            vmovdqu {L}V7_X, ({L}DST)
            and $(15), %ecx
            jz {L}stored\@
            vextracti128 $(1), {L}V7, {L}V7_X
            add $(16), {L}DST
        .endif
{L}partial_block\@:
        kcrypt_store_partial {L}V7_X, {L}DST
{L}stored\@:
    .endif
.endm

// Reduces the sum, writes the tag or the hash, and returns.
.macro kcrypt_finish
    kcrypt_reduce
    kcrypt_op pshufb, {field}+{reverse}(%rip), {L}HASH_X, {L}HASH_X
    .if {L}WHOLE
        kcrypt_xor {L}TAG_MASK, {L}HASH, {L}HASH
        kcrypt_plain movdqu, {L}HASH_X, ({L}TAG)
    .else
        kcrypt_plain movdqu, {L}HASH_X, {hash}({L}STATE)
    .endif
    xor %eax, %eax
    kcrypt_wipe_range 0, 15
    .if {L}VL == 64
        kcrypt_wipe 16, 28, 29, 30, 31
    .endif
    kcrypt_return
.endm

// Does the text at LEN, an `InOut` or `Buffers`, and returns. COUNTER and HASH are set.
// Only a whole message's text may be empty.
.macro kcrypt_text
    .if {L}SEGMENTS
        kcrypt_enter_segments {L}LEN
    .endif
    mov {src}({L}LEN), {L}SRC
    mov {dst}({L}LEN), {L}DST
    mov {len}({L}LEN), {L}LEN
    mov {L}LEN, {L}TEXT_LEN
    cmp ${L}GROUP, {L}LEN
    ja {L}groups\@
    kcrypt_start_sum {L}WHOLE
    .if {L}WHOLE
        test {L}LEN, {L}LEN
        jz {L}empty\@
    .endif
{L}tail\@:
    kcrypt_tail_of 1, 8, \@
{L}left_\@_8:
    kcrypt_tail_vector 0, {L}V0
{L}left_\@_7:
    kcrypt_tail_vector 1, {L}V1
{L}left_\@_6:
    kcrypt_tail_vector 2, {L}V2
{L}left_\@_5:
    kcrypt_tail_vector 3, {L}V3
{L}left_\@_4:
    kcrypt_tail_vector 4, {L}V4
{L}left_\@_3:
    kcrypt_tail_vector 5, {L}V5
{L}left_\@_2:
    kcrypt_tail_vector 6, {L}V6
{L}left_\@_1:
    cmp ${L}VL, {L}LEN
    jne {L}partial\@
    kcrypt_tail_vector 7, {L}V7
{L}finish\@:
    kcrypt_finish
{L}partial\@:
    kcrypt_move 7*{L}VL({L}POWERS), {L}B
    .if {L}SEGMENTS
        kcrypt_last_in_segments
    .else
        kcrypt_partial_vector
    .endif
    kcrypt_reverse {L}A, {L}A
    kcrypt_product {L}A, {L}B
    kcrypt_finish
{L}groups\@:
    kcrypt_groups
    .if {L}ENCRYPT && {L}WHOLE
        kcrypt_tail_of 1, 8, \@, kcrypt_hash_step
    .else
        // A step is mostly groups, so it does without eight more tails.
        .if {L}ENCRYPT
            .irp step, 0,1,2,3,4,5,6,7,8
                kcrypt_hash_step \step
            .endr
        .endif
        kcrypt_start_sum 0
        jmp {L}tail\@
    .endif
    .if {L}WHOLE
{L}empty\@:
        kcrypt_tail_stream 0
        jmp {L}finish\@
    .endif
    .if {L}SEGMENTS
        kcrypt_piece_subroutines
    .endif
.endm

// ---- Entry points ----

// void message(const Key *key, const u8 nonce[12], const u8 *aad, usize aad_len,
//              const InOut *text, Block *tag)
//
// Encrypts or decrypts a whole message, and writes its tag. With `segments`, `text` is a `Buffers`.
.macro kcrypt_message length, encrypt, segments=0
    kcrypt_gcm_roles \length, \encrypt, 1, \segments
    .set {L}AAD, %rdx
    // These come first, since vector instructions may have to wait for the previous message's.
    cmpq ${L}GROUP, {len}({L}LEN)
    jbe {L}short\@
    // With many keys in use the powers are far away, and their loads would start too late.
    kcrypt_prefetch 0, {L}KEY, {aes}/64
{L}short\@:
    kcrypt_prefetch {aes}, {L}KEY, 4
    kcrypt_counter_from_nonce %rsi

    // HASH becomes the hash of the AAD, short of its last multiplication.
    mov %rcx, {L}AAD_LEN
    kcrypt_wipe 10
    cmp $16, %rcx
    ja {L}long_aad\@
    test %ecx, %ecx
    jz {L}text\@
{L}last_aad_block\@:
    .if {L}VL == 64
        kcrypt_byte_mask %rcx, %k1, %rax
        vmovdqu8 ({L}AAD), {L}A_X{{%k1}}{{z}}
    .else
        cmp $16, %ecx
        je {L}whole_aad_block\@
        kcrypt_load_partial {L}AAD, {L}A_X
    .endif
{L}aad_loaded\@:
    kcrypt_op pshufb, {field}+{reverse}(%rip), {L}A_X, {L}A_X
    kcrypt_op pxor, {L}A_X, {L}HASH_X, {L}HASH_X
{L}text\@:
    kcrypt_text

    .if {L}VL < 64
{L}whole_aad_block\@:
        kcrypt_load_halves {L}AAD, {L}A_X
        jmp {L}aad_loaded\@
    .endif
{L}long_aad\@:
    lea -1({L}AAD_LEN), %r10
    and $-16, %r10
    kcrypt_hash_bytes {L}AAD, %r10, %r11
    add %r10, {L}AAD                    // it stopped at its last vector
    lea -1({L}AAD_LEN), %ecx
    and $15, %ecx
    inc %ecx
    jmp {L}last_aad_block\@
.endm

// void step(const Key *key, GcmState *state, const InOut *text)
//
// Encrypts or decrypts some text, and updates the counter and the hash.
.macro kcrypt_step length, encrypt
    kcrypt_gcm_roles \length, \encrypt, 0
    mov {len}(%rdx), %rax
    test %rax, %rax
    jz {L}empty\@
    mov %rsi, {L}STATE
    mov %rdx, {L}LEN
    add $15, %rax
    shr $4, %rax
    kcrypt_counter_from_block {L}STATE
    add ${hash}, %rsi
    kcrypt_load_halves %rsi, {L}HASH_X
    kcrypt_reverse {L}HASH, {L}HASH
    kcrypt_text
{L}empty\@:
    ret
.endm

// void finish(const Key *key, const Block *hash, const Block *first_counter,
//             u64 aad_len, u64 text_len, Block *tag)
//
// Hashes the lengths, and masks the hash to give the tag. One block needs only the first lane.
.macro kcrypt_tag length
    kcrypt_gcm_roles \length
    kcrypt_load_halves %rdx, {L}V7_X
    kcrypt_op pxor, {aes}({L}KEY), {L}V7_X, {L}V7_X
    kcrypt_rounds 1, 0
    kcrypt_round aesenclast, 14, 1, 0
    kcrypt_load_halves %rsi, {L}HASH_X
    kcrypt_reverse {L}HASH, {L}HASH
    kcrypt_plain movq, %r8, {L}A_X
    kcrypt_op_imm pinsrq, 1, %rcx, {L}A_X, {L}A_X
    kcrypt_op psllq, $3, {L}A_X, {L}A_X
    kcrypt_xor {L}HASH, {L}A, {L}A
    kcrypt_plain movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B_X
    kcrypt_product {L}A, {L}B, 1
    kcrypt_reduce_lanes
    kcrypt_reverse {L}HASH, {L}HASH
    kcrypt_xor {L}V7, {L}HASH, {L}HASH
    kcrypt_plain movdqu, {L}HASH_X, ({L}TAG)
    kcrypt_wipe_range 7, 14
    kcrypt_return
.endm

// void init(Key *key)
//
// Derives the hash's tables from the round keys, which are set.
.macro kcrypt_gcm_init length
    kcrypt_gcm_roles \length
    kcrypt_broadcast {aes}({L}KEY), {L}V7
    kcrypt_rounds 1, 0
    kcrypt_round aesenclast, 14, 1, 0
    // H is that block reversed, times x: shifted up a bit, plus the modulus if a bit fell out.
    kcrypt_reverse {L}V7, {L}V7
    kcrypt_plain pshufd, $0xd3, {L}V7, {L}T  // the top word of each half, where its carry lands
    kcrypt_op psrad, $31, {L}T, {L}T
    kcrypt_op paddq, {L}V7, {L}V7, {L}V7
    kcrypt_and {gcm}+{carries}(%rip), {L}T, {L}T
    kcrypt_xor {L}T, {L}V7, {L}V7
    kcrypt_write_powers

    // A tail of eight vectors has the AAD before it and the lengths after: two powers more.
    kcrypt_multiply {L}V3, {L}B, {L}A
    kcrypt_move {L}A, {powers}-{L}VL({L}KEY)
    .if {L}VL == 16
        kcrypt_multiply {L}V2, {L}B, {L}A
        kcrypt_move {L}A, {powers}-2*{L}VL({L}KEY)
    .endif
    .if {L}VL < 64
        kcrypt_xor_halves {L}V0, {L}V1, {L}V0
        kcrypt_xor_halves {L}V2, {L}V3, {L}V2
        kcrypt_xor_halves {L}V4, {L}V5, {L}V4
        kcrypt_xor_halves {L}V6, {L}V7, {L}V6
        .irp i, 0,2,4,6
            kcrypt_move {L}V\i, {xored_halves}+\i/2*{L}VL({L}KEY)
        .endr
    .endif
    kcrypt_wipe_range 0, 14
    kcrypt_return
.endm

.macro kcrypt_forget_gcm
    .irp name, gcm_roles, store_vector, two_terms, name_halves, hold_halves, hash_step, group
        .purgem kcrypt_\name
    .endr
    .irp name, groups, start_sum, tail_stream, tail_of, tail_vector, partial_vector, finish, text
        .purgem kcrypt_\name
    .endr
    .irp name, message, step, tag, gcm_init
        .purgem kcrypt_\name
    .endr
.endm
