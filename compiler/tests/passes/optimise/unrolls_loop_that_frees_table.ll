; Only the counter indexes the table, so all 200 turns are unrolled, and it is gone.
; Run: --driver lavapipe-26

define spir_kernel void @k(ptr addrspace(1) %p) {
start:
  %table = alloca [200 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %slot = getelementptr i32, ptr %table, i32 %i
  store i32 %i, ptr %slot
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 200
  br i1 %done, label %end, label %loop
end:
  %chosen = getelementptr i32, ptr %table, i32 7
  %value = load i32, ptr %chosen
  store i32 %value, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
; -   %table = alloca [200 x i32], align 4
; -   br label %loop
; - loop:
; -   %i = phi i32 [ 0, %start ], [ %next, %loop ]
; -   %slot = getelementptr i32, ptr %table, i32 %i
; -   store i32 %i, ptr %slot, align 4
; -   %next = add nuw nsw i32 %i, 1
; -   %done = icmp eq i32 %next, 200
; -   br i1 %done, label %end, label %loop
; - end:
; -   %chosen = getelementptr i32, ptr %table, i32 7
; -   %value = load i32, ptr %chosen, align 4
; -   store i32 %value, ptr addrspace(1) %p, align 4
; +   store i32 7, ptr addrspace(1) %p, align 4
;     ret void
;   }
; + !scoria.unrolls_little
