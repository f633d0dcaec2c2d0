// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Registers kcrypt's algorithms with Linux's crypto API, as synchronous drivers.
 *
 * Only what needs Linux's headers is here. src/lib.rs defines the kcrypt_*
 * functions, and src/linux.rs declares the kcrypt_linux_* ones.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <asm/fpu/api.h>
#include <crypto/internal/aead.h>
#include <crypto/internal/hash.h>
#include <crypto/internal/skcipher.h>
#include <crypto/sha1.h>
#include <crypto/sha2.h>
#include <crypto/xts.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/seq_file.h>

/* Linux's own x86 drivers go up to 800. */
#define PRIORITY 1000
/* What Linux's template would give itself on top of our cipher and our hash. */
#define AUTHENC_PRIORITY (10 * PRIORITY + PRIORITY)

/* The bytes that kcrypt's registry promises a digest in progress. */
#define HASH_STATE 256

enum kind { SKCIPHER, AEAD, HASH };

struct algorithm {
	const char *name;
	enum kind kind;
	/* A cipher's text is a whole number of blocks, and can be split after any chunk. */
	unsigned int blocksize, chunksize;
	int (*check_key)(struct crypto_skcipher *tfm, const u8 *key, unsigned int len);
};

/* A row can name anything of these kinds in kcrypt's registry, which knows the other sizes. */
static const struct algorithm algorithms[] = {
	{ "gcm(aes)", AEAD, 1, 16 },
	{ "rfc4106(gcm(aes))", AEAD, 1, 16 },
	{ "rfc7539(chacha20,poly1305)", AEAD, 1, 64 },
	{ "rfc7539esp(chacha20,poly1305)", AEAD, 1, 64 },
	{ "rfc4309(ccm(aes))", AEAD, 1, 16 },
	{ "authenc(hmac(sha1),cbc(aes))", AEAD, 16, 16 },
	{ "authenc(hmac(sha256),cbc(aes))", AEAD, 16, 16 },
	{ "authenc(hmac(sha384),cbc(aes))", AEAD, 16, 16 },
	{ "authenc(hmac(sha512),cbc(aes))", AEAD, 16, 16 },
	{ "authencesn(hmac(sha1),cbc(aes))", AEAD, 16, 16 },
	{ "authencesn(hmac(sha256),cbc(aes))", AEAD, 16, 16 },
	{ "authencesn(hmac(sha384),cbc(aes))", AEAD, 16, 16 },
	{ "authencesn(hmac(sha512),cbc(aes))", AEAD, 16, 16 },
	{ "xts(aes)", SKCIPHER, 16, 16, xts_verify_key },
	{ "ctr(aes)", SKCIPHER, 1, 16 },
	{ "rfc3686(ctr(aes))", SKCIPHER, 1, 16 },
	{ "cbc(aes)", SKCIPHER, 16, 16 },
	{ "essiv(cbc(aes),sha256)", SKCIPHER, 16, 16 },
	{ "sha1", HASH, 64 },
	{ "sha224", HASH, 64 },
	{ "sha256", HASH, 64 },
	{ "sha384", HASH, 128 },
	{ "sha512", HASH, 128 },
	{ "hmac(sha1)", HASH, 64 },
	{ "hmac(sha224)", HASH, 64 },
	{ "hmac(sha256)", HASH, 64 },
	{ "hmac(sha384)", HASH, 128 },
	{ "hmac(sha512)", HASH, 128 },
	{ "cmac(aes)", HASH, 16 },
};

#define ALGORITHMS ARRAY_SIZE(algorithms)

/* What Rust offers. */

struct description {
	const void *descriptor;
	const char *name;
	unsigned int name_len, ctxsize, min_keysize, max_keysize, ivsize, maxauthsize;
};

struct crypt_request {
	struct scatterlist *src, *dst;
	u8 *iv;
	unsigned int ivsize, assoclen, cryptlen, authsize;
	bool decrypt, may_sleep;
};

