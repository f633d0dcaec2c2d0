/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Put before glue.c, this takes the FPU guard out, to show that the canaries can
 * be lost. It spares other processes, since the check needs the guest's shell.
 */
#include <linux/sched.h>
#include <asm/fpu/api.h>

#define in_canary() (!strcmp(current->comm, "canary"))
#define kernel_fpu_begin() do { if (in_canary()) preempt_disable(); else kernel_fpu_begin(); } while (0)
#define kernel_fpu_end() do { if (in_canary()) preempt_enable(); else kernel_fpu_end(); } while (0)

#undef pr_fmt /* glue.c has its own */
