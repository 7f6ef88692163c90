; One reciprocal serves both.

define spir_kernel void @k(ptr addrspace(1) %p, double %x, double %y) {
  %d = load double, ptr addrspace(1) %p
  %a = fdiv double %x, %d
  %b = fdiv double %y, %d
  %sum = fadd double %a, %b
  store double %sum, ptr addrspace(1) %p
  ret void
}

; Expected:
; Nothing changes.