int kcrypt_describe(enum kind kind, const char *name, size_t len, struct description *found);
bool kcrypt_takes_authsize(const void *descriptor, unsigned int authsize);
void kcrypt_init(void *ctx, const void *descriptor);
void kcrypt_exit(void *ctx);
int kcrypt_setkey(void *ctx, const u8 *key, unsigned int len);
int kcrypt_crypt(const void *ctx, const struct crypt_request *request);
int kcrypt_hash_start(const void *ctx, u8 state[HASH_STATE]);
int kcrypt_hash_update(const void *ctx, u8 state[HASH_STATE], const u8 *data, unsigned int len);
int kcrypt_hash_finish(const void *ctx, u8 state[HASH_STATE], u8 *digest, unsigned int size);
int kcrypt_hash(const void *ctx, const u8 *data, unsigned int len, u8 *digest, unsigned int size);

/* What Rust needs. */

enum fpu_access { FPU_FREE, FPU_TASK_REGISTERS_LIVE, FPU_SAVE_ON_STACK, FPU_BUSY, FPU_IN_NMI };

enum fpu_access kcrypt_linux_fpu_access(void);
void kcrypt_linux_fpu_begin(void);
void kcrypt_linux_fpu_end(void);
u8 *kcrypt_linux_segment(struct scatterlist *sg, size_t *len);
struct scatterlist *kcrypt_linux_next(struct scatterlist *sg);
void *kcrypt_linux_allocate(size_t size, bool may_sleep);
void kcrypt_linux_free(void *memory);

struct counters {
	struct {
		unsigned long encrypted, decrypted, decrypted_in_softirq, digests;
	} of[ALGORITHMS];
	unsigned long saved_on_stack, allocations;
};

static DEFINE_PER_CPU(struct counters, counters);

enum fpu_access kcrypt_linux_fpu_access(void)
{
	/* irq_fpu_usable() would warn. */
	if (in_nmi())
		return FPU_IN_NMI;
	if (irq_fpu_usable()) {
		if (current->flags & (PF_KTHREAD | PF_USER_WORKER) ||
		    test_thread_flag(TIF_NEED_FPU_LOAD))
			return FPU_FREE;
		return FPU_TASK_REGISTERS_LIVE;
	}
	/*
	 * A task switch would not keep our registers, so none must come. Being in a
	 * softirq does not prove that: on PREEMPT_RT it is a preemptible thread.
	 */
	return preemptible() ? FPU_BUSY : FPU_SAVE_ON_STACK;
}

void kcrypt_linux_fpu_begin(void)
{
	kernel_fpu_begin();
}

void kcrypt_linux_fpu_end(void)
{
	kernel_fpu_end();
}

/* x86-64 has no high memory, so a segment is mapped and flat even if it spans pages. */
u8 *kcrypt_linux_segment(struct scatterlist *sg, size_t *len)
{
	*len = sg->length;
	return sg_virt(sg);
}

struct scatterlist *kcrypt_linux_next(struct scatterlist *sg)
{
	return sg_next(sg);
}

void *kcrypt_linux_allocate(size_t size, bool may_sleep)
{
	this_cpu_inc(counters.allocations);
	return kmalloc(size, (may_sleep ? GFP_NOIO : GFP_ATOMIC) | __GFP_NOWARN);
}

void kcrypt_linux_free(void *memory)
{
	kfree(memory);
}

/* The drivers. */

static struct driver {
	const void *descriptor;
	/* Within the union, once it is registered. */
	struct crypto_alg *base;
	union {
		struct skcipher_alg skcipher;
		struct aead_alg aead;
		struct shash_alg shash;
	};
} drivers[ALGORITHMS];

static size_t row_of(struct crypto_tfm *tfm)
{
	return ((void *)tfm->__crt_alg - (void *)drivers) / sizeof(*drivers);
}

static int init_tfm(struct crypto_tfm *tfm)
{
	kcrypt_init(crypto_tfm_ctx(tfm), drivers[row_of(tfm)].descriptor);
	return 0;
}

static void exit_tfm(struct crypto_tfm *tfm)
{
	kcrypt_exit(crypto_tfm_ctx(tfm));
}

