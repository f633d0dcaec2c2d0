//! Small files in each format. The values are the standards' worked examples.

/// Cases 2 and 1 of the GCM specification; the second has a changed tag.
pub const GCM: &str = "\
# CAVS 14.0
# GCM Decrypt with keysize 128 test information

[Keylen = 128]
[IVlen = 96]
[PTlen = 128]
[AADlen = 0]
[Taglen = 128]

Count = 0
Key = 00000000000000000000000000000000
IV = 000000000000000000000000
CT = 0388dace60b6a392f328c2b971b2fe78
AAD =
Tag = ab6e47d42cec13bdf53a67b21257bddf
PT = 00000000000000000000000000000000

[PTlen = 0]

Count = 0
Key = 00000000000000000000000000000000
IV = 000000000000000000000000
CT =
AAD =
Tag = 58e2fccefa7e3061367f1d57a4e7455b
FAIL
";

/// Case 1 of the GCM specification, in the project's own format.
pub const OWN: &str = "\
# kcrypt vectors: aead gcm(aes)

Count = 0
Key = 00000000000000000000000000000000
IV = 000000000000000000000000
AAD =
PT =
CT =
Tag = 58e2fccefa7e3061367f1d57a4e7455a
";

/// Example 1 of SP 800-38C.
pub const CCM: &str = "\
#  CAVS 11.0
#  \"CCM-DVPT\" information

Tlen = 4
[Alen = 8, Plen = 4, Nlen = 7]
Key = 404142434445464748494a4b4c4d4e4f

Count = 0
Nonce = 10111213141516
Adata = 0001020304050607
CT = 7162015b4dac255d
Result = Pass
Payload = 20212223
";

/// Vector 15 of IEEE 1619, and the same bytes declared as a ragged number of bits.
pub const XTS: &str = "\
#  CAVS 11.0
#  XTSGen information

[ENCRYPT]

COUNT = 1
DataUnitLen = 136
Key = fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0bfbebdbcbbbab9b8b7b6b5b4b3b2b1b0
DataUnitSeqNumber = 78187493530
PT = 000102030405060708090a0b0c0d0e0f10
CT = 6c1625db4671522d3d7599601de7ca09ed

COUNT = 2
DataUnitLen = 130
Key = fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0bfbebdbcbbbab9b8b7b6b5b4b3b2b1b0
i = 9a785634120000000000000000000000
PT = 000102030405060708090a0b0c0d0e0f10
CT = 6c1625db4671522d3d7599601de7ca09ed
";

/// One row, computed with OpenSSL.
pub const MONTE_CARLO: &str = "\
# CAVS 11.1
# AESVS MCT test data for CBC

[DECRYPT]

COUNT = 0
KEY = 000102030405060708090a0b0c0d0e0f
IV = 101112131415161718191a1b1c1d1e1f
CIPHERTEXT = 202122232425262728292a2b2c2d2e2f
PLAINTEXT = 200785222b14c6be0e551ec5cb02eb8f
";

/// Appendix C.1 of FIPS 197.
pub const ACVP_PROMPT: &str = r#"{
  "vsId": 7, "algorithm": "ACVP-AES-ECB", "revision": "1.0",
  "testGroups": [{
    "tgId": 1, "testType": "AFT", "direction": "encrypt", "keyLen": 128,
    "tests": [
      {"tcId": 1, "key": "000102030405060708090A0B0C0D0E0F", "pt": "00112233445566778899AABBCCDDEEFF"}
    ]
  }]
}
"#;

pub const ACVP_RESULTS: &str = r#"{
  "vsId": 7, "algorithm": "ACVP-AES-ECB", "revision": "1.0",
  "testGroups": [{"tgId": 1, "tests": [{"tcId": 1, "ct": "69C4E0D86A7B0430D8CDB78070B4C55A"}]}]
}
"#;

/// Appendix A of RFC 8452.
pub const POLYVAL: &str = r#"[
  {
    "cipher": {"cipher": "Polyval", "lengths": {"key": 16}},
    "input": {
      "key_hex": "25629347589242761d31f826ba4b757b",
      "message_hex": "4f4f95668c83dfb6401762bb2d01a262d1a24ddd2721d006bbe45f20d3c9f362"
    },
    "hash_hex": "f7a3b47b846119fae5b7866cf5e5b77e"
  }
]
"#;

/// Each file that stands alone, its last line, and the end of an answer in it.
pub const ALL: [(&str, &str, &str); 6] = [
    (OWN, "1 passed, 0 failed, 0 skipped", "e7455a"),
    (GCM, "2 passed, 0 failed, 0 skipped", "57bddf"),
    (CCM, "1 passed, 0 failed, 0 skipped", "ac255d"),
    (XTS, "1 passed, 0 failed, 1 skipped", "ca09ed"),
    (MONTE_CARLO, "1 passed, 0 failed, 0 skipped", "02eb8f"),
    (POLYVAL, "1 passed, 0 failed, 0 skipped", "e5b77e"),
];
