# `make check` builds each example, runs it on the first OpenCL device, and fails if its result is wrong.
EXAMPLES := life stencil pipe
BUILD ?= ../target/examples
CFLAGS ?= -O2 -Wall -Wextra

.PHONY: all check $(EXAMPLES)

all: $(EXAMPLES:%=$(BUILD)/%)

check: $(EXAMPLES)

$(EXAMPLES): %: $(BUILD)/%
	$< $@.cl

$(BUILD)/%: %.c setup.c setup.h
	mkdir -p $(BUILD)
	$(CC) $(CFLAGS) -o $@ $< setup.c $(LDFLAGS) -lOpenCL
