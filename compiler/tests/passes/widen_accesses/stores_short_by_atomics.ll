; Another work-item may be writing the word's other half.
; Run: --device storage16=false

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %short = trunc i32 %n to i16
  store i16 %short, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %short = trunc i32 %n to i16
; -   store i16 %short, ptr addrspace(1) %p, align 2
; +   %new1 = ptrtoint ptr addrspace(1) %p to i64
; +   %new2 = and i64 %new1, -4
; +   %new3 = inttoptr i64 %new2 to ptr addrspace(1)
; +   %new4 = ptrtoint ptr addrspace(1) %p to i64
; +   %new5 = trunc i64 %new4 to i32
; +   %new6 = and i32 %new5, 3
; +   %new7 = shl i32 %new6, 3
; +   %new8 = zext i16 %short to i32
; +   %new9 = shl i32 %new8, %new7
; +   %new10 = shl i32 65535, %new7
; +   %new11 = xor i32 %new10, -1
; +   %new12 = or i32 %new11, %new9
; +   %new13 = atomicrmw and ptr addrspace(1) %new3, i32 %new12 monotonic, align 4
; +   %new14 = atomicrmw or ptr addrspace(1) %new3, i32 %new9 monotonic, align 4
;     ret void
