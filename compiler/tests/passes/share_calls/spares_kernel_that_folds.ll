; With these arguments nothing is left of the calls, so the kernel is inlined after all.
; Run: --device tuning.inlined_instructions=1000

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

define internal void @large(ptr addrspace(1) %p, i1 %wanted) {
  br i1 %wanted, label %work, label %end
end:
  ret void
work:
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  call void @sixty_four()
  %v = load <1024 x i32>, ptr addrspace(1) %p
  %w = mul <1024 x i32> %v, %v
  store <1024 x i32> %w, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  call void @large(ptr addrspace(1) %p, i1 false)
  call void @large(ptr addrspace(1) %q, i1 false)
  ret void
}

; Expected:
; - define internal void @four(i32 %a) {
; - b1:
; -   %b = add i32 %a, 1
; -   %c = add i32 %b, 1
; -   %d = add i32 %c, 1
; -   ret void
; - }
; - define internal void @sixteen() {
; - b1:
; -   call void @four(i32 0)
; -   call void @four(i32 0)
; -   call void @four(i32 0)
; -   call void @four(i32 0)
; -   ret void
; - }
; - define internal void @sixty_four() {
; - b1:
; -   call void @sixteen()
; -   call void @sixteen()
; -   call void @sixteen()
; -   call void @sixteen()
; -   ret void
; - }
; - define internal void @large(ptr addrspace(1) %p, i1 %wanted) {
; - b1:
; -   br i1 %wanted, label %work, label %end
; - end:
; -   ret void
; - work:
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   call void @sixty_four()
; -   %v = load <1024 x i32>, ptr addrspace(1) %p, align 4096
; -   %w = mul <1024 x i32> %v, %v
; -   store <1024 x i32> %w, ptr addrspace(1) %p, align 4096
; -   ret void
; - }
;   define void @entry.k() {
;   b1:
; -   %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
; -   %q = call ptr addrspace(1) @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   call void @large(ptr addrspace(1) %p, i1 false)
; -   call void @large(ptr addrspace(1) %q, i1 false)
;     ret void
