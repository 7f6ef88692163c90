// Compares each collective function with a plain loop over the values that the other work-items must have.

#define CHECK(condition) failed = !(condition) && failed == 1 ? __LINE__ : failed

ulong value_of(uint item) { return (item + 1) * 0x9e3779b97f4a7c15ul; }
bool is_chosen(uint item) { return value_of(item) >> 40 & 3; }

#define add(a, b) ((a) + (b))
#define xor(a, b) ((a) ^ (b))
// Over the items from `from` to before `to` for which `taken` holds.
#define FOLD(T, op, identity, from, to, taken) \
    ({ \
        T total = identity; \
        _Pragma("nounroll") for (uint other = from; other < (to); other++) \
            if (taken) total = op(total, (T)value_of(other)); \
        total; \
    })
#define FOLDS(prefix, T, op, identity, from, to, taken) \
    CHECK(prefix##reduce_##op((T)value) == FOLD(T, op, identity, from, to, taken)); \
    CHECK(prefix##scan_inclusive_##op((T)value) == FOLD(T, op, identity, from, item + 1, taken)); \
    CHECK(prefix##scan_exclusive_##op((T)value) == FOLD(T, op, identity, from, item, taken))

// A bit for each lane from `from` to before `to`.
uint4 mask(uint from, uint to, uint first, bool only_chosen) {
    uint4 bits = 0;
    for (uint lane = from; lane < to; lane++)
        if (!only_chosen || is_chosen(first + lane)) bits |= lane / 32 == (uint4)(0, 1, 2, 3) ? (uint4)(1u << lane) : (uint4)0;
    return bits;
}
uint count(uint4 bits) { return popcount(bits.x) + popcount(bits.y) + popcount(bits.z) + popcount(bits.w); }

kernel __attribute__((reqd_work_group_size(10, 15, 1))) void k(global uint *out) {
    uint item = get_local_id(1) * 10 + get_local_id(0), items = 150, failed = 1, width = get_max_sub_group_size();
    uint lane = item % width, first = item - lane, size = min(width, items - first), end = first + size;
    ulong value = value_of(item);

    CHECK(get_sub_group_local_id() == lane && get_sub_group_id() == item / width && get_sub_group_size() == size);
    CHECK(get_num_sub_groups() == (items + width - 1) / width);
    CHECK(all(get_sub_group_eq_mask() == mask(lane, lane + 1, 0, false)));
    CHECK(all(get_sub_group_lt_mask() == mask(0, lane, 0, false)));
    CHECK(all(get_sub_group_le_mask() == mask(0, lane + 1, 0, false)));
    CHECK(all(get_sub_group_gt_mask() == mask(lane + 1, width, 0, false)));
    CHECK(all(get_sub_group_ge_mask() == mask(lane, width, 0, false)));

    uint4 ballot = sub_group_ballot(is_chosen(item));
    CHECK(all(ballot == mask(0, size, first, true)));
    CHECK(sub_group_inverse_ballot(ballot) == is_chosen(item));
    CHECK(sub_group_ballot_bit_extract(ballot, size - 1 - lane) == is_chosen(end - 1 - lane));
    CHECK(sub_group_ballot_bit_count(ballot) == count(ballot));
    CHECK(sub_group_ballot_exclusive_scan(ballot) == count(mask(0, lane, first, true)));
    CHECK(sub_group_ballot_find_lsb(get_sub_group_ge_mask()) == lane);
    CHECK(sub_group_ballot_find_msb(get_sub_group_le_mask()) == lane);
    CHECK(sub_group_any(lane == size - 1) && !sub_group_all(lane != size - 1));

    CHECK(sub_group_broadcast(value, size - 1) == value_of(end - 1));
    CHECK(sub_group_shuffle(value, size - 1 - lane) == value_of(end - 1 - lane));
    if (size == width) {
        CHECK(sub_group_shuffle_xor(value, width - 3) == value_of(item ^ width - 3));
        CHECK(sub_group_rotate(value, -37) == value_of(first + (lane + width - 37) % width));
        CHECK(sub_group_clustered_rotate(value, 41, 64) == value_of(item / 64 * 64 + (item + 41) % 64));
        CHECK(sub_group_clustered_reduce_add(value, 32) == FOLD(ulong, add, 0, item & ~31, (item | 31) + 1, true));
        CHECK(sub_group_clustered_reduce_max((int)value, 64) == FOLD(int, max, INT_MIN, item & ~63, (item | 63) + 1, true));

        // PTX's warps are 32 of these lanes.
        uint votes, moved, warp;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }" : "=r"(votes) : "r"((uint)is_chosen(item)));
        asm volatile("shfl.sync.bfly.b32 %0, %1, 17, 31, -1;" : "=r"(moved) : "r"(item));
        asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
        CHECK(votes == mask(0, 32, item & ~31, true).x && moved == (item ^ 17) && warp == item / 32);
    }

    FOLDS(sub_group_, uint, add, 0, first, end, true);
    FOLDS(sub_group_, long, min, LONG_MAX, first, end, true);
    if (is_chosen(item)) {
        FOLDS(sub_group_non_uniform_, ulong, xor, 0, first, end, is_chosen(other));
        CHECK(sub_group_elect() == (sub_group_broadcast_first(item) == item));
    }

    FOLDS(work_group_, ulong, add, 0, 0, items, true);
    FOLDS(work_group_, int, max, INT_MIN, 0, items, true);
    CHECK(work_group_broadcast(value, 7, 13) == value_of(137));
    CHECK(work_group_any(item == 149) && !work_group_all(item != 127));
    out[item] = failed;
}
