; Nothing else needs this reciprocal.

define spir_kernel void @k(ptr addrspace(1) %p) {
  %d = load double, ptr addrspace(1) %p
  %y = fdiv double 3.0, %d
  store double %y, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %d = load double, ptr addrspace(1) %p, align 8
; -   %y = fdiv double 3.000000e+00, %d
; -   store double %y, ptr addrspace(1) %p, align 8
; +   %new1 = call double @scoria.opaque(double %d)
; +   %new2 = call double @__scoria_op(i32 136, double 3.000000e+00, double %new1)
; +   store double %new2, ptr addrspace(1) %p, align 8
;     ret void
