; Data indexes the table, so it stays in memory, and the loop that fills it is not worth its 200 turns.
; Run: --driver lavapipe-26

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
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
  %chosen = getelementptr i32, ptr %table, i32 %n
  %value = load i32, ptr %chosen
  store i32 %value, ptr addrspace(1) %p
  ret void
}

; Expected:
;   start:
; -   %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
; -   %n = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
;     %table = alloca [200 x i32], align 4
;   ...
;     %done = icmp eq i32 %next, 200
; -   br i1 %done, label %end, label %loop
; +   br i1 %done, label %end, label %loop, !scoria.frees_no_array
;   end:
; +   %n = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
; +   %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
;     %chosen = getelementptr i32, ptr %table, i32 %n
;   ...
;   }
; + !scoria.unrolls_little
