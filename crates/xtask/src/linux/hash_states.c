// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * A module that loads only if a SHA state can pass between kcrypt's drivers and Linux's,
 * and a MAC can be cloned as TCP-AO does it. Linux's self-tests try neither.
 */
#include <crypto/hash.h>
#include <linux/module.h>
#include <linux/random.h>

static u8 data[300];

/* Hashes the first bytes on one driver, and the rest on the other. */
static int hand_over(struct crypto_shash *from, struct crypto_shash *to, unsigned int first)
{
	u8 expected[HASH_MAX_DIGESTSIZE], digest[HASH_MAX_DIGESTSIZE];
	u64 state[32];
	SHASH_DESC_ON_STACK(desc, from);
	int err;

	if (crypto_shash_statesize(from) != crypto_shash_statesize(to))
		return -EMSGSIZE;
	desc->tfm = from;
	err = crypto_shash_digest(desc, data, sizeof(data), expected) ?: crypto_shash_init(desc) ?:
	      crypto_shash_update(desc, data, first) ?: crypto_shash_export(desc, state);
	desc->tfm = to;
	err = err ?: crypto_shash_import(desc, state) ?:
	      crypto_shash_finup(desc, data + first, sizeof(data) - first, digest);
	return err ?: memcmp(digest, expected, crypto_shash_digestsize(to)) ? -EBADMSG : 0;
}

static int clone_and_key(struct crypto_shash *ours, struct crypto_shash *theirs)
{
	u8 expected[HASH_MAX_DIGESTSIZE], tag[HASH_MAX_DIGESTSIZE];
	struct crypto_shash *clone = crypto_clone_shash(ours);
	int err;

	if (IS_ERR(clone))
		return PTR_ERR(clone);
	err = crypto_shash_setkey(clone, data, 16) ?: crypto_shash_setkey(theirs, data, 16) ?:
	      crypto_shash_tfm_digest(clone, data, sizeof(data), tag) ?:
	      crypto_shash_tfm_digest(theirs, data, sizeof(data), expected);
	crypto_free_shash(clone);
	return err ?: memcmp(tag, expected, crypto_shash_digestsize(theirs)) ? -EBADMSG : 0;
}

static int hand_over_both_ways(struct crypto_shash *ours, struct crypto_shash *theirs)
{
	int err = 0;

	for (unsigned int first = 0; first <= 260 && !err; first += 4)
		err = hand_over(ours, theirs, first) ?: hand_over(theirs, ours, first);
	return err;
}

static int compare(const char *name, const char *generic,
		   int (*check)(struct crypto_shash *ours, struct crypto_shash *theirs))
{
	struct crypto_shash *ours = crypto_alloc_shash(name, 0, 0);
	struct crypto_shash *theirs = crypto_alloc_shash(generic, 0, 0);
	int err = PTR_ERR_OR_ZERO(ours) ?: PTR_ERR_OR_ZERO(theirs);

	if (!err)
		err = strstarts(crypto_shash_driver_name(ours), "kcrypt-") ? check(ours, theirs) : -ENODEV;
	crypto_free_shash(ours);
	crypto_free_shash(theirs);
	return err;
}

static int __init load(void)
{
	get_random_bytes(data, sizeof(data));
	return compare("sha1", "sha1-generic", hand_over_both_ways) ?:
	       compare("sha224", "sha224-generic", hand_over_both_ways) ?:
	       compare("sha256", "sha256-generic", hand_over_both_ways) ?:
	       compare("sha384", "sha384-generic", hand_over_both_ways) ?:
	       compare("sha512", "sha512-generic", hand_over_both_ways) ?:
	       compare("hmac(sha1)", "hmac(sha1-generic)", clone_and_key) ?:
	       compare("cmac(aes)", "cmac(aes-generic)", clone_and_key);
}

module_init(load);
MODULE_DESCRIPTION("A test of kcrypt's module");
MODULE_LICENSE("Dual MIT/GPL");
