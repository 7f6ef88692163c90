// Around and inside shared functions, a sub-group operation sees the work-items that it would see in inlined code.
//! options -cl-std=CL3.0
//! needs scoria cl_khr_subgroup_non_uniform_arithmetic sub_groups_of_8
//! global 8
//! local 8
//! value int turns = 50
//! buffer int out[48]
//! expect out = i < 8 ? (i < 3 ? 3 : 5) : i < 32 ? 8 : i < 40 ? 2 : 8
#define SHARED __attribute__((cold))
SHARED int present(void) { return sub_group_non_uniform_reduce_add(1); }
SHARED void count(global int *p) { ++*p; }

SHARED int after_loop(global int *p, int mine) {
    for (int turn = 0; turn < mine; turn++)
        if (turn & 1) count(p);
    return sub_group_non_uniform_reduce_add(1);
}

kernel void k(int turns, global int *out) {
    int id = get_local_id(0), mine = id / 2;
    if (id < 3) out[id] = present();
    else for (int turn = 49; turn < turns; turn++) out[id] = present();

    if (id & 1) count(out + 8 + id), count(out + 8 + id);
    out[8 + id] = sub_group_non_uniform_reduce_add(1);
    out[16 + id] = after_loop(out + 16 + id, id);
    out[24 + id] = after_loop(out + 24 + id, 7 - id);
    for (int turn = 0; turn < turns; turn++)
        if (turn == mine) {
            out[32 + id] = present();
            break;
        }
    out[40 + id] = present();
}
