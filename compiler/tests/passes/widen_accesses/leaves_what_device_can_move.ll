; Shorts, bytes in aligned pairs, and local memory need no 8-bit storage.
; Run: --device storage8=false

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %shared) {
  %short = load i16, ptr addrspace(1) %p
  %pair = bitcast i16 %short to <2 x i8>
  store <2 x i8> %pair, ptr addrspace(1) %p
  store i8 1, ptr addrspace(3) %shared
  ret void
}

; Expected:
; Nothing changes.
