//! The hashes.

use kcrypt::algorithms::PolyvalHash;
use kcrypt_tests::inputs::{self, Fenced, Rng, bytes};
use kcrypt_tests::on_every_driver;
use kcrypt_tests::reference::polyval;

#[test]
fn polyval_at_every_length_and_continued() {
    let rng = &mut Rng::with_seed(61);
    for len in inputs::every_length() {
        let (key, data) = (rng.u128(..).to_le_bytes(), bytes(rng, len));
        let (once, twice) = (
            polyval(&key, &[&data]),
            polyval(&key, &[&data, &data[..len / 3]]),
        );
        for driver in on_every_driver::<PolyvalHash>(&key) {
            let mut hash = driver.hash(&Fenced::new(rng, &data)).unwrap();
            assert_eq!(hash, once, "{driver:?}, {len} bytes");
            driver.update_padded(&mut hash, &data[..len / 3]).unwrap();
            assert_eq!(hash, twice, "{driver:?}, {len} bytes, continued");
        }
    }
}
