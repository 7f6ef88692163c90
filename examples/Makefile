# `make check` builds each example, runs it on the first OpenCL device, and fails if its result is wrong.
EXAMPLES := life stencil pipe
# This one needs the development files of EGL and OpenGL.
ifneq ($(wildcard /usr/include/EGL/egl.h),)
EXAMPLES += $(if $(wildcard /usr/include/GL/gl.h),ripple)
endif
BUILD ?= ../target/examples
CFLAGS ?= -O2 -Wall -Wextra

.PHONY: all check $(EXAMPLES)

all: $(EXAMPLES:%=$(BUILD)/%)

check: $(EXAMPLES)

$(EXAMPLES): %: $(BUILD)/%
	$< $@.cl

$(BUILD)/ripple: LDLIBS += -lEGL -lGL -lm

$(BUILD)/%: %.c setup.c setup.h
	mkdir -p $(BUILD)
	$(CC) $(CFLAGS) -o $@ $< setup.c $(LDFLAGS) -lOpenCL $(LDLIBS)
