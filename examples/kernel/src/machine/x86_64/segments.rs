//! Segments for ring 0 and ring 3, and the stacks that traps switch to.

use spin::Once;
use x86_64::instructions::tables::load_tss;
use x86_64::registers::segmentation::{CS, SS, Segment, SegmentSelector};
use x86_64::structures::gdt::{Descriptor, GlobalDescriptorTable};
use x86_64::structures::tss::TaskStateSegment;
use x86_64::{PrivilegeLevel::Ring0, PrivilegeLevel::Ring3, VirtAddr};

use super::cpu;
use crate::machine::CPUS;

const KERNEL_CODE: SegmentSelector = SegmentSelector::new(1, Ring0);
const KERNEL_DATA: SegmentSelector = SegmentSelector::new(2, Ring0);
pub const USER_CODE: SegmentSelector = SegmentSelector::new(3, Ring3);
pub const USER_DATA: SegmentSelector = SegmentSelector::new(4, Ring3);
/// From this entry on, each CPU has two for its task-state segment.
const TASK_STATES: usize = 5;

/// The index of the NMI's own stack in the interrupt stack table.
pub const NMI_STACK_INDEX: u16 = 0;

static GDT: Once<GlobalDescriptorTable<{ TASK_STATES + 2 * CPUS }>> = Once::new();
// These two are mutable statics because it is the CPUs that use them.
static mut TSS: [TaskStateSegment; CPUS] = [TaskStateSegment::new(); _];
static mut NMI_STACKS: [[u128; 8192]; CPUS] = [[0; _]; _];

pub fn init(cpu: usize) {
    let gdt = GDT.call_once(|| {
        let mut gdt = GlobalDescriptorTable::empty();
        gdt.append(Descriptor::kernel_code_segment());
        gdt.append(Descriptor::kernel_data_segment());
        gdt.append(Descriptor::user_code_segment());
        gdt.append(Descriptor::user_data_segment());
        for cpu in 0..CPUS {
            let segment = (&raw const TSS).cast::<TaskStateSegment>().wrapping_add(cpu);
            // SAFETY: the segment is in a static.
            gdt.append(unsafe { Descriptor::tss_segment_unchecked(segment) });
        }
        gdt
    });
    gdt.load();
    // SAFETY: the selectors follow the order above, and nothing else runs on this CPU yet.
    unsafe {
        let nmi_stack_top = VirtAddr::from_ptr((&raw mut NMI_STACKS[cpu]).add(1));
        TSS[cpu].interrupt_stack_table[NMI_STACK_INDEX as usize] = nmi_stack_top;
        CS::set_reg(KERNEL_CODE);
        SS::set_reg(KERNEL_DATA);
        load_tss(SegmentSelector::new((TASK_STATES + 2 * cpu) as u16, Ring0));
    }
}

/// The CPU whose task-state segment has this selector.
pub fn owner_of_task_state(selector: usize) -> usize {
    (selector / 8 - TASK_STATES) / 2
}

/// Sets the stack on which this CPU's traps from user mode arrive.
///
/// # Safety
/// Interrupts are off, and the stack below `top` is free whenever the current task is in user mode.
pub unsafe fn set_kernel_stack(top: usize) {
    // SAFETY: the segment is this CPU's, which cannot be interrupted by another writer.
    unsafe { TSS[cpu::number()].privilege_stack_table[0] = VirtAddr::new(top as u64) };
}
