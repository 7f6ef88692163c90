// The first pointer leads to one of two variables, which can both stay in registers if the caller copies them.

__attribute__((cold)) void step(int *to, int n) {
    if (n & 1) *to += 3;
    if (n & 2) *to *= 5;
}
kernel void k(global int *p, int n) { int a = p[0], b = p[1]; step(&a, n); step(&b, n + 1); p[0] = a - b; }

// Expected:
// + @scoria.passed.0.entry.k.step.1 = external global [1 x i32], align 16
//   define void @entry.k() {
//   ...
//     store i32 %v7, ptr %v2, align 4
// -   call void @entry.k.step.1(ptr %v1, i32 %v4)
// +   %new1 = getelementptr i8, ptr %v1, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 @scoria.passed.0.entry.k.step.1, ptr align 4 %new1, i64 4, i1 false)
// +   call void @entry.k.step.1(ptr @scoria.passed.0.entry.k.step.1, i32 %v4)
// +   %new2 = getelementptr i8, ptr %v1, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new2, ptr align 4 @scoria.passed.0.entry.k.step.1, i64 4, i1 false)
//     %v8 = add nsw i32 %v4, 1
// -   call void @entry.k.step.1(ptr %v2, i32 %v8)
// +   %new3 = getelementptr i8, ptr %v2, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 @scoria.passed.0.entry.k.step.1, ptr align 4 %new3, i64 4, i1 false)
// +   call void @entry.k.step.1(ptr @scoria.passed.0.entry.k.step.1, i32 %v8)
// +   %new4 = getelementptr i8, ptr %v2, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new4, ptr align 4 @scoria.passed.0.entry.k.step.1, i64 4, i1 false)
//     %v9 = load i32, ptr %v1, align 4
//   ...
//   b1:
// +   %new1 = alloca [1 x i32], align 16
// +   %new2 = getelementptr i8, ptr %new1, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new2, ptr align 4 @scoria.passed.0.entry.k.step.1, i64 4, i1 false)
//     %v3 = and i32 %v2, 1
//   ...
//   b2:
// -   %v5 = load i32, ptr %v1, align 4
// +   %v5 = load i32, ptr %new1, align 4
//     %v6 = add nsw i32 %v5, 3
// -   store i32 %v6, ptr %v1, align 4
// +   store i32 %v6, ptr %new1, align 4
//     br label %b3
//   ...
//   b4:
// -   %v9 = load i32, ptr %v1, align 4
// +   %v9 = load i32, ptr %new1, align 4
//     %v10 = mul nsw i32 %v9, 5
// -   store i32 %v10, ptr %v1, align 4
// +   store i32 %v10, ptr %new1, align 4
//     br label %b5
//   b5:
// +   %new3 = getelementptr i8, ptr %new1, i32 0
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 @scoria.passed.0.entry.k.step.1, ptr align 4 %new3, i64 4, i1 false)
//     ret void
