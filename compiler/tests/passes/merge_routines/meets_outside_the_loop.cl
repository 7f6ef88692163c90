// Work-items leave the loop for the barrier between two calls, and then come back.

__attribute__((cold)) void bump(global int *p) { ++*p; }
kernel void k(global int *p) { bump(p); barrier(CLK_GLOBAL_MEM_FENCE); bump(p + 1); }

// Expected:
//   define void @entry.k() {
// + block1:
// +   %new1 = alloca [7 x i32], align 4
// +   %new2 = getelementptr i8, ptr %new1, i32 4
// +   %new3 = getelementptr i8, ptr %new1, i32 12
// +   br label %b1
//   b1:
//     %v1 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// -   call void @entry.k.bump.3(ptr addrspace(1) %v1)
// -   call void @scoria.control_barrier(i32 2, i32 2, i32 24904)
// -   %v2 = getelementptr i8, ptr addrspace(1) %v1, i64 4
// -   call void @entry.k.bump.3(ptr addrspace(1) nonnull %v2)
// +   store ptr addrspace(1) %v1, ptr %new2, align 4
// +   store i32 1, ptr %new3, align 4
// +   br label %block5
// + block2:
// +   br label %block6
// + block3:
// +   %new4 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// +   %v2 = getelementptr i8, ptr addrspace(1) %new4, i64 4
// +   store ptr addrspace(1) %v2, ptr %new2, align 4
// +   store i32 3, ptr %new3, align 4
// +   br label %block6
// + block4:
//     ret void
// - }
// - define void @entry.k.bump.3(ptr addrspace(1) %v1) {
// + block5:
// +   %.0 = phi i32 [ 0, %b1 ], [ %new14, %block12 ]
// +   br label %block7
//   b1:
// -   %v2 = load i32, ptr addrspace(1) %v1, align 4
// +   %new5 = load ptr addrspace(1), ptr %new2, align 4
// +   %v2 = load i32, ptr addrspace(1) %new5, align 4
//     %v3 = add nsw i32 %v2, 1
// -   store i32 %v3, ptr addrspace(1) %v1, align 4
// -   ret void
// +   store i32 %v3, ptr addrspace(1) %new5, align 4
// +   %new6 = load i32, ptr %new3, align 4
// +   br label %block6
// + block6:
// +   %.1 = phi i32 [ %new6, %b1 ], [ 1073741826, %block2 ], [ 0, %block3 ], [ %.2, %block7 ]
// +   call void @scoria.join()
// +   %new7 = call i32 @__scoria_op(i32 203, i32 %.1, i32 0, i32 31)
// +   %new8 = icmp ult i32 %new7, 3
// +   br i1 %new8, label %block7, label %block9
// + block7:
// +   %.2 = phi i32 [ %.0, %block5 ], [ %new7, %block6 ]
// +   %new9 = call i32 @scoria.least(i32 %.2)
// +   %new10 = icmp eq i32 %.2, %new9
// +   br i1 %new10, label %block8, label %block6
// + block8:
// +   %new11 = icmp eq i32 %new9, 0
// +   br i1 %new11, label %b1, label %block10
// + block9:
// +   %new12 = icmp ult i32 %new7, 1073741824
// +   br i1 %new12, label %block13, label %block12
// + block10:
// +   %new13 = icmp eq i32 %new9, 1
// +   br i1 %new13, label %block2, label %block11
// + block11:
// +   br label %block3
// + block12:
// +   call void @scoria.control_barrier(i32 2, i32 2, i32 24904)
// +   %new14 = sub i32 %new7, 1073741824
// +   br label %block5
// + block13:
// +   br label %block4
//   }
