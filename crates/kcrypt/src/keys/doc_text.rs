//! The text that each algorithm's page opens with. A page can add rows to the table of calls.

macro_rules! calls {
    () => {
        "
# Calls
Only these apply to this key. Below them rustdoc lists every method of [`Key`], of all kinds.

| To | Call |
|---|---|
| set a key up | [`new`](Key::new), [`with_driver`](Key::with_driver), [`rekey`](Key::rekey) |
| see the drivers | [`driver`](Key::driver), [`drivers`](Key::drivers) |
| run in a section that you hold | [`within`](Key::within) |"
    };
}

macro_rules! aead_calls {
    () => {
        concat!(
            calls!(),
            "
| work in place | [`seal`](Key::seal), [`open`](Key::open), [`open_or_wipe`](Key::open_or_wipe) |
| write to another buffer | [`seal_to`](Key::seal_to), [`open_to`](Key::open_to) |
| use a key's bytes for one message | [`seal_once`](Key::seal_once), [`open_once`](Key::open_once), [`seal_once_with_driver`](Key::seal_once_with_driver), [`open_once_with_driver`](Key::open_once_with_driver) |
| keep the tag at the end | [`seal_appended`](Key::seal_appended), [`open_appended`](Key::open_appended) |
| open over a header | [`open_shifted`](Key::open_shifted) |
| pass segments | [`seal_buffers`](Key::seal_buffers), [`open_buffers`](Key::open_buffers) |
| pass many packets | [`seal_batch`](Key::seal_batch), [`open_batch`](Key::open_batch), [`open_batch_or_wipe`](Key::open_batch_or_wipe), or with a key for each [`KeyedBatch`](crate::KeyedBatch) |
| use another nonce or tag length | [`seal_hazardous_lengths`](Key::seal_hazardous_lengths), [`open_hazardous_lengths`](Key::open_hazardous_lengths) |"
        )
    };
}

macro_rules! cipher_calls {
    () => {
        concat!(
            calls!(),
            "
| work in place | [`encrypt`](Key::encrypt), [`decrypt`](Key::decrypt) |
| write to another buffer | [`encrypt_to`](Key::encrypt_to), [`decrypt_to`](Key::decrypt_to) |
| use a key's bytes for one message | [`encrypt_once`](Key::encrypt_once), [`decrypt_once`](Key::decrypt_once), [`encrypt_once_with_driver`](Key::encrypt_once_with_driver), [`decrypt_once_with_driver`](Key::decrypt_once_with_driver) |
| pass segments | [`encrypt_buffers`](Key::encrypt_buffers), [`decrypt_buffers`](Key::decrypt_buffers) |
| pass many messages | [`encrypt_batch`](Key::encrypt_batch), [`decrypt_batch`](Key::decrypt_batch), or with a key for each [`KeyedBatch`](crate::KeyedBatch) |"
        )
    };
}

#[rustfmt::skip]
macro_rules! aead_example {
    ($name:ident, key: $key:literal, nonce: $nonce:literal) => { concat!("
```
let key = kcrypt::", stringify!($name), "::new(&[7; ", $key, "])?;
let nonce = [0; ", $nonce, r#"]; // never twice under one key
let mut packet = *b"attack at dawn";
let tag = key.seal(&nonce, b"header", &mut packet)?;

key.open(&nonce, b"header", &mut packet, &tag)?;
assert_eq!(&packet, b"attack at dawn");
# Ok::<(), kcrypt::Error>(())
```"#) };
}

#[rustfmt::skip]
macro_rules! cipher_example {
    ($name:ident, key: $key:literal, iv: $iv:literal, text: $text:literal) => { concat!("
```
let key = kcrypt::", stringify!($name), "::new(&[7; ", $key, "])?;
let iv = ", $iv, r#";
let mut text = *b""#, $text, r#"";
key.encrypt(iv, &mut text)?;

key.decrypt(iv, &mut text)?;
assert_eq!(&text, b""#, $text, r#"");
# Ok::<(), kcrypt::Error>(())
```"#) };
}

pub(super) use aead_calls;
pub(super) use aead_example;
pub(super) use calls;
pub(super) use cipher_calls;
pub(super) use cipher_example;
