// AES-GCM (SP 800-38D) in a single pass. It builds on absorb.s, counter.s, groups.s and tail.s.
//
// A text is some groups of eight vectors and then a tail of one to eight, the last of which may be
// partial. A group's hash is spread between AES rounds, since the two use different execution
// units: its own rounds when decrypting, and the next group's when encrypting. The tail shares one
// reduction with the hash so far and, in a whole message, with the lengths; the AAD's last block
// joins them if there is no group.
//
// One function serves both directions, for whole messages and for steps, so that a kernel has
// little of it to fetch. A text of 64 bytes runs straight through it, and the rest lies beyond.
//
// Vector registers: 0 to 7 are here, 8 to 14 in field.s, 15 in counter.s, 16 in segments.s,
// 17 to 27 in rounds.s, and 28 to 31 in groups.s.

{M}name_states 01234567

.set {L}SRC, %r10
.set {L}DST, %r11
.set {L}TEXT, %r8                       // the `InOut` or `Buffers`, until LEN takes over
.set {L}LEN, %r8
.set {L}OUT, %r9                        // where the tag goes, or a step's hash
.set {L}AAD, %rdx                       // until HASHED takes over
.set {L}HASHED, %rdx                    // the next group to hash; KEY if none is left
.set {L}AAD_ONLY, -16                   // HASHED in a message without: its hash takes one more H
.set {L}POWERS, %rcx                    // in the tail

// FORM's halves are the text's and the AAD's lengths in bits. Its lowest three bits are the flags
// `decrypt`, `step` and `any_count`.
.set {L}FORM, %rsi
.set {L}FLAGS, %sil
.set {L}AAD_LEN_SHIFT, 32 + 3

// Jumps if a flag is set.
.macro {M}if_flag flag, label
    test $\flag, {L}FLAGS
    jnz \label
.endm

// Jumps if it is clear.
.macro {M}unless_flag flag, label
    test $\flag, {L}FLAGS
    jz \label
.endm

// Loads the text's addresses and length.
//   Gives:    SRC, DST, LEN
.macro {M}load_text
    mov {src}({L}TEXT), {L}SRC
    mov {dst}({L}TEXT), {L}DST
    mov {len}({L}TEXT), {L}LEN
.endm

// Starts a whole message.
//   Takes:    the arguments; `id`: the suffix of the labels that it shares with `rare_aad`
//   Gives:    COUNTER and FORM; HASH: that of the AAD, short of its last multiplication
//   Clobbers: SRC, DST, AAD, %rax, %rcx, %k1, %k3, V0, the sum, A, B, T, U
.macro {M}start_message id
    {M}counter_from_nonce %rsi
    mov %rcx, {L}FORM
    {M}zero {L}HASH
    shr ${L}AAD_LEN_SHIFT, %rcx
    jz {L}started\id
    cmp $(16), %ecx
    ja {L}long_aad\id
{L}last_aad_block\id:
    .if {L}HAS_MASKS
        {M}test_page_end {L}AAD
        jz {L}unmasked_aad_block\id
        {M}byte_mask %rcx, %k1, %rax
        vmovdqu8 ({L}AAD), {L}A_X{{%k1}}{{z}}
    .else
        {M}load_aad_block \id
    .endif
{L}aad_loaded\id:
    {M}op pshufb, {field}+{reverse}(%rip), {L}A_X, {L}A_X
    {M}op pxor, {L}A_X, {L}HASH_X, {L}HASH_X
{L}started\id:
.endm

// Loads the last %rcx bytes of the AAD, 1 to 16, into A. A whole block leaves for `rare_aad`.
//   Clobbers: %rax, %rcx
.macro {M}load_aad_block id
    cmp $(16), %ecx
    je {L}whole_aad_block\id
    {M}load_partial {L}AAD, {L}A_X
.endm

// The parts of `start_message` that most messages do without.
.macro {M}rare_aad id
    .if {L}HAS_MASKS
{L}unmasked_aad_block\id:
        {M}load_aad_block \id
        jmp {L}aad_loaded\id
    .endif
{L}whole_aad_block\id:
    {M}load_halves {L}AAD, {L}A_X
    jmp {L}aad_loaded\id
{L}long_aad\id:
    lea -1(%rcx), %r10
    and $-16, %r10
    {M}hash_bytes {L}AAD, %r10, %r11
    add %r10, {L}AAD                    // it stopped at its last vector
    mov {L}FORM, %rcx
    shr ${L}AAD_LEN_SHIFT, %rcx
    dec %ecx
    and $(15), %ecx
    inc %ecx
    jmp {L}last_aad_block\id
.endm

// Starts a step, and moves its state's counter past it. An empty one returns.
//   Takes:    the arguments
//   Gives:    SRC, DST, LEN, OUT, the counter, HASH, FORM
//   Clobbers: A, B, %rax
.macro {M}start_step
    mov %rcx, {L}FORM
    {M}load_text
    lea 15({L}LEN), %rax
    shr $(4), %rax
    jnz {L}not_empty\@
    {M}ret
{L}not_empty\@:
    {M}counter_from_block {L}OUT
    add $({hash}), {L}OUT
    {M}load_halves {L}OUT, {L}HASH_X
    {M}reverse {L}HASH, {L}HASH
.endm

// Hashes the group that encryption has left, if it has.
//   Clobbers: as `hash_group`
.macro {M}hash_last_group
    {M}if_flag {decrypt}, {L}hashed\@
    cmp {L}KEY, {L}HASHED
    je {L}hashed\@
    {M}hash_group
{L}hashed\@:
.endm

