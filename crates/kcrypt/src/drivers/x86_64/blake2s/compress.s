// The compression function of BLAKE2s (RFC 7693, 3.2), with a row of the matrix in each register.
//
// A block is one chain of dependent instructions, so only their latency counts. Gathering the
// message's words by a table is not in the chain, so the rounds lose nothing by being a loop.
//
// B's rotation is two shifts. They go into A one by one, rather than joined, which takes no longer
// and lets one of them wait a cycle for its unit.

{M}require {L}SSE, "it is written in the SSE encoding"

.set {L}DATA,       %rsi
.set {L}END,        %rdx
.set {L}COUNT,      %rcx                // the message's bytes, to the end of the block in hand
.set {L}ORDER,      %r10                // the round's entry of `orders`
.set {L}ORDERS_END, %r9

{M}secret {L}A, 0
{M}secret {L}B, 1                       // between halves of G, without the bits in B_LOW
{M}secret {L}B_LOW, 2
{M}secret {L}C, 3
{M}secret {L}D, 4
{M}secret {L}OLD_A, 5                   // the state before the block
{M}secret {L}OLD_B, 6
.irpc n, 0123
    {M}secret {L}WORD\n, 1\n
.endr
{M}public {L}FLAGS, 7
{M}public {L}ROTATE_16, 8
{M}public {L}ROTATE_8, 9

// Adds to A the words that four places in the round's order name.
//   Clobbers: WORD0 to WORD3, %rax
.macro {M}blake2s_add_words first, second, third, fourth
    {M}blake2s_load_word \first, {L}WORD0
    {M}blake2s_load_word \second, {L}WORD1
    {M}blake2s_load_word \third, {L}WORD2
    {M}blake2s_load_word \fourth, {L}WORD3
    punpckldq {L}WORD1, {L}WORD0
    punpckldq {L}WORD3, {L}WORD2
    punpcklqdq {L}WORD2, {L}WORD0
    paddd   {L}WORD0, {L}A
.endm

.macro {M}blake2s_load_word place, word
    movzbl  \place({L}ORDER), %eax
    movd    ({L}DATA,%rax,4), \word
.endm

// The rest of a half of G, on all four columns.
//   Takes:    `a_order` and `c_order`, if any: shuffles that turn the rows, so that diagonals become
//             columns or the reverse. B is ready last and needed first, so it stays put
.macro {M}blake2s_half rotate_d, b_bits, a_order, c_order
    paddd   {L}B_LOW, {L}A
    paddd   {L}B, {L}A
    pxor    {L}A, {L}D
    pshufb  \rotate_d, {L}D
    .ifnb \a_order
        pshufd  $\a_order, {L}A, {L}A
    .endif
    por     {L}B_LOW, {L}B
    paddd   {L}D, {L}C
    pxor    {L}C, {L}B
    movdqa  {L}B, {L}B_LOW
    psrld   $\b_bits, {L}B_LOW
    pslld   $32-\b_bits, {L}B
    .ifnb \c_order
        pshufd  $0x4e, {L}D, {L}D
        pshufd  $\c_order, {L}C, {L}C
    .endif
.endm

// void compress(State *to, const u8 *blocks, usize len, u64 count, u32 flag, const State *from)
// `len` is a whole number of blocks, and not zero. `count` is the first block's, and `flag` is all
// ones for a message's last.
.macro {M}blake2s_compress
    add     {L}DATA, {L}END
    movdqu  (%r9), {L}OLD_A
    movdqu  16(%r9), {L}OLD_B
    movd    %r8d, {L}FLAGS
    movdqa  {constants}+{rotate_16}(%rip), {L}ROTATE_16
    movdqa  {constants}+{rotate_8}(%rip), {L}ROTATE_8
    lea     {constants}+{orders}+160(%rip), {L}ORDERS_END

{L}block\@:
    movdqa  {L}OLD_A, {L}A
    movdqa  {L}OLD_B, {L}B
    {M}zero {L}B_LOW
    movdqa  {constants}+{start}(%rip), {L}C
    movq    {L}COUNT, {L}D
    punpcklqdq {L}FLAGS, {L}D
    pxor    {constants}+{start}+16(%rip), {L}D
    lea     -160({L}ORDERS_END), {L}ORDER
    .p2align 4
{L}round\@:
    {M}blake2s_add_words 0, 2, 4, 6
    {M}blake2s_half {L}ROTATE_16, 12
    {M}blake2s_add_words 1, 3, 5, 7
    {M}blake2s_half {L}ROTATE_8, 7, 0x93, 0x39
    // A diagonal is in the column of its word of B.
    {M}blake2s_add_words 14, 8, 10, 12
    {M}blake2s_half {L}ROTATE_16, 12
    {M}blake2s_add_words 15, 9, 11, 13
    {M}blake2s_half {L}ROTATE_8, 7, 0x39, 0x93
    add     $(16), {L}ORDER
    cmp     {L}ORDERS_END, {L}ORDER
    jne     {L}round\@

    pxor    {L}A, {L}OLD_A
    pxor    {L}C, {L}OLD_A
    pxor    {L}D, {L}OLD_B
    pxor    {L}B_LOW, {L}OLD_B
    pxor    {L}B, {L}OLD_B
    add     $(64), {L}COUNT
    add     $(64), {L}DATA
    cmp     {L}END, {L}DATA
    jne     {L}block\@

    movdqu  {L}OLD_A, (%rdi)
    movdqu  {L}OLD_B, 16(%rdi)
    {M}wipe {L}SECRETS
    {M}return
.endm
