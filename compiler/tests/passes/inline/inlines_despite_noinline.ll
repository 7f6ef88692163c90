; Every call goes, whatever its function asks for.

define internal i32 @twice(i32 %a) noinline {
  %sum = add i32 %a, %a
  ret i32 %sum
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %x = call i32 @twice(i32 %n)
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; Expected:
; - define internal i32 @twice(i32 %a) {
; - b1:
; -   %sum = add i32 %a, %a
; -   ret i32 %sum
; - }
;   define void @entry.k() {
;   ...
;     %n = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   %x = call i32 @twice(i32 %n)
; -   store i32 %x, ptr addrspace(1) %p, align 4
; +   %sum = add i32 %n, %n
; +   store i32 %sum, ptr addrspace(1) %p, align 4
;     ret void
