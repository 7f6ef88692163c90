; No device converts to 128 bits.

define spir_kernel void @k(ptr addrspace(1) %p, float %x) {
  %wide = fptosi float %x to i128
  store i128 %wide, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %x = bitcast i32 %v1 to float
; -   %wide = fptosi float %x to i128
; -   store i128 %wide, ptr addrspace(1) %p, align 8
; +   %new1 = bitcast float %x to i32
; +   %new2 = zext i32 %new1 to i128
; +   %new3 = lshr i128 %new2, 23
; +   %new4 = and i128 %new3, 255
; +   %new5 = and i128 %new2, 8388607
; +   %new6 = or i128 %new5, 8388608
; +   %new7 = sub i128 %new4, 150
; +   %new8 = sub i128 0, %new7
; +   %new9 = lshr i128 %new6, %new8
; +   %new10 = icmp slt i128 %new7, 0
; +   %new11 = shl i128 %new6, %new7
; +   %new12 = select i1 %new10, i128 %new9, i128 %new11
; +   %new13 = icmp ult i128 %new4, 127
; +   %new14 = select i1 %new13, i128 0, i128 %new12
; +   %new15 = icmp slt i32 %new1, 0
; +   %new16 = sub i128 0, %new14
; +   %new17 = select i1 %new15, i128 %new16, i128 %new14
; +   store i128 %new17, ptr addrspace(1) %p, align 8
;     ret void
