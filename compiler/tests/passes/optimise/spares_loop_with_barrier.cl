// On other GPUs than NVIDIA's, a loop with a barrier is unrolled only in a variant that is on trial.
// Run: --driver other-gpu

kernel void k(local int *p) {
    for (int step = 4; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_local_id(0)] = step;
    }
}

// Expected:
//     %v1 = call align 16 ptr addrspace(3) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// -   br label %b2
// - b2:
// +   %v4 = call range(i32 0, 1024) i32 @scoria.builtin(i32 1, i32 0) ; LocalId(0)
// +   %v5 = getelementptr inbounds nuw i32, ptr addrspace(3) %v1, i32 %v4
// +   br label %b3
// + b3:
//     %v2 = phi i32 [ 4, %b1 ], [ %v6, %b3 ]
// -   %v3 = icmp sgt i32 %v2, 0
// -   br i1 %v3, label %b3, label %b4
// - b3:
//     call void @scoria.control_barrier(i32 2, i32 2, i32 24840)
// -   %v4 = call range(i32 0, 1024) i32 @scoria.builtin(i32 1, i32 0) ; LocalId(0)
// -   %v5 = getelementptr inbounds nuw i32, ptr addrspace(3) %v1, i32 %v4
//     store i32 %v2, ptr addrspace(3) %v5, align 4
//     %v6 = lshr i32 %v2, 1
// -   br label %b2
// +   %v3.not = icmp eq i32 %v6, 0
// +   br i1 %v3.not, label %b4, label %b3
//   b4:
//   ...
//   !scoria.must_keep
// + !scoria.unrolls_little
// + !scoria.unrolls_innermost
