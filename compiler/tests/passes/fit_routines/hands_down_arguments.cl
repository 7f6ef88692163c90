// The buffer and the factor are the same in both calls, and the index is not.

__attribute__((cold)) void scale(global int *p, int factor, int index) { p[index] *= factor; }
kernel void k(global int *p) { scale(p, 3, 0); scale(p, 3, 5); }

// Expected:
//   b1:
// +   %new1 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
//     %v4 = sext i32 %v3 to i64
// -   %v5 = getelementptr inbounds i32, ptr addrspace(1) %v1, i64 %v4
// +   %v5 = getelementptr inbounds i32, ptr addrspace(1) %new1, i64 %v4
//     %v6 = load i32, ptr addrspace(1) %v5, align 4
// -   %v7 = mul nsw i32 %v6, %v2
// +   %v7 = mul nsw i32 %v6, 3
//     store i32 %v7, ptr addrspace(1) %v5, align 4
