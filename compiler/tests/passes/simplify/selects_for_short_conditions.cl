// Both sides of `||` and the short arm are computed, with no branch.

kernel void k(global int *p, int key, int place) {
    int other = p[0], count = p[1];
    if (other < key || (other == key && count + 3 < place)) count = count * 5 + 1;
    p[3] = count;
}

// Expected:
//     %v4 = load i32, ptr addrspace(1) %v1, align 4
// -   %v5 = getelementptr inbounds i32, ptr addrspace(1) %v1, i64 1
// +   %v5 = getelementptr inbounds nuw i8, ptr addrspace(1) %v1, i64 4
//     %v6 = load i32, ptr addrspace(1) %v5, align 4
//   ...
//     %v15 = select i1 %v12, i32 %v14, i32 %v6
// -   %v16 = getelementptr inbounds i32, ptr addrspace(1) %v1, i64 3
// +   %v16 = getelementptr inbounds nuw i8, ptr addrspace(1) %v1, i64 12
//     store i32 %v15, ptr addrspace(1) %v16, align 4