static int crypt(struct crypto_async_request *base, struct crypt_request *request)
{
	size_t row = row_of(base->tfm);
	int err;

	request->may_sleep = base->flags & CRYPTO_TFM_REQ_MAY_SLEEP;
	err = kcrypt_crypt(crypto_tfm_ctx(base->tfm), request);
	if (err)
		return err;
	if (!in_task() && kcrypt_linux_fpu_access() == FPU_SAVE_ON_STACK)
		this_cpu_inc(counters.saved_on_stack);
	if (!request->decrypt) {
		this_cpu_inc(counters.of[row].encrypted);
		return 0;
	}
	this_cpu_inc(counters.of[row].decrypted);
	if (in_serving_softirq())
		this_cpu_inc(counters.of[row].decrypted_in_softirq);
	return 0;
}

static int skcipher_setkey(struct crypto_skcipher *tfm, const u8 *key, unsigned int len)
{
	const struct algorithm *algorithm = &algorithms[row_of(crypto_skcipher_tfm(tfm))];
	int err = algorithm->check_key ? algorithm->check_key(tfm, key, len) : 0;

	return err ?: kcrypt_setkey(crypto_skcipher_ctx(tfm), key, len);
}

static int skcipher_crypt(struct skcipher_request *req, bool decrypt)
{
	return crypt(&req->base, &(struct crypt_request){
		.src = req->src, .dst = req->dst, .cryptlen = req->cryptlen, .decrypt = decrypt,
		.iv = req->iv, .ivsize = crypto_skcipher_ivsize(crypto_skcipher_reqtfm(req)),
	});
}

static int skcipher_encrypt(struct skcipher_request *req)
{
	return skcipher_crypt(req, false);
}

static int skcipher_decrypt(struct skcipher_request *req)
{
	return skcipher_crypt(req, true);
}

static int aead_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int len)
{
	return kcrypt_setkey(crypto_aead_ctx(tfm), key, len);
}

static int aead_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	const void *descriptor = drivers[row_of(crypto_aead_tfm(tfm))].descriptor;

	return kcrypt_takes_authsize(descriptor, authsize) ? 0 : -EINVAL;
}

static int aead_crypt(struct aead_request *req, bool decrypt)
{
	struct crypto_aead *tfm = crypto_aead_reqtfm(req);

	return crypt(&req->base, &(struct crypt_request){
		.src = req->src, .dst = req->dst, .cryptlen = req->cryptlen, .decrypt = decrypt,
		.iv = req->iv, .ivsize = crypto_aead_ivsize(tfm),
		.assoclen = req->assoclen, .authsize = crypto_aead_authsize(tfm),
	});
}

static int aead_encrypt(struct aead_request *req)
{
	return aead_crypt(req, false);
}

static int aead_decrypt(struct aead_request *req)
{
	return aead_crypt(req, true);
}

static int hash_setkey(struct crypto_shash *tfm, const u8 *key, unsigned int len)
{
	return kcrypt_setkey(crypto_shash_ctx(tfm), key, len);
}

/* A hash that has no setkey is ready at once, with kcrypt's empty key. */
static int hash_init_tfm(struct crypto_shash *tfm)
{
	init_tfm(crypto_shash_tfm(tfm));
	return crypto_shash_alg(tfm)->setkey == hash_setkey ? 0 : hash_setkey(tfm, NULL, 0);
}

static void hash_exit_tfm(struct crypto_shash *tfm)
{
	exit_tfm(crypto_shash_tfm(tfm));
}

/* TCP-AO clones a MAC and then keys the clone. A key that is set up cannot be copied. */
static int hash_clone_tfm(struct crypto_shash *clone, struct crypto_shash *tfm)
{
	init_tfm(crypto_shash_tfm(clone));
	return crypto_shash_get_flags(tfm) & CRYPTO_TFM_NEED_KEY ? 0 : -ENOSYS;
}

/*
 * Drivers of accelerators export a SHA state straight into Linux's struct for it. kcrypt's own
 * is a 64-bit count of bytes, eight words, and the bytes that wait for a whole block.
 */
struct sha_layout {
	size_t size, words_len, count, buffer;
};

