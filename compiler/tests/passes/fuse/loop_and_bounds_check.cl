// The loop and the test go, and the array that the first kernel wrote is hidden from the second.
// Run: --arrays 0=0,2=1 --arrays 0=1,1=0

kernel void first(global float *out, long start, global const float *in, long n) {
    for (long i = get_global_id(0); i < n; i += get_global_size(0)) out[start + i] = in[i] * 3;
}

kernel void second(global float *out, global const float *in, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i] + i;
}

// Expected:
// - define void @entry.first() {
// - b1:
// -   %v1 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// -   %v2 = call i64 @scoria.parameter(i64 256, i32 0) ; Argument(1)
// -   %v3 = call ptr addrspace(1) @scoria.parameter(i64 512, i32 0) ; Argument(2)
// -   %v4 = call i64 @scoria.parameter(i64 768, i32 0) ; Argument(3)
// -   %v5 = call i64 @__scoria_item(i32 0, i32 0)
// -   br label %b2
// - b2:
// -   %v6 = phi i64 [ %v5, %b1 ], [ %v14, %b3 ]
// -   %v7 = icmp slt i64 %v6, %v4
// -   br i1 %v7, label %b3, label %b4
// - b3:
// -   %v8 = getelementptr inbounds float, ptr addrspace(1) %v3, i64 %v6
// -   %v9 = load float, ptr addrspace(1) %v8, align 4
// -   %v10 = fmul float %v9, 3.000000e+00
// -   %v11 = add nsw i64 %v2, %v6
// -   %v12 = getelementptr inbounds float, ptr addrspace(1) %v1, i64 %v11
// -   store float %v10, ptr addrspace(1) %v12, align 4
// -   %v13 = call i64 @__scoria_item(i32 3, i32 0)
// -   %v14 = add i64 %v6, %v13
// -   br label %b2
// - b4:
// -   ret void
// - }
// - define void @entry.second() {
// - b1:
// -   %v1 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// -   %v2 = call ptr addrspace(1) @scoria.parameter(i64 256, i32 0) ; Argument(1)
// -   %v3 = call i32 @scoria.parameter(i64 512, i32 0) ; Argument(2)
// -   %v4 = call i64 @__scoria_item(i32 0, i32 0)
// -   %v5 = trunc i64 %v4 to i32
// -   %v6 = icmp slt i32 %v5, %v3
// -   br i1 %v6, label %b2, label %b3
// - b2:
// -   %v7 = sext i32 %v5 to i64
// -   %v8 = getelementptr inbounds float, ptr addrspace(1) %v2, i64 %v7
// -   %v9 = load float, ptr addrspace(1) %v8, align 4
// -   %v10 = sitofp i32 %v5 to float
// -   %v11 = fadd float %v9, %v10
// -   %v12 = getelementptr inbounds float, ptr addrspace(1) %v1, i64 %v7
// -   store float %v11, ptr addrspace(1) %v12, align 4
// -   br label %b3
// - b3:
// + define void @entry.fused() {
// + b12:
// +   %new1 = call i64 @__scoria_item(i32 0, i32 0)
// +   %new2 = call ptr addrspace(1) @scoria.parameter(i64 2048, i32 0) ; Argument(8)
// +   %new3 = getelementptr [4 x i8], ptr addrspace(1) %new2, i64 %new1
// +   %new4 = load float, ptr addrspace(1) %new3, align 4
// +   %v101 = fmul float %new4, 3.000000e+00
// +   %new5 = call ptr addrspace(1) @scoria.parameter(i64 1792, i32 0) ; Argument(7)
// +   %new6 = getelementptr [4 x i8], ptr addrspace(1) %new5, i64 %new1
// +   store float %v101, ptr addrspace(1) %new6, align 4
// +   %new7 = trunc i64 %new1 to i32
// +   %new8 = call i32 @scoria.parameter(i64 10, i32 0) ; Zero
// +   %new9 = bitcast float %v101 to i32
// +   %new10 = freeze i32 %new9
// +   %new11 = add i32 %new10, %new8
// +   %new12 = bitcast i32 %new11 to float
// +   %v10 = sitofp i32 %new7 to float
// +   %v11 = fadd float %new12, %v10
// +   store float %v11, ptr addrspace(1) %new3, align 4
//     ret void
//   ...
//   !scoria.must_keep
// - ; first: elements are Looped(Amount(0, [(1, [3])]))
// - ; first: argument 0 reaches Element { offset: Amount(0, [(4, [1])]), stride: Amount(4, []), bytes: 4, writes: true }
// - ; first: argument 2 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: false }
// - ; second: elements are ItemsBelow(Amount(0, [(1, [2])]))
// - ; second: argument 0 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: true }
// - ; second: argument 1 reaches Element { offset: Amount(0, []), stride: Amount(4, []), bytes: 4, writes: false }
