# SPDX-License-Identifier: MIT OR GPL-2.0-only
#
# `make` builds $(BUILD)/kcrypt.ko for the kernel whose headers are in $(KDIR).

KDIR ?= /lib/modules/$(shell uname -r)/build
CARGO_TARGET_DIR ?= target
BUILD ?= $(CARGO_TARGET_DIR)/module

# docs/linux.md gives the reason for each. `core` needs them too, so it is built from source.
flags := -Crelocation-model=static -Ccode-model=kernel -Zplt=yes -Zfunction-sections=no \
	-Zfunction-return=thunk-extern --cfg kcrypt_return_thunk -Zretpoline-external-thunk \
	-Zcf-protection=branch -Cjump-tables=no -Zpatchable-function-entry=16,16
object := $(abspath $(CARGO_TARGET_DIR))/kcrypt_linux.o

.PHONY: module rust

# Kbuild writes beside its sources, so it is given copies. It wants a .cmd file for each object.
module: rust
	mkdir -p $(BUILD)
	cp -p Kbuild glue.c $(BUILD)
	cp -p $(object) $(BUILD)/rust.o_shipped
	touch $(BUILD)/.rust.o.cmd
	$(MAKE) -C $(KDIR) M=$(abspath $(BUILD)) modules

# The object rather than the archive, whose memcpy would take the place of the kernel's.
rust:
	RUSTC_BOOTSTRAP=1 RUSTFLAGS='$(flags)' cargo rustc --release --locked -Zbuild-std=core \
		--target x86_64-unknown-none --target-dir $(CARGO_TARGET_DIR) -- --emit=obj=$(object)
