// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * A module that loads only if kcrypt is right for two scatterlists that share some
 * of their bytes. Neither Linux's self-tests nor AF_ALG make such lists.
 */
#include <crypto/skcipher.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/scatterlist.h>

#define HALF 333

struct buffers {
	u8 key[16], text[2 * HALF], expected[2 * HALF], apart[HALF];
};

static int encrypt(const char *name, const u8 *key, struct scatterlist *src,
		   struct scatterlist *dst)
{
	struct crypto_sync_skcipher *tfm = crypto_alloc_sync_skcipher(name, 0, 0);
	u8 iv[16] = {};
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	SYNC_SKCIPHER_REQUEST_ON_STACK(request, tfm);

	skcipher_request_set_sync_tfm(request, tfm);
	skcipher_request_set_callback(request, 0, NULL, NULL);
	skcipher_request_set_crypt(request, src, dst, 2 * HALF, iv);
	err = crypto_sync_skcipher_setkey(tfm, key, 16) ?: crypto_skcipher_encrypt(request);
	crypto_free_sync_skcipher(tfm);
	return err;
}

static int __init load(void)
{
	struct buffers *b = kmalloc(sizeof(*b), GFP_KERNEL);
	struct scatterlist src, whole, halves[2];
	int err;

	if (!b)
		return -ENOMEM;
	get_random_bytes(b, sizeof(*b));
	sg_init_one(&src, b->text, 2 * HALF);
	sg_init_one(&whole, b->expected, 2 * HALF);
	sg_init_table(halves, 2);
	sg_set_buf(&halves[0], b->text, HALF);
	sg_set_buf(&halves[1], b->apart, HALF);

	err = encrypt("ctr(aes-generic)", b->key, &src, &whole) ?:
	      encrypt("ctr(aes)", b->key, &src, halves);
	if (!err && (memcmp(b->text, b->expected, HALF) || memcmp(b->apart, b->expected + HALF, HALF)))
		err = -EBADMSG;
	kfree(b);
	return err;
}

module_init(load);
MODULE_DESCRIPTION("A test of kcrypt's module");
MODULE_LICENSE("Dual MIT/GPL");
