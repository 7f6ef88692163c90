; The top 32 bits are converted, with a sticky bit for the rest.
; Run: --device int64=false

define spir_kernel void @k(ptr addrspace(1) %p, i64 %n) {
  %float = uitofp i64 %n to float
  store float %float, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %n = call i64 @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   %float = uitofp i64 %n to float
; -   store float %float, ptr addrspace(1) %p, align 4
; +   %new1 = sub i64 0, %n
; +   %new2 = lshr i64 %n, 32
; +   %new3 = call i64 @llvm.ctlz.i64(i64 %new2, i1 false)
; +   %new4 = sub i64 64, %new3
; +   %new5 = lshr i64 %n, %new4
; +   %new6 = shl i64 %new5, %new4
; +   %new7 = icmp ne i64 %new6, %n
; +   %new8 = zext i1 %new7 to i32
; +   %new9 = trunc i64 %new5 to i32
; +   %new10 = or i32 %new9, %new8
; +   %new11 = uitofp i32 %new10 to float
; +   %new12 = lshr i64 %new4, 1
; +   %new13 = sub i64 %new4, %new12
; +   %new14 = trunc i64 %new12 to i32
; +   %new15 = shl i32 1, %new14
; +   %new16 = trunc i64 %new13 to i32
; +   %new17 = shl i32 1, %new16
; +   %new18 = uitofp i32 %new15 to float
; +   %new19 = uitofp i32 %new17 to float
; +   %new20 = fmul float %new11, %new18
; +   %new21 = fmul float %new20, %new19
; +   store float %new21, ptr addrspace(1) %p, align 4
;     ret void
