; A device with 64-bit integers converts them itself.

define spir_kernel void @k(ptr addrspace(1) %p, i64 %n) {
  %float = uitofp i64 %n to float
  store float %float, ptr addrspace(1) %p
  ret void
}

; Expected:
; Nothing changes.
