// A bool in memory is one byte.
//! global 16
//! buffer uchar flags[32] = i % 3 == 0
//! expect flags = i % 2 ? (i - 1) % 3 != 0 : i % 3 == 0
typedef struct { bool given, negated; } Flags;
kernel void k(global Flags *flags) {
    bool both[2] = {true, false};
    flags[get_global_id(0)].negated = both[flags[get_global_id(0)].given];
}
