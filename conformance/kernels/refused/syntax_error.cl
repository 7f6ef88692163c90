// The log names the mistake.
//! fails undeclared_thing
kernel void k(global int *out) { *out = undeclared_thing; }
