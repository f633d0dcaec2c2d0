// Four blocks of keystream for different messages, each with its own key and IV. It builds on
// chacha.s, which has the register map.

{M}name job, x4                             // `iv`, `poly` and `unhashed` have no use here
{M}name end, x5                             // of the jobs
{M}name last, x6                            // job

// Loads the input of the block of the job at `scratch`, a row to each vector.
//   Gives:    scratch at the next job, unless that was the last
//   Clobbers: key
.macro {M}load_block a, b, c, d
    ldr     key, [scratch, #{job_key}]
    ldp     q_\a, q_\b, [key]
    ldr     q_\c, [key, #32]
    ldr     d_\d, [scratch, #{job_iv}]      // in halves, against a store-forwarding stall
    add     key, scratch, #{job_iv} + 8
    ld1     {{\d\().d}}[1], [key]
    add     scratch, scratch, #{job}
    cmp     scratch, last
    csel    scratch, scratch, last, ls
.endm

// `transpose`, as an operation of `each_row`.
.macro {M}transpose_row row, a, b, c, d
    {M}transpose \a, \b, \c, \d
.endm

// Moves the next block's row into the first one's place, likewise.
.macro {M}shift_row row, a, b, c, d
    {M}copy \a, \b
    {M}copy \b, \c
    {M}copy \c, \d
.endm

// blocks(jobs: x0, end: x1)
// There are one to four jobs. Idle lanes repeat the last, and are not used.
.macro {M}blocks
    mov     job, x0
    mov     end, x1
    sub     last, end, #{job}
    ldr     key, [job, #{job_key}]
    ldr     q_rotate8, [key, #{rotate8}]
    mov     scratch, job
    {M}load_block word0, word4, word8, word12
    {M}load_block word1, word5, word9, word13
    {M}load_block word2, word6, word10, word14
    {M}load_block word3, word7, word11, word15
    {M}each_row {M}transpose_row
    {M}twenty_rounds hashes=0
    {M}each_row {M}transpose_row

1:  mov     scratch, job
    {M}load_block tmp0, tmp1, tmp2, tmp3
    add     word0.4s, word0.4s, tmp0.4s
    add     word4.4s, word4.4s, tmp1.4s
    add     word8.4s, word8.4s, tmp2.4s
    add     word12.4s, word12.4s, tmp3.4s
    ldr     src, [job, #{job_src}]
    ldr     dst, [job, #{job_dst}]
    ldr     len, [job, #{job_len}]
    .irp n, 0, 4, 8, 12
        {M}copy tmp0, word\n
        {M}xor_vector 3f
    .endr
3:  {M}xor_partial tmp0, tmp1
    {M}each_row {M}shift_row
    add     job, job, #{job}
    cmp     job, end
    b.ne    1b
    {M}wipe_secrets
    ret
.endm
