; Zeroed variables go last, a pointer becomes a relocation, a used constant gets its number, and an unused one goes.

@zero = addrspace(1) global i32 0
@seven = addrspace(1) global i32 7
@pointer = addrspace(1) global ptr addrspace(1) @zero
@table = addrspace(2) constant i32 1
@unused = addrspace(2) constant i32 2

define spir_kernel void @k(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(2) @table
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; Expected:
; - @zero = addrspace(1) global i32 0
; - @seven = addrspace(1) global i32 7
; - @pointer = addrspace(1) global ptr addrspace(1) @zero
; - @table = addrspace(2) constant i32 1
; - @unused = addrspace(2) constant i32 2
; + @zero = weak_odr addrspace(1) global i32 0
; + @seven = weak_odr addrspace(1) global i32 7
; + @pointer = weak_odr addrspace(1) global ptr addrspace(1) @zero
; + @scoria.constant.0.table = internal addrspace(2) constant i32 1, align 16
;   define void @entry.k() {
;   ...
;     %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
; -   %x = load i32, ptr addrspace(2) @table, align 4
; +   %x = load i32, ptr addrspace(2) @scoria.constant.0.table, align 4
;     store i32 %x, ptr addrspace(1) %p, align 4
;   ...
;   }
; + ; program: variables take 20 bytes, aligned to 8
; + ; program: variables at 0 hold [7, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0, 0, 0, 0, 0]
; + ; program: variables at 8 point into Variables
; + ; program: constants take 20 bytes, aligned to 16
; + ; program: constants at 0 hold [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
; + ; program: constants at 16 hold [2, 0, 0, 0]
