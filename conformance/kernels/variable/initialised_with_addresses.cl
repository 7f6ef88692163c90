// Initialisers that point at other variables, into them, and at themselves.
//! options -cl-std=CL3.0
//! needs __opencl_c_program_scope_global_variables __opencl_c_generic_address_space
//! launches 2
//! buffer int out[4]
//! expect out = 32, 2, 1, 98
typedef struct Ring { char value; global struct Ring *next; } Ring;
global int cells[4] = {10, 20, 30, 40};
int *global third = &cells[2];
global Ring ring[2] = {{1, &ring[1]}, {2, &ring[0]}};
constant char *global text = "abc";
kernel void k(global int *out) {
    ++*third;
    out[0] = cells[2]; out[1] = ring[0].next->value; out[2] = ring[0].next->next->value; out[3] = *text++;
}
