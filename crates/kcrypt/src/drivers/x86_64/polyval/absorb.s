// Hashing any number of bytes. It builds on field.s, pairs.s and partial.s.
//
// Whole groups are unrolled. What is left takes a compact loop, which GCM uses for its AAD too.

{M}name_field_registers
{M}secret {L}CARRIED, 0                 // the hash so far, until it joins a group's first vector

// Loads the last vector of some data.
//   Takes:    `len` bytes at `base`, 1 to VL of them
//   Gives:    A, padded with zeros; with HAS_MASKS, the bytes' mask in %k1
//   Clobbers: %rax, T, U; %k3 with masks, and else %rcx
.macro {M}load_last base, len
    .if {L}HAS_MASKS
        {M}byte_mask \len, %k1, %rax
        {M}load_masked \base, \len, {L}A, {L}T, {L}U
    .else
        mov \len, %rcx
        and $15, %ecx
        jnz {L}partial\@
        .if {L}VL == 32
            vmovdqu (\base), {L}A_X
            cmp $16, \len
            je {L}loaded\@
        .endif
        {M}move (\base), {L}A
        jmp {L}loaded\@
{L}partial\@:
        .if {L}VL == 32
            cmp $16, \len
            jb {L}one_block\@
            add $16, \base
            {M}load_partial \base, {L}T_X
            sub $16, \base
            vmovdqu (\base), {L}A_X
            vinserti128 $1, {L}T_X, {L}A, {L}A
            jmp {L}loaded\@
{L}one_block\@:
        .endif
        {M}load_partial \base, {L}A_X
{L}loaded\@:
    .endif
.endm

// Continues HASH, in the compact form.
//   Takes:    `len` bytes at `data`, at least one, which are padded with zeros
//   Gives:    HASH; `data` and `len` at their last vector
//   Clobbers: `offset`, %rax, %rcx, %k1, %k3, CARRIED, the sum, A, B, T, U
.macro {M}hash_bytes data, len, offset
{L}group\@:
    // `offset` counts up to the end of the table.
    mov ${L}GROUP, \offset
    cmp \offset, \len
    cmovb \len, \offset
    neg \offset
    and $-16, \offset
    {M}move {L}HASH, {L}CARRIED
    {M}zero {L}LOW, {L}MIDDLE, {L}HIGH
{L}vector\@:
    {M}move {powers}+{L}GROUP({L}KEY,\offset), {L}B
    cmp ${L}VL, \len
    jbe {L}last\@
    {M}move (\data), {L}A
    {M}orient {L}A, {L}A
    {M}xor {L}CARRIED, {L}A, {L}A
    {M}zero {L}CARRIED
    {M}product {L}A, {L}B
    add ${L}VL, \data
    sub ${L}VL, \len
    add ${L}VL, \offset
    jnz {L}vector\@
    {M}reduce
    jmp {L}group\@
{L}last\@:
    {M}load_last \data, \len
    {M}orient {L}A, {L}A
    {M}xor {L}CARRIED, {L}A, {L}A
    {M}product {L}A, {L}B
    {M}reduce
.endm

// void absorb(const Key *key, Block *hash, const u8 *data, usize len)
// Continues the hash over any number of bytes, padded with zeros.
.macro {M}absorb reversed, vectors=8
    .set {L}REVERSED, \reversed
    .set {L}GROUP, \vectors * {L}VL
    .set {L}STATE, %rsi
    .set {L}DATA, %rdx
    .set {L}LEN, %r8
    {M}name_halves 1, 2, 3, 4
    mov %rcx, {L}LEN
    test {L}LEN, {L}LEN
    jz {L}return\@
    {M}load_halves {L}STATE, {L}HASH_X
    {M}orient {L}HASH, {L}HASH
    .if {L}HAS_MASKS
        cmp $16, {L}LEN
        je {L}one_block\@
    .endif
    cmp ${L}GROUP, {L}LEN
    jb {L}rest\@
    {M}hold_halves
{L}group\@:
    // The first pair goes last, so that the others need not wait for the previous reduction.
    {M}move {L}HASH, {L}CARRIED
    .irpc pair, 3210
        .if 2*\pair < \vectors
            {M}pair_low \pair, {L}DATA, (2*\pair+2==\vectors), {L}CARRIED
            {M}pair_high \pair, (2*\pair+2==\vectors)
            {M}pair_middle \pair, (2*\pair+2==\vectors)
        .endif
    .endr
    {M}reduce
    add ${L}GROUP, {L}DATA
    sub ${L}GROUP, {L}LEN
    cmp ${L}GROUP, {L}LEN
    jae {L}group\@
    {M}wipe {L}HELD_KEYS
    test {L}LEN, {L}LEN
    jz {L}hashed\@
{L}rest\@:
    {M}hash_bytes {L}DATA, {L}LEN, %r9
{L}hashed\@:
    {M}orient {L}HASH, {L}HASH
    {M}insn movdqu, {L}HASH_X, ({L}STATE)
    xor %eax, %eax
    {M}wipe {L}SECRETS
{L}return\@:
    {M}return

    // A lone block, such as the lengths, has often just been written. A masked load of it would be
    // a store-forwarding stall, and there are no lanes to sum.
    .if {L}HAS_MASKS
{L}one_block\@:
        {M}load_halves {L}DATA, {L}A_X
        vmovdqa {powers}+{L}GROUP-16({L}KEY), {L}B_X
        {M}orient {L}A, {L}A
        {M}xor {L}HASH, {L}A, {L}A
        {M}product {L}A, {L}B, 1
        {M}reduce_lanes
        jmp {L}hashed\@
    .endif
.endm
