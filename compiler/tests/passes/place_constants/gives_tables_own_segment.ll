; A constant that is not the program's own goes in a third segment.

@table = addrspace(2) constant [2 x i16] [i16 1, i16 2]

define spir_kernel void @k() {
  %x = load i16, ptr addrspace(2) @table
  ret void
}

; Expected:
;   b1:
; -   %x = load i16, ptr addrspace(2) @table, align 2
; +   %new1 = call ptr addrspace(2) @scoria.parameter(i64 524, i32 0) ; Segment(Tables)
; +   %new2 = getelementptr i8, ptr addrspace(2) %new1, i64 0
; +   %x = load i16, ptr addrspace(2) %new2, align 2
;     ret void
;   }
; + ; program: tables take 4 bytes, aligned to 4
; + ; program: tables at 0 hold [1, 0, 2, 0]
