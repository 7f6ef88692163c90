// A variant may try a loop with one turn at a time.
// Run: --kernel k --variant 64 --fact unrolling=Less

kernel void k(volatile global int *p, int turns) {
    for (int turn = 0; turn < turns; turn++) *p = turn;
}

// Expected:
//     %v3 = and i32 %v2, -16
// -   br label %b2
// - b2:
// -   %v4 = phi i32 [ 0, %b1 ], [ %v6, %b3 ]
// -   %v5 = icmp slt i32 %v4, %v3
// +   %v5 = icmp sgt i32 %v2, 15
//     br i1 %v5, label %b3, label %b4
//   b3:
// +   %v4 = phi i32 [ %v6, %b3 ], [ 0, %b1 ]
//     store volatile i32 %v4, ptr addrspace(1) %v1, align 4
//     %v6 = add nuw nsw i32 %v4, 1
// -   br label %b2
// +   %exitcond.not = icmp eq i32 %v6, %v3
// +   br i1 %exitcond.not, label %b4, label %b3
//   b4:
//   ...
//   !scoria.must_keep
// + !scoria.unrolls_little
