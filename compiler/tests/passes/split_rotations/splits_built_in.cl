// The built-in function is a rotation that this pass knows.

kernel void k(global ulong *p) { *p = rotate(*p, 8ul); }

// Expected:
//     %v2 = load i64, ptr addrspace(1) %v1, align 8
// -   %v3 = call i64 @llvm.fshl.i64(i64 %v2, i64 %v2, i64 8)
// -   store i64 %v3, ptr addrspace(1) %v1, align 8
// +   %new1 = lshr i64 %v2, 32
// +   %new2 = trunc i64 %new1 to i32
// +   %new3 = trunc i64 %v2 to i32
// +   %new4 = insertelement <2 x i32> poison, i32 %new2, i32 0
// +   %new5 = insertelement <2 x i32> %new4, i32 %new3, i32 1
// +   %new6 = bitcast <2 x i32> %new5 to i64
// +   %new7 = lshr i64 %new6, 24
// +   %new8 = trunc i64 %new7 to i32
// +   %new9 = lshr i64 %v2, 24
// +   %new10 = trunc i64 %new9 to i32
// +   %new11 = insertelement <2 x i32> poison, i32 %new8, i32 0
// +   %new12 = insertelement <2 x i32> %new11, i32 %new10, i32 1
// +   %new13 = bitcast <2 x i32> %new12 to i64
// +   store i64 %new13, ptr addrspace(1) %v1, align 8
//     ret void
