// In a fused kernel, a load takes the value that was stored, and only a store that is overwritten goes.
// Run: --kernel first --variant 64 --arrays 0=0,1=1 --arrays 0=2,1=0 --arrays 0=0,1=2 --passes fuse,lower_work_items,mark_aliases

#define KERNEL(name, k) kernel void name(global int *out, global const int *in) { \
    out[get_global_id(0)] = in[get_global_id(0)] ^ k; }
KERNEL(first, 1) KERNEL(second, 2) KERNEL(third, 3)

// Expected:
//     %v1 = call range(i32 0, 2147483647) i32 @scoria.builtin(i32 0, i32 0) ; GlobalId(0)
// -   %v2 = zext i32 %v1 to i64
// +   %v2 = zext nneg i32 %v1 to i64
//     %v3 = call ptr addrspace(1) @scoria.parameter(i64 1792, i32 0) ; Argument(7)
//   ...
//     %v5 = load i32, ptr addrspace(1) %v4, align 4, !alias.scope !4, !noalias !7
// -   %v6 = xor i32 %v5, 1
// +   %v5.fr = freeze i32 %v5
// +   %v6 = xor i32 %v5.fr, 1
//     %v7 = call ptr addrspace(1) @scoria.parameter(i64 1536, i32 0) ; Argument(6)
//     %v8 = getelementptr [4 x i8], ptr addrspace(1) %v7, i64 %v2
// -   store i32 %v6, ptr addrspace(1) %v8, align 4, !alias.scope !16, !noalias !17
//     %v9 = call i32 @scoria.parameter(i64 10, i32 0) ; Zero
// -   %v10 = freeze i32 %v6
// -   %v11 = add i32 %v10, %v9
// +   %v9.fr = freeze i32 %v9
// +   %v11 = add i32 %v6, %v9.fr
//     %v12 = xor i32 %v11, 2
//   ...
//     %v14 = getelementptr [4 x i8], ptr addrspace(1) %v13, i64 %v2
// -   store i32 %v12, ptr addrspace(1) %v14, align 4, !alias.scope !18, !noalias !19
// -   %v15 = freeze i32 %v12
// -   %v16 = add i32 %v15, %v9
// +   store i32 %v12, ptr addrspace(1) %v14, align 4, !alias.scope !16, !noalias !17
// +   %v16 = add i32 %v12, %v9.fr
//     %v17 = xor i32 %v16, 3
// -   store i32 %v17, ptr addrspace(1) %v8, align 4, !alias.scope !16, !noalias !17
// +   store i32 %v17, ptr addrspace(1) %v8, align 4, !alias.scope !18, !noalias !19
//     ret void
