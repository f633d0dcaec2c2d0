// AES-GCM (SP 800-38D) in a single pass. It builds on absorb.s, counter.s, groups.s and tail.s.
//
// A text is some groups of eight vectors and then a tail of one to eight, the last of which may be
// partial. A group's hash is spread between AES rounds, since the two use different execution
// units: its own rounds when decrypting, and the next group's when encrypting. The tail shares one
// reduction with the hash so far and, in a whole message, with the lengths; the AAD's last block
// joins them if there is no group.
//
// Vector registers: 0 to 7 are here, 8 to 14 in field.s, 15 and 16 in counter.s, 17 to 27 in
// rounds.s, and 28 to 31 in groups.s.

{M}name_states 01234567

.set {L}SRC, %r10
.set {L}DST, %r11
.set {L}TEXT, %r8                       // the `InOut` or `Buffers`, until LEN takes over
.set {L}LEN, %r8
.set {L}TAG, %r9                        // of a whole message
.set {L}STATE, %r9                      // of a step
.set {L}AAD_LEN, %rsi
.set {L}AAD, %rdx                       // until TEXT_LEN takes over
.set {L}TEXT_LEN, %rdx
.set {L}POWERS, %rcx                    // in the tail

// Chooses the form of the function.
//   Takes:    `whole`: a message rather than a step; `segments`: a text in segments, see segments.s
//   Gives:    the group to hash is at BEHIND(CIPHERTEXT)
.macro {M}gcm_form encrypt, whole, segments=0
    .set {L}ENCRYPT, \encrypt
    .set {L}WHOLE, \whole
    .set {L}SEGMENTS, \segments
    .if {L}SEGMENTS
        .set {L}CIPHERTEXT, %rsp
        .set {L}BEHIND, 0
    .elseif {L}ENCRYPT
        .set {L}CIPHERTEXT, %r11        // DST
        .set {L}BEHIND, -{L}GROUP
    .else
        .set {L}CIPHERTEXT, %r10        // SRC
        .set {L}BEHIND, 0
    .endif
.endm

// Reduces the sum, writes the tag or the hash, wipes and returns.
.macro {M}finish
    {M}reduce
    {M}op pshufb, {field}+{reverse}(%rip), {L}HASH_X, {L}HASH_X
    .if {L}WHOLE
        {M}xor {L}TAG_MASK, {L}HASH, {L}HASH
        {M}insn movdqu, {L}HASH_X, ({L}TAG)
    .else
        {M}insn movdqu, {L}HASH_X, {hash}({L}STATE)
    .endif
    xor %eax, %eax
    {M}wipe {L}SECRETS
    {M}return
.endm

// Runs the text, and returns.
//   Takes:    TEXT, which only a whole message may have empty; COUNTER and HASH
.macro {M}text
    .if {L}SEGMENTS
        {M}enter_segments {L}TEXT
    .endif
    mov {src}({L}TEXT), {L}SRC
    mov {dst}({L}TEXT), {L}DST
    mov {len}({L}TEXT), {L}LEN
    mov {L}LEN, {L}TEXT_LEN
    cmp ${L}GROUP, {L}LEN
    ja {L}groups\@
    {M}start_sum {L}WHOLE
    .if {L}WHOLE
        test {L}LEN, {L}LEN
        jz {L}empty\@
    .endif
{L}tail\@:
    {M}choose_tail {L}left_\@_
{L}left_\@_8:
    {M}tail_vector 0, {L}V0
{L}left_\@_7:
    {M}tail_vector 1, {L}V1
{L}left_\@_6:
    {M}tail_vector 2, {L}V2
{L}left_\@_5:
    {M}tail_vector 3, {L}V3
{L}left_\@_4:
    {M}tail_vector 4, {L}V4
{L}left_\@_3:
    {M}tail_vector 5, {L}V5
{L}left_\@_2:
    {M}tail_vector 6, {L}V6
{L}left_\@_1:
    cmp ${L}VL, {L}LEN
    jne {L}partial\@
    {M}tail_vector 7, {L}V7
{L}finish\@:
    {M}finish
{L}partial\@:
    {M}move 7*{L}VL({L}POWERS), {L}B
    .if {L}SEGMENTS
        {M}last_in_segments
    .else
        {M}partial_vector
    .endif
    {M}reverse {L}A, {L}A
    {M}product {L}A, {L}B
    {M}finish
{L}groups\@:
    {M}groups
    .if {L}ENCRYPT && {L}WHOLE
        {M}choose_tail {L}left_\@_, {M}hash_step
    .else
        // A step is mostly groups, so it does without eight more tails.
        .if {L}ENCRYPT
            {M}hash_group
        .endif
        {M}start_sum 0
        jmp {L}tail\@
    .endif
    .if {L}WHOLE
{L}empty\@:
        {M}tail_stream
        jmp {L}finish\@
    .endif
    .if {L}SEGMENTS
        {M}piece_subroutines
    .endif
