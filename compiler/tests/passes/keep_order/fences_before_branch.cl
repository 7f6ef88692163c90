// No work-item takes both branches, so only a fence between them keeps them from becoming the sides of one.

kernel void k(global int *p) {
    local int value;
    uint i = get_local_id(0);
    if (i < 1) value = p[0];
    if (i > 6) p[i] = value;
}

// Expected:
//     %v7 = icmp ugt i32 %v4, 6
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     br i1 %v7, label %b4, label %b5
//   ...
//   !scoria.must_keep
// + ; k: work-items may exchange values
