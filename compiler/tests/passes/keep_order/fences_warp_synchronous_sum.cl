// A fence goes before each load that may see another's store. No store needs one, since it depends on the loads before
// it.

kernel void k(global int *out, local int *sums) {
    size_t i = get_local_id(0);
    sums[i] = out[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 4) {
        sums[i] += sums[i + 4];
        sums[i] += sums[i + 2];
        sums[i] += sums[i + 1];
    }
    if (i == 0) *out = sums[0];
}

// Expected:
//     %v15 = getelementptr inbounds nuw i32, ptr addrspace(3) %v2, i64 %v14
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     %v16 = load i32, ptr addrspace(3) %v15, align 4
//   ...
//     %v20 = getelementptr inbounds nuw i32, ptr addrspace(3) %v2, i64 %v19
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     %v21 = load i32, ptr addrspace(3) %v20, align 4
//   ...
//     %v24 = icmp eq i64 %v4, 0
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     br i1 %v24, label %b4, label %b5
//   ...
//   !scoria.must_keep
// + ; k: work-items may exchange values
