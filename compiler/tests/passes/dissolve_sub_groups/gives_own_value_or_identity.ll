; Alone, a work-item's shuffle gives its own value, its exclusive minimum the largest int, and its barrier a fence.
; Run: --device sub_group_size=1

declare i32 @__scoria_group_op_move(i32, i32, i32)
declare i32 @__scoria_group_op_fold(i32, i32, i32)
declare void @scoria.control_barrier(i32, i32, i32)

define spir_kernel void @k(ptr addrspace(1) %p, i32 %x) {
  %moved = call i32 @__scoria_group_op_move(i32 345, i32 %x, i32 0)
  store i32 %moved, ptr addrspace(1) %p
  call void @scoria.control_barrier(i32 3, i32 1, i32 72)
  %least = call i32 @__scoria_group_op_fold(i32 353, i32 2, i32 %x)
  store i32 %least, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %x = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   %moved = call i32 @__scoria_group_op_move(i32 345, i32 %x, i32 0)
; -   store i32 %moved, ptr addrspace(1) %p, align 4
; -   call void @scoria.control_barrier(i32 3, i32 1, i32 72)
; -   %least = call i32 @__scoria_group_op_fold(i32 353, i32 2, i32 %x)
; -   store i32 %least, ptr addrspace(1) %p, align 4
; +   store i32 %x, ptr addrspace(1) %p, align 4
; +   call void @scoria.memory_barrier(i32 1, i32 72)
; +   store i32 2147483647, ptr addrspace(1) %p, align 4
;     ret void
