; A shifted one has a reciprocal that is exact.

define spir_kernel void @k(ptr addrspace(1) %p, float %x, i32 %level) {
  %power = shl i32 1, %level
  %divisor = sitofp i32 %power to float
  %y = fdiv float %x, %divisor
  store float %y, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %divisor = sitofp i32 %power to float
; -   %y = fdiv float %x, %divisor
; -   store float %y, ptr addrspace(1) %p, align 4
; +   %new1 = bitcast float %divisor to i32
; +   %new2 = sub i32 2130706432, %new1
; +   %new3 = icmp eq i32 %power, 0
; +   %new4 = select i1 %new3, i32 2139095040, i32 %new2
; +   %new5 = bitcast i32 %new4 to float
; +   %new6 = fmul float %x, %new5
; +   store float %new6, ptr addrspace(1) %p, align 4
;     ret void
