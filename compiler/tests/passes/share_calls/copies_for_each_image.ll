; A cold function is shared in any kernel. An image must be constant, so there is a routine for each that has two calls.

declare i32 @__scoria_image_property(i64, i32)

define internal void @add_width(ptr addrspace(1) %p, i64 %image) cold {
  %width = call i32 @__scoria_image_property(i64 %image, i32 0)
  store i32 %width, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  call void @add_width(ptr addrspace(1) %p, i64 2)
  call void @add_width(ptr addrspace(1) %q, i64 2)
  call void @add_width(ptr addrspace(1) %q, i64 3)
  ret void
}

; Expected:
; - define internal void @add_width(ptr addrspace(1) %p, i64 %image) {
; - b1:
; -   %width = call i32 @__scoria_image_property(i64 %image, i32 0)
; -   store i32 %width, ptr addrspace(1) %p, align 4
; -   ret void
; - }
;   define void @entry.k() {
;   ...
;     %q = call ptr addrspace(1) @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   call void @add_width(ptr addrspace(1) %p, i64 2)
; -   call void @add_width(ptr addrspace(1) %q, i64 2)
; -   call void @add_width(ptr addrspace(1) %q, i64 3)
; +   call void @entry.k.add_width.1(ptr addrspace(1) %p, i64 2)
; +   call void @entry.k.add_width.1(ptr addrspace(1) %q, i64 2)
; +   call void @add_width.2(ptr addrspace(1) %q, i64 3)
; +   ret void
; + }
; + define void @entry.k.add_width.1(ptr addrspace(1) %p, i64 %image) {
; + b1:
; +   %width = call i32 @__scoria_image_property(i64 2, i32 0)
; +   store i32 %width, ptr addrspace(1) %p, align 4
; +   ret void
; + }
; + define internal void @add_width.2(ptr addrspace(1) %p, i64 %image) {
; + b1:
; +   %width = call i32 @__scoria_image_property(i64 3, i32 0)
; +   store i32 %width, ptr addrspace(1) %p, align 4
;     ret void
