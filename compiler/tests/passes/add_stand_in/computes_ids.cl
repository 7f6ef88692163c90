// Each id has a second form, and the invocations past the last work-item end at once.

kernel void k(global int *p) { p[get_group_id(0)] = get_local_id(1); }

// Expected:
//   define void @entry.k() {
// + block1:
// +   %new1 = call i32 @scoria.builtin(i32 3, i32 0) ; GroupSize(0)
// +   %new2 = icmp eq i32 %new1, 0
// +   %new3 = call i32 @scoria.pushed(i32 16)
// +   %new4 = call i32 @scoria.pushed(i32 20)
// +   %new5 = call i32 @scoria.pushed(i32 24)
// +   %new6 = call i32 @scoria.pushed(i32 28)
// +   %new7 = and i32 %new3, 65535
// +   %new8 = lshr i32 %new3, 16
// +   %new9 = and i32 %new4, 65535
// +   %new10 = call i32 @scoria.builtin(i32 0, i32 0) ; GlobalId(0)
// +   %new11 = mul i32 %new7, %new8
// +   %new12 = mul i32 %new11, %new9
// +   %new13 = udiv i32 %new10, %new12
// +   %new14 = mul i32 %new13, %new12
// +   %new15 = sub i32 %new10, %new14
// +   %new16 = udiv i32 %new15, %new7
// +   %new17 = mul i32 %new16, %new7
// +   %new18 = sub i32 %new15, %new17
// +   %new19 = udiv i32 %new16, %new8
// +   %new20 = mul i32 %new19, %new8
// +   %new21 = sub i32 %new16, %new20
// +   %new22 = lshr i32 %new4, 16
// +   %new23 = udiv i32 %new13, %new5
// +   %new24 = mul i32 %new23, %new5
// +   %new25 = sub i32 %new13, %new24
// +   %new26 = udiv i32 %new23, %new22
// +   %new27 = mul i32 %new26, %new22
// +   %new28 = sub i32 %new23, %new27
// +   %new29 = icmp uge i32 %new10, %new6
// +   %new30 = and i1 %new2, %new29
// +   br i1 %new30, label %block2, label %b1
//   b1:
//     %v1 = call ptr addrspace(1) @scoria.pushed(i32 0)
// -   %v2 = call range(i32 0, 1024) i32 @scoria.builtin(i32 1, i32 1) ; LocalId(1)
// -   %v3 = call range(i32 0, 2147483647) i32 @scoria.builtin(i32 2, i32 0) ; GroupId(0)
// +   %new31 = call i32 @scoria.builtin(i32 1, i32 1) ; LocalId(1)
// +   %new32 = select i1 %new2, i32 %new21, i32 %new31
// +   %new33 = call i32 @scoria.builtin(i32 2, i32 0) ; GroupId(0)
// +   %new34 = select i1 %new2, i32 %new25, i32 %new33
//     %v4 = call i64 @scoria.pushed(i32 8)
//     %v5 = getelementptr [4 x i8], ptr addrspace(1) %v1, i64 %v4
// -   %v6 = sext i32 %v3 to i64
// +   %v6 = sext i32 %new34 to i64
//     %v7 = getelementptr [4 x i8], ptr addrspace(1) %v5, i64 %v6
// -   store i32 %v2, ptr addrspace(1) %v7, align 4
// +   store i32 %new32, ptr addrspace(1) %v7, align 4
// +   ret void
// + block2:
//     ret void
//   ...
//   ; k: FirstGroup(0) is pushed at 8, in 8 bytes
// + ; k: Shape is pushed at 16, in 16 bytes
//   ; k: writes argument 0
