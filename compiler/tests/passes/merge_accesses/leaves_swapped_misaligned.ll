; One of the two pointers that change places is not aligned.

@tiles = internal addrspace(3) global [8 x i32] undef, align 16

define spir_kernel void @k(i32 %n) {
start:
  br label %turn
turn:
  %i = phi i32 [ 0, %start ], [ %next, %turn ]
  %front = phi ptr addrspace(3) [ @tiles, %start ], [ %back, %turn ]
  %back = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @tiles, i32 20), %start ], [ %front, %turn ]
  %second = getelementptr i8, ptr addrspace(3) %front, i32 4
  store i32 1, ptr addrspace(3) %front, align 4
  store i32 2, ptr addrspace(3) %second, align 4
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %turn, label %end
end:
  ret void
}

; Expected:
; Nothing changes.
