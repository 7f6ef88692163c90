// The next row's terms overwrite the sum that some work-items have yet to read.

kernel void k(global float *p, int rows, local float *sums) {
    uint i = get_local_id(0);
    for (int row = 0; row < rows; row++) {
        sums[i] = p[row * 64 + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[row * 64 + i] = sums[0];
    }
}

// Expected:
//     %v15 = getelementptr inbounds nuw float, ptr addrspace(3) %v3, i64 %v14
// +   call void @scoria.control_barrier(i32 2, i32 2, i32 24840)
//     store float %v13, ptr addrspace(3) %v15, align 4
