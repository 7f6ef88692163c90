# `make demo` and `make test` set up what they need on Debian 12 and 13. docs/install.md describes every target.

PREFIX ?= /usr/local
# Loaders read only /etc by default. Under any other prefix, the installation stays within that prefix.
VENDORS ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc/OpenCL/vendors
# The processor that packages are for: x86_64 or aarch64.
ARCH := $(shell uname -m)

DIST := target/dist
TOOLS := $(CURDIR)/target/tools
BUILD := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(BUILD)/release
SCRIPTS := packaging/scripts
SCORIA := $(DIST)/bin/scoria
MANUAL := $(DIST)/share/doc/scoria/README.md
PACKAGES := target/package$(if $(filter-out $(shell uname -m),$(ARCH)),-$(ARCH))
PYTEST := /usr/bin/python3 -m pytest -q -p no:cacheprovider
SOURCES := $(shell find Cargo.* compiler conformance icd locks packaging quirks settings vulkan-backend \
	-type f ! -name '* *' ! -name '*.pyc' ! -name '*.md' ! -path 'packaging/tests/*')
PAGES := $(shell find *.md LICENSE* docs examples ! -name '* *')
# Whether this is root, by sudo, in the checkout of the user who typed that.
IS_SUDO := $(filter-out 0:0,$(filter 0:$(SUDO_UID),$(shell echo $$(id -u):$$(stat -c %u .))))

export PATH := $(TOOLS)/bin:$(PATH):$(HOME)/.cargo/bin

.NOTPARALLEL:
.PHONY: dist demo setup test lint test-units test-devices test-profiles test-drivers test-outside test-packaging \
	test-packages count-instructions package install uninstall fuzz bless settings-table results-table clean

ifdef IS_SUDO
# Root builds nothing, and leaves no file of its own in the checkout.
dist:
	@sudo -H -u '#$(SUDO_UID)' $(MAKE) -s dist
else
dist: $(MANUAL)
endif

$(SCORIA): $(SOURCES)
	$(SCRIPTS)/setup build
	cargo build --release --workspace --locked
	$(SCRIPTS)/assemble programs "$(RELEASE)" $(DIST)

$(MANUAL): $(SCORIA) $(PAGES)
	$(SCRIPTS)/assemble pages $(DIST)

demo: dist
	$(SCORIA) devices
	$(SCORIA) run -- $(MAKE) -s -C examples life

setup:
	$(SCRIPTS)/setup test

test: setup dist lint test-units test-devices test-outside test-packaging

lint: setup
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --release --workspace --all-targets --locked -- -D warnings
	cargo clippy --release --manifest-path fuzz/Cargo.toml --target-dir $(BUILD) --locked -- -D warnings
	ruff check --quiet . && ruff format --quiet --check . && mypy
	grep -rlI --exclude-dir=target --exclude-dir=.git -E '^#!/(bin/sh|usr/bin/env bash)' . | xargs shellcheck -x

test-units test-outside: export SCORIA_CHECK_LOCKS = 1

test-units: setup
	$(SCRIPTS)/on-device lavapipe cargo test --release --workspace --locked --quiet

test-devices: setup dist
	$(SCRIPTS)/test-devices

test-profiles: setup dist
	$(SCRIPTS)/test-devices profiles

test-drivers: dist
	$(SCRIPTS)/setup drivers
	$(SCRIPTS)/test-drivers $(GPUS)

count-instructions: GPUS = radv-vangogh anv-tgl
count-instructions: test-drivers
	$(SCRIPTS)/count_instructions.py

test-outside: setup dist
	rm -f target/outside.log
	$(SCRIPTS)/on-device lavapipe $(SCORIA) run -- $(MAKE) -s -C examples check
	$(SCRIPTS)/on-device lavapipe $(SCORIA) run -- $(DIST)/bin/scoria-conformance run ci --piglit "$(TOOLS)/piglit" \
		--expect conformance/results/lavapipe-25.txt --log target/outside.log || { cat target/outside.log; false; }

test-packaging: setup dist
	$(SCRIPTS)/package $(DIST) target/tested-packages tarball deb
	$(SCRIPTS)/on-device lavapipe $(PYTEST) packaging/tests --ignore packaging/tests/test_packages.py

test-packages: package
	$(SCRIPTS)/setup test-packages $(ARCH)
	ARCH=$(ARCH) PACKAGES=$(PACKAGES) $(PYTEST) -rs packaging/tests/test_packages.py

package:
	$(SCRIPTS)/setup package $(ARCH)
	if [ -e "$(TOOLS)/glibc-$(ARCH)/.ready" ]; then tree=target/dist-$(ARCH); packaging/portable/build $(ARCH) $$tree; \
	else tree=$(DIST); $(MAKE) dist; fi && $(SCRIPTS)/package $$tree $(PACKAGES) tarball deb rpm wheel

install: dist
	$(SCRIPTS)/install add $(DIST) "$(DESTDIR)" "$(PREFIX)" "$(VENDORS)"

uninstall:
	$(SCRIPTS)/install remove $(DIST) "$(DESTDIR)" "$(PREFIX)" "$(VENDORS)"

FUZZ_TARGETS ?= options binary printf spirv
FUZZ_SECONDS ?= 1200
fuzz:
	$(SCRIPTS)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# Renews what the tests of the compiler's passes expect. Read the diff.
bless: setup
	BLESS=1 cargo test --release -p scoria-compiler --test passes --locked --quiet

settings-table:
	cargo run --quiet --release --bin scoria -- settings --markdown | $(SCRIPTS)/replace-table docs/settings.md Variable

results-table:
	cargo run --quiet --release --bin scoria-conformance -- report conformance/results/*.txt | \
		$(SCRIPTS)/replace-table docs/conformance.md Suite

clean:
	rm -rf target
