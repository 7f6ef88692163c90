// 1,024 calls of the innermost function.
//! global 4
//! buffer uint v[4] = i
//! expect v = 4292350545, 1659132534, 530035361, 2200042233
uint f0(uint x) { return x * 33 ^ x >> 7; }
#define LEVEL(name, inner) uint name(uint x) { return inner(inner(inner(inner(x)))); }
LEVEL(f1, f0) LEVEL(f2, f1) LEVEL(f3, f2) LEVEL(f4, f3) LEVEL(f5, f4)
kernel void k(global uint *v) { v[get_global_id(0)] = f5(v[get_global_id(0)] + 1); }
