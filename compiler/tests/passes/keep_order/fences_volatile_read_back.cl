// A work-item reads its bin back, to see whether another has written there too.

kernel void k(global uint *p) {
    volatile local uint bins[2][8];
    uint i = get_local_id(0), bin = p[i];
    bins[i / 32][bin] = i;
    p[i] = bins[i / 32][bin];
}

// Expected:
//     store volatile i32 %v4, ptr addrspace(3) %v12, align 4
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     %v13 = load volatile i32, ptr addrspace(3) %v12, align 4
