; Each argument has its own effects, and an unused one has none.

define spir_kernel void @k(ptr addrspace(1) %from, ptr addrspace(1) %to, ptr addrspace(1) %count, ptr addrspace(1) %idle) {
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
  ret void
}

; Expected:
;   }
; + ; k: uses atomics
; + ; k: reads argument 0
; + ; k: writes argument 1
; + ; k: reads and writes argument 2
; + ; k: only adds to integers of 32 bits in argument 2
