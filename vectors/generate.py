#!/usr/bin/env python3
"""Writes openssl/*.rsp: cases long enough for the wide loops, which NIST's files never reach,
and a few for each hash.

Needs the `cryptography` package, which calls OpenSSL. The inputs are seeded, so a rerun changes
nothing.
"""

import hashlib
import hmac
from functools import partial
from pathlib import Path

from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

LENGTHS = [127, 256, 257, 511, 640, 1023, 1420, 2049]
# Past 16 KiB a request is sliced.
WITH_SLICING = LENGTHS + [4096, 16411]
HASHED = [0, 120, 1023]
WHOLE_BLOCKS = [length - length % 16 for length in LENGTHS]


def encrypt(algorithm, mode, text):
    encryptor = Cipher(algorithm, mode).encryptor()
    return encryptor.update(text) + encryptor.finalize()


def aes(mode):
    return lambda key, iv, text: encrypt(algorithms.AES(key), mode(iv) if iv else mode(), text)


def chacha20(key, iv, text):
    return encrypt(algorithms.ChaCha20(key, iv), None, text)


def rfc3686(key, iv, text):
    return aes(modes.CTR)(key[:-4], key[-4:] + iv + (1).to_bytes(4, "big"), text)


def essiv(key, sector, text):
    return aes(modes.CBC)(key, aes(modes.ECB)(hashlib.sha256(key).digest(), b"", sector), text)


class Rfc4309:
    def __init__(self, key):
        self.ccm, self.salt = aead.AESCCM(key[:-3]), key[-3:]

    def encrypt(self, iv, text, aad):
        return self.ccm.encrypt(self.salt + iv, text, aad[:-8])


def aes_cmac(key, text):
    mac = cmac.CMAC(algorithms.AES(key))
    mac.update(text)
    return mac.finalize()


def sha(name):
    return lambda key, text: hashlib.new(name, text).digest()


def hmac_sha(name):
    return lambda key, text: hmac.digest(key, text, name)


def blake2s(key, text):
    return hashlib.blake2s(text, key=key).digest()


class Authenc:
    """CBC and then HMAC, with Linux's conventions and a tag of 16 bytes."""

    def __init__(self, name, has_esn, key):
        self.name, self.has_esn = name, has_esn
        aes_len = int.from_bytes(key[4:8], "big")
        self.mac_key, self.aes_key = key[8:-aes_len], key[-aes_len:]

    def encrypt(self, iv, text, aad):
        sealed = aes(modes.CBC)(self.aes_key, iv, text)
        covered = aad[:4] + aad[8:] + sealed + aad[4:8] if self.has_esn else aad + sealed
        return sealed + hmac.digest(self.mac_key, covered, self.name)[:16]


# file, kind, algorithm, implementation, key lengths, IV length, text lengths
FILES = [
    ("gcm", "aead", "gcm(aes)", aead.AESGCM, [16, 24, 32], 12, WITH_SLICING),
    ("gcm-siv", "aead", "gcm-siv(aes)", aead.AESGCMSIV, [16, 32], 12, LENGTHS),
    ("ccm", "aead", "ccm(aes)", aead.AESCCM, [16, 24, 32], 12, LENGTHS),
    ("chacha20-poly1305", "aead", "rfc7539(chacha20,poly1305)", aead.ChaCha20Poly1305, [32], 12, LENGTHS),
    ("xts", "skcipher", "xts(aes)", aes(modes.XTS), [32, 64], 16, WITH_SLICING),
    ("ctr", "skcipher", "ctr(aes)", aes(modes.CTR), [16, 24, 32], 16, LENGTHS),
    ("cbc", "skcipher", "cbc(aes)", aes(modes.CBC), [16, 24, 32], 16, WHOLE_BLOCKS),
    ("ecb", "skcipher", "ecb(aes)", aes(modes.ECB), [16, 24, 32], 0, WHOLE_BLOCKS),
    ("chacha20", "skcipher", "chacha20", chacha20, [32], 16, LENGTHS),
    ("rfc3686", "skcipher", "rfc3686(ctr(aes))", rfc3686, [20, 28, 36], 8, LENGTHS[:3]),
    ("rfc4309", "aead", "rfc4309(ccm(aes))", Rfc4309, [19, 27, 35], 8, LENGTHS[:3]),
    ("essiv", "skcipher", "essiv(cbc(aes),sha256)", essiv, [16, 24, 32], 16, [16, 256, 512]),
    ("cmac", "hash", "cmac(aes)", aes_cmac, [16, 24, 32], 0, [0, 128, 1023]),
    ("sha512-256", "hash", "sha512-256", sha("sha512_256"), [0], 0, HASHED),
    ("blake2s-256", "hash", "blake2s-256", blake2s, [0, 32, 7], 0, HASHED),
]
for bits in [1, 224, 256, 384, 512]:
    name = f"sha{bits}"
    FILES.append((name, "hash", name, sha(name), [0], 0, HASHED))
    FILES.append((f"hmac-{name}", "hash", f"hmac({name})", hmac_sha(name), [20, 64, 129], 0, HASHED))
    for template in ["authenc", "authencesn"] if bits != 224 else []:
        implementation = partial(Authenc, name, template == "authencesn")
        algorithm = f"{template}(hmac({name}),cbc(aes))"
        FILES.append((f"{template}-{name}", "aead", algorithm, implementation, [16, 24, 32], 16, [0, 48, 272]))


def case(kind, algorithm, implementation, count, key_len, iv_len, length):
    def seeded(name, size):
        return hashlib.shake_128(f"{algorithm} {count} {name}".encode()).digest(size)

    key, iv, text = seeded("key", key_len), seeded("iv", iv_len), seeded("text", length)
    is_authenc = algorithm.startswith("authenc")
    if is_authenc:
        key = bytes([8, 0, 1, 0, 0, 0, 0, key_len]) + seeded("mac key", [0, 32, 129][count]) + key
    fields = {"Key": key, "IV": iv} if iv else {"Key": key}
    if kind == "aead":
        aad = seeded("aad", [8, 24, 28][count] if is_authenc else [13, 0, 32, 300][count % 4])
        if implementation is Rfc4309:
            aad = seeded("aad", [8, 12][count % 2]) + iv
        sealed = implementation(key).encrypt(iv, text, aad)
        fields |= {"AAD": aad, "PT": text, "CT": sealed[:-16], "Tag": sealed[-16:]}
    elif kind == "hash":
        fields |= {"PT": text, "Tag": implementation(key, text)}
    else:
        fields |= {"PT": text, "CT": implementation(key, iv, text)}
    lines = [f"Count = {count}"] + [f"{name} = {value.hex()}".rstrip() for name, value in fields.items()]
    return "\n".join(lines)


for name, kind, algorithm, implementation, key_lens, iv_len, lengths in FILES:
    parts = [f"# kcrypt vectors: {kind} {algorithm}\n# Computed with OpenSSL by generate.py."]
    if kind == "aead":
        parts.append("[Taglen = 128]")
    for count, length in enumerate(lengths):
        key_len = key_lens[count % len(key_lens)]
        parts.append(case(kind, algorithm, implementation, count, key_len, iv_len, length))
    (Path(__file__).parent / "openssl" / f"{name}.rsp").write_text("\n\n".join(parts) + "\n")
