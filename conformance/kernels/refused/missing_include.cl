// The log names the file.
//! fails no_such_header.h
#include "no_such_header.h"
kernel void k(void) {}