#define SHA_LAYOUT(type, buffer) ((struct sha_layout){				\
	sizeof(struct type), sizeof_field(struct type, state),			\
	offsetof(struct type, count), offsetof(struct type, buffer) })

static struct sha_layout sha_layout(unsigned int digestsize)
{
	if (digestsize == SHA1_DIGEST_SIZE)
		return SHA_LAYOUT(sha1_state, buffer);
	if (digestsize <= SHA256_DIGEST_SIZE)
		return SHA_LAYOUT(sha256_state, buf);
	return SHA_LAYOUT(sha512_state, buf);
}

static int sha_export(struct shash_desc *desc, void *out)
{
	struct sha_layout layout = sha_layout(crypto_shash_digestsize(desc->tfm));
	unsigned int block = crypto_shash_blocksize(desc->tfm);
	const u8 *own = shash_desc_ctx(desc);

	memset(out, 0, layout.size);
	memcpy(out + layout.count, own, sizeof(u64));
	memcpy(out, own + sizeof(u64), layout.words_len);
	memcpy(out + layout.buffer, own + sizeof(u64) + block / 2, own[0] % block);
	return 0;
}

static int sha_import(struct shash_desc *desc, const void *in)
{
	struct sha_layout layout = sha_layout(crypto_shash_digestsize(desc->tfm));
	unsigned int block = crypto_shash_blocksize(desc->tfm);
	u8 *own = memset(shash_desc_ctx(desc), 0, HASH_STATE);

	memcpy(own, in + layout.count, sizeof(u64));
	memcpy(own + sizeof(u64), in, layout.words_len);
	memcpy(own + sizeof(u64) + block / 2, in + layout.buffer, block);
	return 0;
}

static int hash_init(struct shash_desc *desc)
{
	return kcrypt_hash_start(crypto_shash_ctx(desc->tfm), shash_desc_ctx(desc));
}

static int hash_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	return kcrypt_hash_update(crypto_shash_ctx(desc->tfm), shash_desc_ctx(desc), data, len);
}

static int count_digest(struct shash_desc *desc, int err)
{
	if (!err)
		this_cpu_inc(counters.of[row_of(crypto_shash_tfm(desc->tfm))].digests);
	return err;
}

static int hash_final(struct shash_desc *desc, u8 *out)
{
	return count_digest(desc, kcrypt_hash_finish(crypto_shash_ctx(desc->tfm), shash_desc_ctx(desc),
						     out, crypto_shash_digestsize(desc->tfm)));
}

static int hash_digest(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *out)
{
	return count_digest(desc, kcrypt_hash(crypto_shash_ctx(desc->tfm), data, len, out,
					      crypto_shash_digestsize(desc->tfm)));
}

/* Fills in what is particular to the algorithm's kind, and returns the rest. */
static struct crypto_alg *fill_kind(const struct algorithm *algorithm,
				    const struct description *found, struct driver *driver)
{
	switch (algorithm->kind) {
	case AEAD:
		driver->aead = (struct aead_alg){
			.setkey = aead_setkey, .setauthsize = aead_setauthsize,
			.encrypt = aead_encrypt, .decrypt = aead_decrypt,
			.maxauthsize = found->maxauthsize,
			.ivsize = found->ivsize, .chunksize = algorithm->chunksize,
			.base = { .cra_init = init_tfm, .cra_exit = exit_tfm },
		};
		return &driver->aead.base;
	case HASH:
		driver->shash = (struct shash_alg){
			.init = hash_init, .update = hash_update, .final = hash_final,
			.digest = hash_digest,
			.init_tfm = hash_init_tfm, .exit_tfm = hash_exit_tfm,
			.descsize = HASH_STATE, .digestsize = found->maxauthsize,
		};
		if (found->max_keysize) {
			/* Its state is plain bytes, so Linux's default export and import will do. */
			driver->shash.setkey = hash_setkey;
			driver->shash.clone_tfm = hash_clone_tfm;
		} else {
			driver->shash.export = sha_export;
			driver->shash.import = sha_import;
			driver->shash.statesize = sha_layout(found->maxauthsize).size;
		}
		return &driver->shash.base;
	default:
		driver->skcipher = (struct skcipher_alg){
			.setkey = skcipher_setkey,
			.encrypt = skcipher_encrypt, .decrypt = skcipher_decrypt,
			.min_keysize = found->min_keysize, .max_keysize = found->max_keysize,
			.ivsize = found->ivsize, .chunksize = algorithm->chunksize,
			.base = { .cra_init = init_tfm, .cra_exit = exit_tfm },
		};
		return &driver->skcipher.base;
	}
}

