// The routine is stage 0 and the code between its calls stage 1, and 2 is the way out. The first result lives across the
// second call, so it has a slot.

__attribute__((cold)) int square(int x) { return x * x; }
kernel void k(global int *p) { *p = square(p[0]) - square(p[1]); }

// Expected:
//   define void @entry.k() {
// + block1:
// +   %new1 = alloca [8 x i32], align 4
// +   %new2 = getelementptr i8, ptr %new1, i32 4
// +   %new3 = getelementptr i8, ptr %new1, i32 8
// +   %new4 = getelementptr i8, ptr %new1, i32 12
// +   %new5 = getelementptr i8, ptr %new1, i32 16
// +   br label %b1
//   b1:
//   ...
//     %v2 = load i32, ptr addrspace(1) %v1, align 4
// -   %v3 = call i32 @entry.k.square.1(i32 %v2)
// -   %v4 = getelementptr i8, ptr addrspace(1) %v1, i64 4
// +   store i32 %v2, ptr %new3, align 4
// +   store i32 1, ptr %new4, align 4
// +   br label %block4
// + block2:
// +   %new6 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// +   %new7 = load i32, ptr %new5, align 4
// +   store i32 %new7, ptr %new2, align 4
// +   %v4 = getelementptr i8, ptr addrspace(1) %new6, i64 4
//     %v5 = load i32, ptr addrspace(1) %v4, align 4
// -   %v6 = call i32 @entry.k.square.1(i32 %v5)
// -   %v7 = sub nsw i32 %v3, %v6
// -   store i32 %v7, ptr addrspace(1) %v1, align 4
// +   store i32 %v5, ptr %new3, align 4
// +   store i32 2, ptr %new4, align 4
// +   br label %block5
// + block3:
// +   %new8 = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
// +   %new9 = load i32, ptr %new2, align 4
// +   %new10 = load i32, ptr %new5, align 4
// +   %v7 = sub nsw i32 %new9, %new10
// +   store i32 %v7, ptr addrspace(1) %new8, align 4
//     ret void
// - }
// - define i32 @entry.k.square.1(i32 %v1) {
// + block4:
// +   br label %block6
//   b1:
// -   %v2 = mul nsw i32 %v1, %v1
// -   ret i32 %v2
// +   %new11 = load i32, ptr %new3, align 4
// +   %v2 = mul nsw i32 %new11, %new11
// +   store i32 %v2, ptr %new5, align 4
// +   %new12 = load i32, ptr %new4, align 4
// +   br label %block5
// + block5:
// +   %.0 = phi i32 [ %new12, %b1 ], [ 0, %block2 ], [ %.1, %block6 ]
// +   %new13 = call i32 @__scoria_op(i32 203, i32 %.0, i32 0, i32 31)
// +   %new14 = icmp ult i32 %new13, 2
// +   br i1 %new14, label %block6, label %block8
// + block6:
// +   %.1 = phi i32 [ 0, %block4 ], [ %new13, %block5 ]
// +   %new15 = call i32 @scoria.least(i32 %.1)
// +   %new16 = icmp eq i32 %.1, %new15
// +   br i1 %new16, label %block7, label %block5
// + block7:
// +   %new17 = icmp eq i32 %new15, 0
// +   br i1 %new17, label %b1, label %block9
// + block8:
// +   br label %block3
// + block9:
// +   br label %block2
//   }
