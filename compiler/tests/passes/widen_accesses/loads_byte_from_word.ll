; The word that holds the byte is shifted by the low bits of the address.
; Run: --device storage8=false

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %p
  %word = zext i8 %byte to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}

; Expected:
;     %out = call ptr addrspace(1) @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   %byte = load i8, ptr addrspace(1) %p, align 1
; -   %word = zext i8 %byte to i32
; +   %new1 = ptrtoint ptr addrspace(1) %p to i64
; +   %new2 = and i64 %new1, -4
; +   %new3 = inttoptr i64 %new2 to ptr addrspace(1)
; +   %new4 = ptrtoint ptr addrspace(1) %p to i64
; +   %new5 = trunc i64 %new4 to i32
; +   %new6 = and i32 %new5, 3
; +   %new7 = shl i32 %new6, 3
; +   %new8 = load i32, ptr addrspace(1) %new3, align 4
; +   %new9 = lshr i32 %new8, %new7
; +   %new10 = trunc i32 %new9 to i8
; +   %word = zext i8 %new10 to i32
;     store i32 %word, ptr addrspace(1) %out, align 4
