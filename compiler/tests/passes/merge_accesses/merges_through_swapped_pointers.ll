; Two aligned pointers change places in each turn, and so stay aligned.

@tiles = internal addrspace(3) global [8 x i32] undef, align 16

define spir_kernel void @k(i32 %n) {
start:
  br label %turn
turn:
  %i = phi i32 [ 0, %start ], [ %next, %turn ]
  %front = phi ptr addrspace(3) [ @tiles, %start ], [ %back, %turn ]
  %back = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @tiles, i32 16), %start ], [ %front, %turn ]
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
;     %back = phi ptr addrspace(3) [ getelementptr (i8, ptr addrspace(3) @tiles, i32 16), %start ], [ %front, %turn ]
; -   %second = getelementptr i8, ptr addrspace(3) %front, i32 4
; -   store i32 1, ptr addrspace(3) %front, align 4
; -   store i32 2, ptr addrspace(3) %second, align 4
; +   store <2 x i32> <i32 1, i32 2>, ptr addrspace(3) %front, align 16
;     %next = add i32 %i, 1
