// Both calls pass a global pointer.
// Run: --options -cl-std=CL2.0

__attribute__((cold)) void bump(int *p) { ++*p; }
kernel void k(global int *p, global int *q) { bump(p); bump(q + 1); }

// Expected:
//   b1:
// -   %v2 = load i32, ptr addrspace(4) %v1, align 4
// +   %new1 = addrspacecast ptr addrspace(4) %v1 to ptr addrspace(1)
// +   %new2 = addrspacecast ptr addrspace(1) %new1 to ptr addrspace(4)
// +   %v2 = load i32, ptr addrspace(4) %new2, align 4
//     %v3 = add nsw i32 %v2, 1
// -   store i32 %v3, ptr addrspace(4) %v1, align 4
// +   store i32 %v3, ptr addrspace(4) %new2, align 4
//     ret void
