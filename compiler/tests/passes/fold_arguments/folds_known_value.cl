// A known argument becomes a constant, and another stays a parameter.
// Run: --kernel k --variant 64 --fact folds_values=true --fact arguments.1.value=32

kernel void k(global int *p, int n, int m) { *p = n + m; }

// Expected:
//     %v1 = call align 16 ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// -   %v2 = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
// -   %v3 = and i32 %v2, -16
// +   %v3 = and i32 32, -16
//     %v4 = call i32 @scoria.parameter(i64 512, i32 0) ; Argument(2)
