// Values of many types pass into shared functions, out of them and across their calls, and pointers of every space.
//! options -cl-std=CL3.0
//! needs __opencl_c_generic_address_space
//! global 8
//! local 8
//! buffer int data[8] = 10 * i
//! expect data = 10 * i + 1
//! buffer int spaces[8]
//! expect spaces = 3 * i + 6
//! buffer int copies[8]
//! expect copies = 7 * i + 18
//! buffer int kinds[8]
//! expect kinds = i & 1 ? 4 * i + 14 : 2 * i + 3
#define SHARED __attribute__((cold))
typedef struct { int a[5]; char c; } Record;

SHARED void bump_any(int *p) { ++*p; }
SHARED void bump_private(int *p) { *p += 2; }

SHARED Record changed(Record r, int index) {
    r.a[index] += ++r.c;
    return r;
}

SHARED float3 scaled(bool is_odd, uchar by, float3 v, long shift) { return is_odd ? v * by + (shift >> 40) : v; }

kernel void k(global int *data, global int *spaces, global int *copies, global int *kinds) {
    local int row[8];
    int id = get_local_id(0), own = id, other = id;
    row[id] = id;
    bump_any(data + id), bump_any(row + id), bump_any(&own);
    bump_private(&own), bump_private(&other);
    spaces[id] = row[id] + own + other;

    Record first = {{id, id, id, id, id}, 1};
    Record second = changed(first, id % 5), third = changed(second, id % 5);
    copies[id] = first.a[id % 5] + first.c + 3 * third.a[id % 5] + 3 * second.a[id % 5] - 4;

    bool is_odd = id & 1;
    float3 v = scaled(is_odd, 2, (float3)(id, 1, 2), 1L << 40);
    v = scaled(is_odd, 1, v.zyx, 2L << 40);
    kinds[id] = is_odd ? v.x + 2 * v.z + 1 : v.x + v.y + 2 * v.z;
}
