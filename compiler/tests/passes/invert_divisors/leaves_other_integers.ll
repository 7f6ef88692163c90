; A shifted three has no exact reciprocal, and a large power has no half.

define spir_kernel void @k(ptr addrspace(1) %p, float %x, i32 %level) {
  %triple = shl i32 3, %level
  %divisor = sitofp i32 %triple to float
  %y = fdiv float %x, %divisor
  store float %y, ptr addrspace(1) %p
  %power = shl i32 1, %level
  %short = sitofp i32 %power to half
  %z = fdiv half 1.0, %short
  store half %z, ptr addrspace(1) %p
  ret void
}

; Expected:
; Nothing changes.
