// What is written is copied in and out, and what is only read is copied in.

__attribute__((cold)) void step(int *to, const int *from, int n) {
    if (n & 1) *to += *from;
    if (n & 2) *to *= *from;
}
kernel void k(global int *p, int n) { int a = p[0], b = p[1]; step(&a, &b, n); step(&a, &b, n + 1); p[0] = a; }

// Expected:
//   b1:
// +   %new1 = alloca [1 x i32], align 16
// +   %new2 = getelementptr i8, ptr %new1, i32 0
// +   %new3 = getelementptr i8, ptr %v2, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new2, ptr align 4 %new3, i64 4, i1 false)
// +   %new4 = alloca [1 x i32], align 16
// +   %new5 = getelementptr i8, ptr %new4, i32 0
// +   %new6 = getelementptr i8, ptr %v1, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new5, ptr align 4 %new6, i64 4, i1 false)
//     %v4 = and i32 %v3, 1
//   ...
//   b2:
// -   %v6 = load i32, ptr %v2, align 4
// -   %v7 = load i32, ptr %v1, align 4
// +   %v6 = load i32, ptr %new1, align 4
// +   %v7 = load i32, ptr %new4, align 4
//     %v8 = add nsw i32 %v7, %v6
// -   store i32 %v8, ptr %v1, align 4
// +   store i32 %v8, ptr %new4, align 4
//     br label %b3
//   ...
//   b4:
// -   %v11 = load i32, ptr %v2, align 4
// -   %v12 = load i32, ptr %v1, align 4
// +   %v11 = load i32, ptr %new1, align 4
// +   %v12 = load i32, ptr %new4, align 4
//     %v13 = mul nsw i32 %v12, %v11
// -   store i32 %v13, ptr %v1, align 4
// +   store i32 %v13, ptr %new4, align 4
//     br label %b5
//   b5:
// +   %new7 = getelementptr i8, ptr %v1, i32 0
// +   %new8 = getelementptr i8, ptr %new4, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new7, ptr align 4 %new8, i64 4, i1 false)
//     ret void
