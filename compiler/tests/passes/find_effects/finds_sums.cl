// Only the first argument is a mere sum: the second has its result used, and the third is stored to as well.

kernel void k(global int *a, global int *b, global int *c) {
  atomic_add(a, atomic_add(b, 1));
  atomic_sub(a + 1, 2);
  atomic_add(c, 1);
  c[1] = 0;
}

// Expected:
//   !scoria.must_keep
// + ; k: uses atomics
// + ; k: reads and writes argument 0
// + ; k: reads and writes argument 1
// + ; k: reads and writes argument 2
// + ; k: only adds to integers of 32 bits in argument 0
