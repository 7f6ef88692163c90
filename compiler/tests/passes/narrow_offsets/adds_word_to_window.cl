// The row's product is done in 32 bits, and neighbours differ only in their constants.
// Run: --kernel k --variant 64 --fact most_lanes=1 --fact arguments.0.small=true

kernel void k(global int *p, ulong width) {
    size_t i = get_global_id(1) * width + get_global_id(0);
    p[i] = p[i - 9];
}

// Expected:
//   b1:
// -   %v1 = call align 16 ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
//     %v2 = call i64 @scoria.parameter(i64 256, i32 0) ; Argument(1)
// -   %v3 = and i64 %v2, -16
// +   %new1 = trunc i64 %v2 to i32
// +   %new2 = and i32 %new1, -16
//     %v4 = call range(i32 0, 2147483647) i32 @scoria.builtin(i32 0, i32 0) ; GlobalId(0)
//     %v5 = call range(i32 0, 2147483647) i32 @scoria.builtin(i32 0, i32 1) ; GlobalId(1)
// -   %v6 = zext nneg i32 %v5 to i64
// -   %v7 = mul i64 %v3, %v6
// -   %v8 = getelementptr [4 x i8], ptr addrspace(1) %v1, i64 %v7
// -   %v9 = sext i32 %v4 to i64
// -   %v10 = getelementptr [4 x i8], ptr addrspace(1) %v8, i64 %v9
// -   %v11 = getelementptr i8, ptr addrspace(1) %v10, i64 -36
// -   %v12 = load i32, ptr addrspace(1) %v11, align 4, !alias.scope !4, !noalias !7
// -   store i32 %v12, ptr addrspace(1) %v10, align 4, !alias.scope !4, !noalias !7
// +   %new3 = mul i32 %new2, %v5
// +   %new4 = mul i32 %new3, 4
// +   %new5 = add i32 %new4, -2147483648
// +   %new6 = mul i32 %v4, 4
// +   %new7 = add i32 %new6, %new5
// +   %new8 = call ptr addrspace(1) @scoria.parameter(i64 16, i32 0) ; Window(0)
// +   %new9 = zext i32 %new7 to i64
// +   %new10 = getelementptr i8, ptr addrspace(1) %new8, i64 %new9
// +   %new11 = getelementptr i8, ptr addrspace(1) %new10, i64 -36
// +   %v12 = load i32, ptr addrspace(1) %new11, align 4, !alias.scope !4, !noalias !7
// +   %new12 = call ptr addrspace(1) @scoria.parameter(i64 16, i32 0) ; Window(0)
// +   %new13 = zext i32 %new7 to i64
// +   %new14 = getelementptr i8, ptr addrspace(1) %new12, i64 %new13
// +   store i32 %v12, ptr addrspace(1) %new14, align 4, !alias.scope !4, !noalias !7
//     ret void
