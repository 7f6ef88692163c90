// Four loads in each turn leave room for two turns in one.
// Run: --kernel k --variant 64 --fact most_lanes=1

kernel void k(global const int *a, global const int *b, global const int *c, global int *d, int n, int step) {
    int i = get_local_id(0);
    do d[i] += a[i] + b[i] + c[i];
    while ((i += step) < n);
}

// Expected:
//     %v9 = call range(i32 0, 64) i32 @scoria.builtin(i32 1, i32 0) ; LocalId(0)
// -   br label %b2
// +   br label %block1
//   b2:
// -   %v10 = phi i32 [ %v9, %b1 ], [ %v23, %b2 ]
// -   %v11 = sext i32 %v10 to i64
// +   %new1 = phi i32 [ %new2, %block1 ], [ %v23, %b2 ]
// +   %v11 = sext i32 %new1 to i64
//     %v12 = getelementptr [4 x i8], ptr addrspace(1) %v1, i64 %v11
//   ...
//     store i32 %v22, ptr addrspace(1) %v20, align 4, !alias.scope !17, !noalias !18
// -   %v23 = add nsw i32 %v10, %v8
// +   %v23 = add nsw i32 %new1, %v8
//     %v24 = icmp slt i32 %v23, %v6
//   ...
//     ret void
// + block1:
// +   %new2 = phi i32 [ %v9, %b1 ], [ %new29, %block2 ]
// +   %new3 = add nsw i32 %new2, %v8
// +   %new4 = icmp slt i32 %new3, %v6
// +   br i1 %new4, label %block2, label %b2
// + block2:
// +   %new5 = sext i32 %new2 to i64
// +   %new6 = getelementptr [4 x i8], ptr addrspace(1) %v1, i64 %new5
// +   %new7 = load i32, ptr addrspace(1) %new6, align 4, !alias.scope !4, !noalias !7
// +   %new8 = getelementptr [4 x i8], ptr addrspace(1) %v2, i64 %new5
// +   %new9 = load i32, ptr addrspace(1) %new8, align 4, !alias.scope !13, !noalias !14
// +   %new10 = add nsw i32 %new9, %new7
// +   %new11 = getelementptr [4 x i8], ptr addrspace(1) %v3, i64 %new5
// +   %new12 = load i32, ptr addrspace(1) %new11, align 4, !alias.scope !15, !noalias !16
// +   %new13 = add nsw i32 %new10, %new12
// +   %new14 = getelementptr [4 x i8], ptr addrspace(1) %v4, i64 %new5
// +   %new15 = load i32, ptr addrspace(1) %new14, align 4, !alias.scope !17, !noalias !18
// +   %new16 = add nsw i32 %new13, %new15
// +   store i32 %new16, ptr addrspace(1) %new14, align 4, !alias.scope !17, !noalias !18
// +   %new17 = sext i32 %new3 to i64
// +   %new18 = getelementptr [4 x i8], ptr addrspace(1) %v1, i64 %new17
// +   %new19 = load i32, ptr addrspace(1) %new18, align 4, !alias.scope !4, !noalias !7
// +   %new20 = getelementptr [4 x i8], ptr addrspace(1) %v2, i64 %new17
// +   %new21 = load i32, ptr addrspace(1) %new20, align 4, !alias.scope !13, !noalias !14
// +   %new22 = add nsw i32 %new21, %new19
// +   %new23 = getelementptr [4 x i8], ptr addrspace(1) %v3, i64 %new17
// +   %new24 = load i32, ptr addrspace(1) %new23, align 4, !alias.scope !15, !noalias !16
// +   %new25 = add nsw i32 %new22, %new24
// +   %new26 = getelementptr [4 x i8], ptr addrspace(1) %v4, i64 %new17
// +   %new27 = load i32, ptr addrspace(1) %new26, align 4, !alias.scope !17, !noalias !18
// +   %new28 = add nsw i32 %new25, %new27
// +   store i32 %new28, ptr addrspace(1) %new26, align 4, !alias.scope !17, !noalias !18
// +   %new29 = add nsw i32 %new3, %v8
// +   %new30 = icmp slt i32 %new29, %v6
// +   br i1 %new30, label %block1, label %b3
//   }