.endm

// void message(const Key *key, const u8 nonce[12], const u8 *aad, usize aad_len,
//              const InOut *text, Block *tag)
// Encrypts or decrypts a whole message, and writes its tag. With `segments`, `text` is a `Buffers`.
.macro {M}message encrypt, segments=0
    {M}gcm_form \encrypt, 1, \segments
    // These come first, since vector instructions may be queued behind the previous message's.
    cmpq ${L}GROUP, {len}({L}TEXT)
    jbe {L}short\@
    // With many keys in use the powers are out of the cache, and their loads would start too late.
    {M}prefetch 0, {L}KEY, {aes}/64
{L}short\@:
    {M}prefetch {aes}, {L}KEY, 4
    {M}counter_from_nonce %rsi

    // HASH becomes the hash of the AAD, short of its last multiplication.
    mov %rcx, {L}AAD_LEN
    {M}zero {L}HASH
    cmp $16, %rcx
    ja {L}long_aad\@
    test %ecx, %ecx
    jz {L}text\@
{L}last_aad_block\@:
    .if {L}HAS_MASKS
        {M}byte_mask %rcx, %k1, %rax
        vmovdqu8 ({L}AAD), {L}A_X{{%k1}}{{z}}
    .else
        cmp $16, %ecx
        je {L}whole_aad_block\@
        {M}load_partial {L}AAD, {L}A_X
    .endif
{L}aad_loaded\@:
    {M}op pshufb, {field}+{reverse}(%rip), {L}A_X, {L}A_X
    {M}op pxor, {L}A_X, {L}HASH_X, {L}HASH_X
{L}text\@:
    {M}text

    .if !{L}HAS_MASKS
{L}whole_aad_block\@:
        {M}load_halves {L}AAD, {L}A_X
        jmp {L}aad_loaded\@
    .endif
{L}long_aad\@:
    lea -1({L}AAD_LEN), %r10
    and $-16, %r10
    {M}hash_bytes {L}AAD, %r10, %r11
    add %r10, {L}AAD                    // it stopped at its last vector
    lea -1({L}AAD_LEN), %ecx
    and $15, %ecx
    inc %ecx
    jmp {L}last_aad_block\@
.endm

// void step(const Key *key, GcmState *state, const InOut *text)
// Encrypts or decrypts some text, and updates the counter and the hash.
.macro {M}step encrypt
    {M}gcm_form \encrypt, 0
    mov {len}(%rdx), %rax
    test %rax, %rax
    jz {L}empty\@
    mov %rsi, {L}STATE
    mov %rdx, {L}TEXT
    add $15, %rax
    shr $4, %rax
    {M}counter_from_block {L}STATE
    add ${hash}, %rsi
    {M}load_halves %rsi, {L}HASH_X
    {M}reverse {L}HASH, {L}HASH
    {M}text
{L}empty\@:
    ret
.endm
