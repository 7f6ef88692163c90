; A variant is there to be fast, so it is inlined up to a much larger size.
; Run: --device tuning.inlined_instructions=100 --kernel k --variant 64

define internal void @four(i32 %a) {
  %b = add i32 %a, 1
  %c = add i32 %b, 1
  %d = add i32 %c, 1
  ret void
}

define internal void @sixteen() {
  call void @four(i32 0)
  call void @four(i32 0)
  call void @four(i32 0)
  call void @four(i32 0)
  ret void
}

define internal void @sixty_four() {
  call void @sixteen()
  call void @sixteen()
  call void @sixteen()
  call void @sixteen()
  ret void
}

define internal void @large(ptr addrspace(1) %p) {
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  %v = load <1024 x i32>, ptr addrspace(1) %p
  %w = mul <1024 x i32> %v, %v
  store <1024 x i32> %w, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  call void @large(ptr addrspace(1) %p)
  call void @large(ptr addrspace(1) %q)
  ret void
}

; Expected:
; Nothing changes.
