// A step of a reduction loads only the neighbour's sum.
// Run: --kernel k --variant 64 --fact most_lanes=1

kernel void k(global int *data) {
    local int sums[64];
    int id = get_local_id(0);
    sums[id] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 32) sums[id] += sums[id + 32];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[id] = sums[id];
}

// Expected:
//     %v9 = load i32, ptr addrspace(3) %v8, align 4
// -   %v10 = load i32, ptr addrspace(3) %v6, align 4
// -   %v11 = add nsw i32 %v10, %v9
// +   %v11 = add nsw i32 %v5, %v9
//     store i32 %v11, ptr addrspace(3) %v6, align 4
//   ...
//   b3:
// +   %.0 = phi i32 [ %v11, %b2 ], [ %v5, %b1 ]
//     call void @scoria.control_barrier(i32 2, i32 2, i32 24840)
// -   %v12 = load i32, ptr addrspace(3) %v6, align 4
// -   store i32 %v12, ptr addrspace(1) %v4, align 4, !alias.scope !4
// +   store i32 %.0, ptr addrspace(1) %v4, align 4, !alias.scope !4
//     ret void
