; Without local atomics of 64 bits, one is done in the turn of a loop that gets the group's lock.
; Run: --device local_int64_atomics=false

define spir_kernel void @k(ptr addrspace(3) %l, ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(3) %l, i64 1 monotonic
  store i64 %old, ptr addrspace(1) %p
  ret void
}

; Expected:
; + @lock = external addrspace(3) global i32
;   define void @entry.k() {
;   b1:
; +   store atomic i32 0, ptr addrspace(3) @lock syncscope("workgroup") monotonic, align 4
; +   call void @scoria.control_barrier(i32 2, i32 2, i32 24840)
;     %l = call ptr addrspace(3) @scoria.parameter(i64 0, i32 0) ; Argument(0)
;     %p = call ptr addrspace(1) @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   %old = atomicrmw add ptr addrspace(3) %l, i64 1 monotonic, align 8
; -   store i64 %old, ptr addrspace(1) %p, align 8
; +   br label %block2
; + block1:
; +   store i64 %new5, ptr addrspace(1) %p, align 8
;     ret void
; + block2:
; +   %new1 = atomicrmw xchg ptr addrspace(3) @lock, i32 1 syncscope("workgroup") acquire, align 4
; +   %new2 = icmp eq i32 %new1, 0
; +   br i1 %new2, label %block3, label %block4
; + block3:
; +   %new3 = load i64, ptr addrspace(3) %l, align 8
; +   %new4 = add i64 %new3, 1
; +   store i64 %new4, ptr addrspace(3) %l, align 8
; +   store atomic i32 0, ptr addrspace(3) @lock syncscope("workgroup") release, align 4
; +   br label %block4
; + block4:
; +   %new5 = phi i64 [ %new3, %block3 ], [ 0, %block2 ]
; +   br i1 %new2, label %block1, label %block2
;   }
