// Formats with numbers, a vector and a string. The float was stored as a double.
//! needs cl_khr_fp64
//! value int n = -7
//! prints -7 0x1f 2.50 | 1,2,3,4 | end
kernel void k(int n) { printf("%d %#lx %.2f | %v4hd | %s\n", n, 31ul, 2.5f, (short4)(1, 2, 3, 4), "end"); }
