; A constant and a variable are each found from their segment's address.
; Run: --passes place_variables

@table = addrspace(2) constant [2 x i16] [i16 1, i16 2]
@total = addrspace(1) global i16 0

define spir_kernel void @k() {
  %x = load i16, ptr addrspace(2) @table
  store i16 %x, ptr addrspace(1) @total
  ret void
}

; Expected:
;   b1:
; -   %x = load i16, ptr addrspace(2) @scoria.constant.0.table, align 2
; -   store i16 %x, ptr addrspace(1) @total, align 2
; +   %new1 = call ptr addrspace(2) @scoria.parameter(i64 268, i32 0) ; Segment(Constants)
; +   %new2 = getelementptr i8, ptr addrspace(2) %new1, i64 0
; +   %new3 = call ptr addrspace(1) @scoria.parameter(i64 12, i32 0) ; Segment(Variables)
; +   %new4 = getelementptr i8, ptr addrspace(1) %new3, i64 0
; +   %x = load i16, ptr addrspace(2) %new2, align 2
; +   store i16 %x, ptr addrspace(1) %new4, align 2
;     ret void
