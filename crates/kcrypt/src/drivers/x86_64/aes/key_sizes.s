// Which rounds each size of key has. Shorter keys skip rounds at the start.

// Invokes `step slot, arguments` for each round but the last. Slots 5 to 13 serve every key size.
//   Takes:    the schedule at KEYS + `at`
.macro {M}each_round at, step, arguments:vararg
    cmpl $12, \at+{rounds}({L}KEYS)
    jb {L}aes128\@
    je {L}aes192\@
    \step 1, \arguments
    \step 2, \arguments
{L}aes192\@:
    \step 3, \arguments
    \step 4, \arguments
{L}aes128\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        \step \slot, \arguments
    .endr
.endm
