// Frames past the device's room get an index that seems to change in each turn, and so do the ids.
// Run: --device tuning.frame_bytes_in_registers=0

__attribute__((cold)) void put(global int *p, int x) { p[get_local_id(0)] += x; }
kernel void k(global int *p) { put(p, p[0]); put(p, p[1]); }

// Expected:
//   define void @entry.k() {
// + block1:
// +   %new1 = alloca [6 x i32], align 4
// +   %new2 = call i32 @scoria.parameter(i64 10, i32 0) ; Zero
// +   %new3 = and i32 %new2, 3
// +   %new4 = getelementptr [4 x i8], ptr %new1, i32 %new3
// +   %new5 = getelementptr i8, ptr %new4, i32 4
// +   %new6 = getelementptr i8, ptr %new4, i32 8
// +   br label %b1
//   b1:
//   ...
//     %v2 = load i32, ptr addrspace(1) %v1, align 4
// -   call void @entry.k.put.3(ptr addrspace(1) %v1, i32 %v2)
// -   %v3 = getelementptr i8, ptr addrspace(1) %v1, i64 4
// +   store i32 %v2, ptr %new5, align 4
// +   store i32 1, ptr %new6, align 4
// +   br label %block4
// + block2:
// +   %new7 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// +   %v3 = getelementptr i8, ptr addrspace(1) %new7, i64 4
//     %v4 = load i32, ptr addrspace(1) %v3, align 4
// -   call void @entry.k.put.3(ptr addrspace(1) %v1, i32 %v4)
// +   %new8 = getelementptr i8, ptr %new20, i32 4
// +   store i32 %v4, ptr %new8, align 4
// +   %new9 = getelementptr i8, ptr %new20, i32 8
// +   store i32 2, ptr %new9, align 4
// +   br label %block5
// + block3:
//     ret void
// - }
// - define void @entry.k.put.3(ptr addrspace(1) %v1, i32 %v2) {
// + block4:
// +   br label %block6
//   b1:
// +   %new10 = getelementptr i8, ptr %new20, i32 4
// +   %new11 = load i32, ptr %new10, align 4
//     %v3 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// -   %v4 = call range(i32 0, 1024) i32 @scoria.builtin(i32 1, i32 0) ; LocalId(0)
// -   %v5 = sext i32 %v4 to i64
// +   %new12 = call range(i32 0, 1024) i32 @scoria.builtin(i32 1, i32 0) ; LocalId(0)
// +   %new13 = or i32 %new12, %new19
// +   %v5 = sext i32 %new13 to i64
//     %v6 = getelementptr [4 x i8], ptr addrspace(1) %v3, i64 %v5
//     %v7 = load i32, ptr addrspace(1) %v6, align 4
// -   %v8 = add nsw i32 %v7, %v2
// +   %v8 = add nsw i32 %v7, %new11
//     store i32 %v8, ptr addrspace(1) %v6, align 4
// -   ret void
// +   %new14 = getelementptr i8, ptr %new20, i32 8
// +   %new15 = load i32, ptr %new14, align 4
// +   br label %block5
// + block5:
// +   %.0 = phi i32 [ %new15, %b1 ], [ 0, %block2 ], [ %.1, %block6 ]
// +   %new16 = call i32 @__scoria_op(i32 203, i32 %.0, i32 0, i32 31)
// +   %new17 = icmp ult i32 %new16, 2
// +   br i1 %new17, label %block6, label %block8
// + block6:
// +   %.1 = phi i32 [ 0, %block4 ], [ %new16, %block5 ]
// +   %new18 = call i32 @scoria.least(i32 %.1)
// +   %new19 = and i32 %new18, %new3
// +   %new20 = getelementptr [4 x i8], ptr %new1, i32 %new19
// +   %new21 = icmp eq i32 %.1, %new18
// +   br i1 %new21, label %block7, label %block5
// + block7:
// +   %new22 = icmp eq i32 %new18, 0
// +   br i1 %new22, label %b1, label %block9
// + block8:
// +   br label %block3
// + block9:
// +   br label %block2
//   }