// That overlaps the tail's rounds best if the slower of the two is issued first.
.set {L}HASHES_LATE, {L}VL == 64

// Readies `start_sum` in a step, or after groups.
//   Gives:    HASH, HASHED and POWERS; in a step, zero in TAG_MASK
//   Clobbers: as `hash_group`, and the held keys
.macro {M}catch_up
    .if {L}HASHES_LATE
        {M}hash_last_group
    .endif
    {M}wipe {L}HELD_KEYS
    xor {L}HASHED, {L}HASHED
    {M}unless_flag {step}, {L}whole\@
    mov {L}KEY, {L}POWERS
    {M}zero {L}TAG_MASK
{L}whole\@:
.endm

// The counter blocks of a step with `any_count`: always eight vectors, whatever is left.
//   Takes:    `id`: the suffix of `crypt`'s labels
.macro {M}any_blocks id
    {M}any_group_blocks
    .irpc i, 0123456
        {M}if_final \i, {L}ends_\id\()_
    .endr
    cmp ${L}GROUP, {L}LEN
    jbe {L}ends_\id\()_7
    cmp {L}KEY, {L}HASHED
    je {L}first_group\id
    jmp {L}rounds\id
.endm

// void crypt(const Key *key, const u8 nonce[12], const u8 *aad, Form form, const InOut *text,
//            void *out)
// Encrypts or decrypts a whole message, and writes its tag to `out`. In a step, `out` is instead
// a `GcmState` to continue, and there is no nonce or AAD. `form` is FORM without the text's length.
// With `segments`, `text` is a `Buffers`, and there are no steps.
.macro {M}crypt segments=0
    .set {L}SEGMENTS, \segments
    .set {L}LONG_TAILS, {L}REGISTERS == 32 && !\segments // see `groups`
    {M}prefetch {aes}+64, {L}KEY, 3
    .if {L}SEGMENTS
        {M}enter_segments {L}TEXT
    .else
        test ${step}, %cl
        jnz {L}step\@
    .endif
    {M}start_message \@
    {M}load_text
    lea ({L}FORM,{L}LEN,8), {L}FORM
    mov $1, {L}COUNT
    cmp ${L}GROUP, {L}LEN
    ja {L}groups\@
    mov ${L}AAD_ONLY, {L}HASHED
    {M}move {L}COUNTER, {L}B
{L}tail\@:
    {M}straight_stream {L}ends_\@_, {L}longer_stream\@
{L}stream_made\@:
    lea -16({L}KEY), {L}POWERS
    cmp ${L}AAD_ONLY, {L}HASHED
    jne {L}catch_up\@
{L}caught_up\@:
    {M}start_sum
    cmp ${L}VL, {L}LEN
    .if {L}STRAIGHT == 1
        ja {L}whole_vectors\@
    .else
        jbe {L}final_vector\@
        {M}whole_vectors
    .endif
{L}final_vector\@:
    .if {L}SEGMENTS
        test {L}LEN, {L}LEN
        jz {L}summed\@
        {M}final_in_segments
        {M}move ({L}POWERS), {L}B
    .else
        {M}move ({L}POWERS), {L}B
        cmp ${L}VL, {L}LEN
        jne {L}partial\@
        {M}whole_final
    .endif
{L}final_done\@:
    {M}reverse {L}A, {L}A
    {M}product {L}A, {L}B
{L}summed\@:
    {M}reduce
    {M}op pshufb, {field}+{reverse}(%rip), {L}HASH_X, {L}HASH_X
    {M}xor {L}TAG_MASK, {L}HASH, {L}HASH
    {M}insn movdqu, {L}HASH_X, ({L}OUT)
    xor %eax, %eax
    {M}wipe {L}SECRETS
    {M}return

    .if !{L}SEGMENTS
{L}partial\@:
        test {L}LEN, {L}LEN
        jz {L}summed\@
        {M}load_last {L}SRC, {L}LEN
{L}partial_loaded\@:
        {M}partial_final
        jmp {L}final_done\@
    .endif
    .if {L}STRAIGHT == 1
{L}whole_vectors\@:
        .if {L}SEGMENTS
            {M}whole_vectors
            jmp {L}final_vector\@
        .else
            {M}whole_vectors_of_flat {L}final_vector\@, {L}partial_loaded\@
        .endif
    .endif
{L}longer_stream\@:
    {M}other_streams {L}ends_\@_, {L}stream_made\@
{L}catch_up\@:
    {M}catch_up
    jmp {L}caught_up\@

{L}groups\@:
    // With many keys in use the powers are out of the cache, and their loads would start too late.
    {M}prefetch 0, {L}KEY, {aes}/64
    {M}group_blocks
{L}first_group\@:
    {M}groups \@
    .if !{L}HASHES_LATE
        {M}hash_last_group
    .endif
    .if !{L}SEGMENTS
{L}last_blocks\@:
        {M}if_flag {any_count}, {L}any_blocks\@
    .endif
    {M}split_counter
    jmp {L}tail\@
    .if {L}LONG_TAILS
{L}long_tail\@:
        {M}long_stream {L}stream_made\@
    .endif

    .if !{L}SEGMENTS
{L}step\@:
        {M}start_step
        mov {L}KEY, {L}HASHED
        cmp ${L}GROUP, {L}LEN
        jbe {L}last_blocks\@
        {M}unless_flag {any_count}, {L}groups\@
{L}any_blocks\@:
        {M}any_blocks \@
    .endif
    {M}rare_aad \@
.endm
