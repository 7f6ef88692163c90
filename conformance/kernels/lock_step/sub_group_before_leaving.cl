// A sub-group operation before a jump out of a loop sees one turn, and one after the loop sees all.
//! options -cl-std=CL3.0
//! needs scoria cl_khr_subgroup_non_uniform_arithmetic sub_groups_of_8
//! global 8
//! local 8
//! value int turns = 50
//! buffer int out[56]
//! expect out = i < 40 ? 2 : 8
int present(void) { return sub_group_non_uniform_reduce_add(1); }

int by_return(int mine, int turns) {
    for (int turn = 0; turn < turns; turn++)
        if (turn == mine) return present();
    return -1;
}

kernel void k(int turns, global int *out) {
    int id = get_local_id(0), mine = id / 2, turn;
    for (turn = 0; turn < turns; turn++)
        if (turn == mine) {
            out[id] = present();
            break;
        }
    out[8 + id] = by_return(mine, turns);
    for (int outer = 0; outer < turns; outer++)
        for (int inner = 0; inner < 2; inner++)
            if (2 * outer + inner == mine) {
                out[16 + id] = present();
                goto found;
            }
found:
    turn = 0;
    while (true) {
        if (turn++ != mine) continue;
        out[24 + id] = present();
        break;
    }
    turn = 0;
    do {
        int twice = 2 * turn;
        if (twice == 2 * mine) {
            out[32 + id] = present();
            break;
        }
    } while (++turn < turns);

    for (turn = 0; turn < turns; turn++)
        if (turn == mine) break;
    out[40 + id] = present();
    turn = 0;
    while (turn++ != mine) {}
    out[48 + id] = present();
}
