// Three blocks that each jump to both others: irreducible however it is entered.
//! global 12
//! buffer uint out[12]
//! expect out = 3879110844, 896009436, 1907490752, 751872480, 1684100800, 842469983, 111186294, 1026321507,
//!     2800584641, 2296202082, 181664259, 3609043508
kernel void k(global uint *out) {
    uint i = get_global_id(0), x = i * 2654435761u, fuel = 9 + i;
    if (i % 3 == 0) goto b;
    if (i % 3 == 1) goto c;
a:  x = x * 3 + 1;
    if (!fuel--) goto done;
    if (x & 16) goto c;
b:  x = (x >> 5) ^ (x << 9);
    if (!fuel--) goto done;
    if (x & 4) goto a;
c:  x += 0x9E3779B9;
    if (!fuel--) goto done;
    if (x & 64) goto a;
    goto b;
done:
    out[i] = x;
}
