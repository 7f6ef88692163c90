// On other GPUs than NVIDIA's, a loop of unknown length gets several turns in one only in a variant that is on trial.
// Run: --driver other-gpu

kernel void k(global float *p, int n) {
    float sum = 0;
    for (int i = 1; i < n; i++) sum += p[i];
    *p = sum;
}

// Expected:
//     %v2 = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
// -   br label %b2
// - b2:
// -   %v3 = phi float [ 0.000000e+00, %b1 ], [ %v9, %b3 ]
// -   %v4 = phi i32 [ 1, %b1 ], [ %v10, %b3 ]
// -   %v5 = icmp slt i32 %v4, %v2
// +   %v5 = icmp sgt i32 %v2, 1
//     br i1 %v5, label %b3, label %b4
//   b3:
// +   %v4 = phi i32 [ %v10, %b3 ], [ 1, %b1 ]
// +   %v3 = phi float [ %v9, %b3 ], [ 0.000000e+00, %b1 ]
//     %v6 = zext nneg i32 %v4 to i64
//   ...
//     %v10 = add nuw nsw i32 %v4, 1
// -   br label %b2
// +   %exitcond.not = icmp eq i32 %v10, %v2
// +   br i1 %exitcond.not, label %b4, label %b3
//   b4:
// -   store float %v3, ptr addrspace(1) %v1, align 4
// +   %v3.lcssa = phi float [ 0.000000e+00, %b1 ], [ %v9, %b3 ]
// +   store float %v3.lcssa, ptr addrspace(1) %v1, align 4
//     ret void
//   ...
//   !scoria.must_keep
// + !scoria.unrolls_little
// + !scoria.unrolls_innermost
