// A jump makes no copy of a struct that is passed by value, so the routine does.

typedef struct { int a[4]; } Row;
__attribute__((cold)) int pick(Row row, int i) { row.a[0] = 1; return row.a[i]; }
kernel void k(global Row *rows, global int *p) { p[0] = pick(rows[0], p[0]) + pick(rows[1], p[1]); }

// Expected:
//     call void @llvm.memcpy.p0.p1.i64(ptr align 4 %v1, ptr addrspace(1) align 4 %v3, i64 16, i1 false)
// -   %v6 = call i32 @entry.k.pick.1(ptr byval(%struct.Row) align 4 %v1, i32 %v5)
// +   %v6 = call i32 @entry.k.pick.1(ptr align 4 %v1, i32 %v5)
//     call void @llvm.lifetime.end.p0(ptr %v1)
//   ...
//     call void @llvm.memcpy.p0.p1.i64(ptr align 4 %v2, ptr addrspace(1) align 4 %v7, i64 16, i1 false)
// -   %v10 = call i32 @entry.k.pick.1(ptr byval(%struct.Row) align 4 %v2, i32 %v9)
// +   %v10 = call i32 @entry.k.pick.1(ptr align 4 %v2, i32 %v9)
//     call void @llvm.lifetime.end.p0(ptr %v2)
//   ...
//   }
// - define i32 @entry.k.pick.1(ptr byval(%struct.Row) align 4 %v1, i32 %v2) {
// + define i32 @entry.k.pick.1(ptr align 4 %v1, i32 %v2) {
//   b1:
// -   store i32 1, ptr %v1, align 4
// +   %new1 = alloca %struct.Row, align 4
// +   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %new1, ptr align 4 %v1, i64 16, i1 false)
// +   store i32 1, ptr %new1, align 4
//     %v3 = sext i32 %v2 to i64
// -   %v4 = getelementptr inbounds [4 x i32], ptr %v1, i64 0, i64 %v3
// +   %v4 = getelementptr inbounds [4 x i32], ptr %new1, i64 0, i64 %v3
//     %v5 = load i32, ptr %v4, align 4
