// XTS on a run of sectors of whole passes, as one unbroken stream. It builds on masks.s.
//
// A sector's last pass prepares the first masks of the next. Tweaks are encrypted a vector at a
// time, and at least a sector before that.

.set {L}PLAN, %r11                      // the `Sectors`
.set {L}QUEUE_AT, %r9                   // the offset of the queue's head
.set {L}NUMBER, %r10                    // of the next sector to join the queue

// Vectors in the frame, from %rsp.
.set {L}QUEUE, {L}OWN_SLOTS             // T[0] of LANES sectors
.set {L}UPCOMING, {L}OWN_SLOTS + {L}VL  // the next sector's T[0], in every lane
.set {L}SWAPPED, {L}OWN_SLOTS + 2*{L}VL // that with its halves exchanged
.set {L}SAVED_LAST_KEY, {L}OWN_SLOTS + 3*{L}VL
.set {L}SLOTS, 4

{M}require ({pass}=={L}PASS), "sectors are measured for another width"

// Puts NUMBER in `xmm`, as a tweak, and steps it on.
.macro {M}next_number xmm
    {M}insn movq, {L}NUMBER, \xmm
    add {stride}({L}PLAN), {L}NUMBER
.endm

// Fills QUEUE for the next LANES sectors.
//   Clobbers: V0 to V2, TEMP
.macro {M}fill_queue
    {M}next_number {L}V0_X
    .if {L}LANES > 1
        {M}next_number {L}V1_X
        vinserti128 $(1), {L}V1_X, {L}V0_Y, {L}V0_Y
    .endif
    .if {L}LANES > 2
        {M}next_number {L}V1_X
        {M}next_number {L}V2_X
        vinserti128 $(1), {L}V2_X, {L}V1_Y, {L}V1_Y
        vinserti64x4 $(1), {L}V1_Y, {L}V0, {L}V0
    .endif
    {M}encrypt_tweaks
    {M}move {L}V0, {L}QUEUE(%rsp)
.endm

// Removes the queue's head, and refills the queue if that empties it.
//   Gives:    UPCOMING, SWAPPED
//   Clobbers: V0 to V2, TEMP
.macro {M}dequeue
    {M}broadcast {L}QUEUE(%rsp,{L}QUEUE_AT), {L}V0
    {M}insn pshufd, $(0x4e), {L}V0, {L}V1
    {M}move {L}V0, {L}UPCOMING(%rsp)
    {M}move {L}V1, {L}SWAPPED(%rsp)
    add $(16), {L}QUEUE_AT
    and ${L}VL-1, {L}QUEUE_AT
    jnz {L}queued\@
    {M}fill_queue
{L}queued\@:
.endm

// `start_mask` for the upcoming sector.
.macro {M}restart_mask i, masks
    {M}start_mask \i, \masks, {L}UPCOMING(%rsp), {L}SWAPPED(%rsp), {L}SAVED_LAST_KEY(%rsp)
.endm

// Prefetches a later pass's text, unless that may lie past the last sector.
.macro {M}prefetch_sectors
    add $({L}LOOK_AHEAD), {L}SRC        // no register is free
    cmp {last_start}({L}PLAN), {L}SRC
    lea -{L}LOOK_AHEAD({L}SRC), {L}SRC
    ja {L}near_the_end\@
    {M}prefetch {L}LOOK_AHEAD, {L}SRC, {L}PASS/64
{L}near_the_end\@:
.endm

// void sectors(const RoundKeys *keys, const u8 *src, u8 *dst, const Sectors *plan)
.macro {M}xts_sectors
    mov %rcx, {L}PLAN
    mov {first}({L}PLAN), {L}NUMBER
    xor {L}QUEUE_AT, {L}QUEUE_AT
    {M}open_frame {L}SLOTS
    {M}move {L}LAST_KEY, {L}SAVED_LAST_KEY(%rsp)
    {M}fill_queue
    {M}dequeue
    .irp i, 0,1,2,3,4,5,6,7
        {M}restart_mask \i, {L}MASKS
    .endr
    {M}before_full_passes
    {M}hold_keys
    .p2align 4
{L}sector\@:
    {M}dequeue
    mov {sector_len}({L}PLAN), {L}LEN
    sub ${L}PASS, {L}LEN
    jz {L}last_pass\@
{L}pass\@:
    {M}prefetch_sectors
    {M}full_pass
    sub ${L}PASS, {L}LEN
    jnz {L}pass\@
{L}last_pass\@:
    .set {L}RESTART, 1
    {M}prefetch_sectors
    {M}full_pass
    cmp {last_start}({L}PLAN), {L}SRC
    jbe {L}sector\@
    {M}release_keys
    {M}after_full_passes
    {M}wipe_stack {L}OWN_SLOTS, %rsp, {L}SLOTS
    {M}close_frame
.endm
