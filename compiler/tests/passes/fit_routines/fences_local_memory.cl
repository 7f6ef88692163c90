// What the routine reads may have been written by a neighbour just before the call.

__attribute__((cold)) int get(local int *p) { return *p; }
kernel void k(local int *row, global int *p) { row[get_local_id(0)] = 1; *p = get(row + 1) + get(row + 2); }

// Expected:
//   b1:
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     %v2 = load volatile i32, ptr addrspace(3) %v1, align 4, !scoria.held
// +   call void @scoria.order(ptr addrspace(3) inttoptr (i64 16777216 to ptr addrspace(3)), i32 24840)
//     ret i32 %v2
