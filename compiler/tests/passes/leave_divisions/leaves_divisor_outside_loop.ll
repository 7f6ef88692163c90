; Its reciprocal can leave the loop.

define spir_kernel void @k(ptr addrspace(1) %p, double %d) {
start:
  br label %turn
turn:
  %x = load double, ptr addrspace(1) %p
  %y = fdiv double %x, %d
  store double %y, ptr addrspace(1) %p
  %again = fcmp ogt double %y, 1.0
  br i1 %again, label %turn, label %end
end:
  ret void
}

; Expected:
; Nothing changes.