static int register_driver(const struct algorithm *algorithm, struct driver *driver)
{
	struct crypto_alg *base;
	struct description found;
	int err;

	err = kcrypt_describe(algorithm->kind, algorithm->name, strlen(algorithm->name), &found);
	if (err)
		return err;
	driver->descriptor = found.descriptor;

	base = fill_kind(algorithm, &found, driver);
	strscpy(base->cra_name, algorithm->name, sizeof(base->cra_name));
	snprintf(base->cra_driver_name, sizeof(base->cra_driver_name), "kcrypt-%.*s",
		 found.name_len, found.name);
	base->cra_priority = strstarts(algorithm->name, "authenc") ? AUTHENC_PRIORITY : PRIORITY;
	base->cra_blocksize = algorithm->blocksize;
	base->cra_ctxsize = found.ctxsize;
	base->cra_module = THIS_MODULE;

	if (algorithm->kind == AEAD)
		err = crypto_register_aead(&driver->aead);
	else if (algorithm->kind == HASH)
		err = crypto_register_shash(&driver->shash);
	else
		err = crypto_register_skcipher(&driver->skcipher);
	if (!err)
		driver->base = base;
	return err;
}

static void unregister_drivers(void)
{
	for (size_t row = 0; row < ALGORITHMS; row++) {
		if (!drivers[row].base)
			continue;
		if (algorithms[row].kind == AEAD)
			crypto_unregister_aead(&drivers[row].aead);
		else if (algorithms[row].kind == HASH)
			crypto_unregister_shash(&drivers[row].shash);
		else
			crypto_unregister_skcipher(&drivers[row].skcipher);
	}
}

#define TOTAL(counter) ({					\
	unsigned long sum = 0;					\
	int cpu;						\
	for_each_possible_cpu(cpu)				\
		sum += READ_ONCE(per_cpu(counters, cpu).counter); \
	sum;							\
})

static int counters_show(struct seq_file *file, void *unused)
{
	for (size_t row = 0; row < ALGORITHMS; row++) {
		const char *name = algorithms[row].name;

		if (algorithms[row].kind == HASH) {
			seq_printf(file, "%s digests %lu\n", name, TOTAL(of[row].digests));
			continue;
		}
		seq_printf(file, "%s encrypted %lu\n", name, TOTAL(of[row].encrypted));
		seq_printf(file, "%s decrypted %lu\n", name, TOTAL(of[row].decrypted));
		seq_printf(file, "%s decrypted in softirq %lu\n", name,
			   TOTAL(of[row].decrypted_in_softirq));
	}
	seq_printf(file, "saved on stack %lu\n", TOTAL(saved_on_stack));
	seq_printf(file, "allocations %lu\n", TOTAL(allocations));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(counters);

static struct dentry *counters_file;

static int __init load(void)
{
	for (size_t row = 0; row < ALGORITHMS; row++) {
		int err = register_driver(&algorithms[row], &drivers[row]);

		if (err == -ENODEV) {
			pr_info("no driver of %s runs on this CPU\n", algorithms[row].name);
		} else if (err) {
			pr_err("cannot register %s: error %d\n", algorithms[row].name, err);
			unregister_drivers();
			return err;
		}
	}
	counters_file = debugfs_create_file("kcrypt", 0400, NULL, NULL, &counters_fops);
	return 0;
}

static void __exit unload(void)
{
	debugfs_remove(counters_file);
	unregister_drivers();
}

module_init(load);
module_exit(unload);
MODULE_DESCRIPTION("kcrypt's synchronous ciphers and hashes");
MODULE_LICENSE("Dual MIT/GPL");
