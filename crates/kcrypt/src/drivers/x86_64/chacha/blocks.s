// Blocks of keystream for different messages, each with its own key and IV, in one pass of four
// sets. It builds on rounds.s, and frame.s has the register map.
//
// The blocks wait on the stack, by rows: first rows B to D of their input, and then their keystream.
// Row r of block i is at STAGE + 16 i + r ROW, so that a vector of it is one set's.

.set {L}FUSED, 0                        // nothing is hashed between these rounds

.set {L}JOBS, %r8
.set {L}END, %r9                        // of the jobs
.set {L}JOB, %r10
.set {L}AT, %r11                        // its block's first row
.set {L}FROM, %rsi
.set {L}TO, %rdi
.set {L}LEFT, %r8                       // of its text, once JOBS is done with

.set {L}ROW, 4*{L}VL
// The slots of frame.s lie below it, and rounds.s expects a return address below those.
.if {L}SPILLS
    .set {L}SLOTS, 2
.else
    .set {L}SLOTS, 0
.endif
.set {L}STAGE, 8 + {L}SLOTS*{L}VL

// Stages each job's input. Idle lanes get what the stack held.
//   Clobbers: JOB, AT, %rax, ROW_A0
.macro {M}blocks_stage
    mov     {L}JOBS, {L}JOB
    lea     {L}STAGE(%rsp), {L}AT
{L}next\@:
    mov     {job_key}({L}JOB), %rax
    .irp row, 1, 2
        {M}insn movdqa, 16*(\row-1)(%rax), {L}ROW_A0_X
        {M}insn movdqa, {L}ROW_A0_X, \row*{L}ROW({L}AT)
    .endr
    lea     {job_iv}({L}JOB), %rax
    {M}load_halves %rax, {L}ROW_A0_X
    {M}insn movdqa, {L}ROW_A0_X, 3*{L}ROW({L}AT)
    add     $(16), {L}AT
    add     $({job}), {L}JOB
    cmp     {L}END, {L}JOB
    jne     {L}next\@
.endm

// Loads a staged row, whose number is `r`, and transposes it.
//   Clobbers: `spare`
.macro {M}blocks_load r, row, spare
    .irpc set, 0123
        {M}move {L}STAGE+\r*{L}ROW+\set*{L}VL(%rsp), \row\set
    .endr
    {M}rounds_transpose_words \row, \spare
.endm

// Adds its input to a row, and stages the result.
//   Takes:    `input`, unless that is staged
.macro {M}blocks_finish r, row, input
    .irpc set, 0123
        .set {L}PLACE, {L}STAGE+\r*{L}ROW+\set*{L}VL
        .ifb \input
            {M}op paddd, {L}PLACE(%rsp), \row\set, \row\set
        .else
            {M}op paddd, \input, \row\set, \row\set
        .endif
        {M}move \row\set, {L}PLACE(%rsp)
    .endr
.endm

// XORs the block at AT into LEFT bytes, 1 to 64.
//   Clobbers: LEFT, %rax, %rcx, %rdx, %k1, %k3, the first set
.macro {M}blocks_apply
    .if {L}HAS_MASKS
        vmovdqa ({L}AT), {L}ROW_A0_X
        .irpc r, 123
            vinserti32x4 $(\r), \r*{L}ROW({L}AT), {L}ROW_A0, {L}ROW_A0
        .endr
        {M}byte_mask {L}LEFT, %k1, %rax
        {M}load_masked {L}FROM, {L}LEFT, {L}ROW_B0, {L}ROW_C0, {L}ROW_D0
        vpxord  {L}ROW_B0, {L}ROW_A0, {L}ROW_A0
        {M}store_masked {L}ROW_A0, {L}TO, {L}LEFT, {L}ROW_C0, {L}ROW_D0
    .else
        .irpc r, 0123
            cmp     $(16*\r+16), {L}LEFT
            jb      {L}partial\@
            {M}insn movdqu, 16*\r({L}FROM), {L}ROW_A0_X
            {M}op pxor, \r*{L}ROW({L}AT), {L}ROW_A0_X, {L}ROW_A0_X
            {M}insn movdqu, {L}ROW_A0_X, 16*\r({L}TO)
        .endr
{L}partial\@:
        test    $(15), {L}LEFT
        jz      {L}applied\@
        mov     {L}LEFT, %rdx
        and     $-16, %rdx
        imul    $({L}ROW/16), %rdx, %rax
        {M}insn movdqa, ({L}AT,%rax), {L}ROW_A0_X
        {M}chacha_apply_bytes {L}ROW_A0_X, {L}LEFT, {L}FROM, {L}TO
{L}applied\@:
    .endif
.endm

// void blocks(const KeystreamBlock *jobs, const KeystreamBlock *end)
// There is at least one job, and at most one for each lane of four sets.
.macro {M}blocks
    {M}push_frame saves_all=0
    sub     $({L}STAGE-8+4*{L}ROW), %rsp
    and     $-{L}VL, %rsp
    sub     $(8), %rsp
    mov     %rdi, {L}JOBS
    mov     %rsi, {L}END
    {M}blocks_stage
    {M}blocks_load 2, {L}ROW_C, {L}ROW_A0
    {M}rounds_spill_c 3
    {M}blocks_load 1, {L}ROW_B, {L}ROW_A0
    {M}blocks_load 3, {L}ROW_D, {L}ROW_A0
    {M}broadcast {constants}+{sigma}(%rip), {L}SPARE0
    {M}rounds_each 4, {M}rounds_start, {L}ROW_A
    {M}rounds_twenty 4
    {M}rounds_to_rows
    {M}blocks_finish 2, {L}ROW_C
    {M}blocks_finish 1, {L}ROW_B
    {M}blocks_finish 3, {L}ROW_D
    {M}broadcast {constants}+{sigma}(%rip), {L}SPARE0
    {M}blocks_finish 0, {L}ROW_A, {L}SPARE0

    mov     {L}JOBS, {L}JOB
    lea     {L}STAGE(%rsp), {L}AT
{L}next\@:
    mov     {job_src}({L}JOB), {L}FROM
    mov     {job_dst}({L}JOB), {L}TO
    mov     {job_len}({L}JOB), {L}LEFT
    {M}blocks_apply
    add     $(16), {L}AT
    add     $({job}), {L}JOB
    cmp     {L}END, {L}JOB
    jne     {L}next\@

    {M}wipe {L}SECRETS
    xor     %eax, %eax
    xor     %ecx, %ecx
    .set {L}PLACE, 8
    .rept {L}SLOTS + 16
        {M}move {L}ROW_A0, {L}PLACE(%rsp)
        .set {L}PLACE, {L}PLACE + {L}VL
    .endr
    {M}return
.endm
