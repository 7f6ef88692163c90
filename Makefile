# `make demo` and `make test` set up what they need on Debian 12. docs/install.md describes every target.

PREFIX ?= /usr/local
# Loaders read only /etc by default. Under any other prefix, the installation stays within that prefix.
VENDORS ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc/OpenCL/vendors

DIST := target/dist
TOOLS := $(CURDIR)/target/tools
BUILD := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(BUILD)/release
SCRIPTS := packaging/scripts
SCORIA := $(DIST)/bin/scoria
SOURCES := $(shell find Cargo.* *.md LICENSE* compiler conformance docs examples icd packaging quirks settings vulkan-backend \
	-type f ! -name '* *' ! -name '*.pyc')

export PATH := $(TOOLS)/bin:$(PATH):$(HOME)/.cargo/bin

.NOTPARALLEL:
.PHONY: dist demo setup test lint test-units test-devices test-profiles test-drivers test-outside test-packaging package \
	install uninstall fuzz bless settings-table results-table clean

dist: $(SCORIA)

$(SCORIA): $(SOURCES)
	$(SCRIPTS)/setup build
	cargo build --release --workspace --locked
	$(SCRIPTS)/assemble "$(RELEASE)" $(DIST)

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

test-outside: setup dist
	$(SCRIPTS)/on-device lavapipe $(SCORIA) run -- $(MAKE) -s -C examples check
	$(SCRIPTS)/on-device lavapipe $(SCORIA) run -- $(DIST)/bin/scoria-conformance run ci --piglit "$(TOOLS)/piglit" \
		--expect conformance/results/lavapipe-25.txt --log /dev/stderr

test-packaging: setup package
	$(SCRIPTS)/on-device lavapipe /usr/bin/python3 -m pytest -q -p no:cacheprovider packaging/tests

package: dist
	$(SCRIPTS)/package $(DIST) target/package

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
	cargo run --quiet --release --bin scoria-conformance -- report conformance/results/* | \
		$(SCRIPTS)/replace-table docs/conformance.md Suite

clean:
	rm -rf target
