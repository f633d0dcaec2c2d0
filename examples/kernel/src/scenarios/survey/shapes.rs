//! The texts and AAD that each call's stack is measured with.

use kcrypt::{Buffers, Driver};

use super::cases;
use super::meter::Meter;

/// Short and long, with and without a partial block, and long enough to yield.
const LENGTHS: [usize; 5] = [17, 64, 1499, 1504, LONGEST];
const SLICE: usize = 16 * 1024;
pub const LONGEST: usize = SLICE + 512;
pub const AAD: &[u8] = &[7; 20];
pub const SPLIT_AAD: &[&[u8]] = &[&[7; 3], &[7; 17]];
/// Opening is measured with a bad tag, which adds the undoing to the usual work.
pub const BAD_TAG: &[u8; 16] = &[0; 16];

type WithAadAndText<'a> = &'a dyn Fn(&Meter, &[&[u8]], Buffers);
pub type WithTwoBuffers<'a> = &'a dyn Fn(&Meter, &mut [u8], &mut [u8]);

pub fn each_length(driver: &Driver, name: &'static str, calls: WithTwoBuffers) {
    static BUFFERS: spin::Mutex<[[u8; LONGEST]; 2]> = spin::Mutex::new([[0; _]; _]);
    let [first, second] = &mut *BUFFERS.lock();
    let meter = Meter::new(driver.name(), name);
    for len in LENGTHS
        .into_iter()
        .filter(|&len| cases::is_valid(driver.algorithm(), len))
    {
        calls(&meter, &mut first[..len], &mut second[..len]);
    }
}

pub fn each_shape(driver: &Driver, name: &'static str, calls: WithAadAndText) {
    each_length(driver, name, &|meter, first, second| {
        calls(meter, &[AAD], Buffers::in_place(first));
        calls(meter, SPLIT_AAD, Buffers::scattered(&mut split(first, 7)));
        if first.len() < LONGEST {
            calls(
                meter,
                &[AAD],
                Buffers::separate(first, second).expect("equal lengths"),
            );
            let (src, dst) = (&[&first[..3], &first[3..]], &mut split(second, 9));
            calls(
                meter,
                SPLIT_AAD,
                Buffers::gathered(src, dst).expect("equal lengths"),
            );
        } else {
            // The step to the second segment then yields, from deeper than a driver call does.
            calls(meter, &[AAD], Buffers::scattered(&mut split(first, SLICE)));
        }
    });
}

pub fn split(buffer: &mut [u8], at: usize) -> [&mut [u8]; 2] {
    buffer.split_at_mut(at).into()
}
