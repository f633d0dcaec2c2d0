#!/usr/bin/env python3
"""Writes the .blb files that RustCrypto's test macros read, with OpenSSL's results.

Needs the `cryptography` package. The inputs are seeded, so a rerun changes nothing.
"""

import hashlib
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes


def varint(value):
    """Git's variable-length integer, which the format uses."""
    encoded = [value & 0x7F]
    while value := value >> 7:
        value -= 1
        encoded.insert(0, 0x80 | value & 0x7F)
    return bytes(encoded)


def write(name, rows):
    blobs = [blob for row in rows for blob in row]
    body = b"".join(varint(len(blob) << 1) + blob for blob in blobs)
    (Path(__file__).parent / f"{name}.blb").write_bytes(varint(len(blobs)) + varint(0) + body)


def seeded(*lengths):
    return [hashlib.shake_128(f"{index} {length}".encode()).digest(length) for index, length in enumerate(lengths)]


def encrypt(algorithm, mode, text):
    return Cipher(algorithm, mode).encryptor().update(text)


def write_aead(name, implementation, key_len):
    rows = [seeded(key_len, 12, length % 23, length) for length in (1, 33, 300)]
    rows = [[key, nonce, aad, text, implementation(key).encrypt(nonce, text, aad)] for key, nonce, aad, text in rows]
    write(name, rows)
    return rows


for bits in (128, 192, 256):
    key, iv, block, text = seeded(bits // 8, 16, 16, 560)
    aes = algorithms.AES(key)
    write(f"aes{bits}", [[key, block, encrypt(aes, modes.ECB(), block)]])
    write(f"aes{bits}-cbc", [[key, iv, text, encrypt(aes, modes.CBC(iv), text)]])
    write(f"aes{bits}-ctr", [[key, iv, text, encrypt(aes, modes.CTR(iv), text)]])
    gcm_rows = write_aead(f"aes{bits}-gcm", aead.AESGCM, bits // 8)
    if bits != 192:
        write_aead(f"aes{bits}-gcm-siv", aead.AESGCMSIV, bits // 8)
        write_aead(f"aes{bits}-ccm", aead.AESCCM, bits // 8)

write("aes256-gcm-forged", [row[:4] + [row[4][:-1] + bytes([row[4][-1] ^ 1])] for row in gcm_rows])
write_aead("chacha20-poly1305", aead.ChaCha20Poly1305, 32)
key, nonce, text = seeded(32, 12, 560)
write("chacha20", [[key, nonce, text, encrypt(algorithms.ChaCha20(key, bytes(4) + nonce), None, text)]])
