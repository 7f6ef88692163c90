; An arm of five instructions is computed on both ways, with no branch.

define spir_kernel void @k(ptr addrspace(1) %p, i32 %x, i32 %y) {
start:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %arm, label %end
arm:
  %a = mul i32 %x, %y
  %b = xor i32 %a, 5
  %c = mul i32 %b, %b
  %d = add i32 %c, %y
  %e = xor i32 %d, %a
  br label %end
end:
  %result = phi i32 [ %e, %arm ], [ %x, %start ]
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; Expected:
;   start:
; -   %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
;     %x = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
;   ...
;     %less = icmp slt i32 %x, %y
; -   br i1 %less, label %arm, label %end
; - arm:
;     %a = mul i32 %x, %y
;   ...
;     %e = xor i32 %d, %a
; -   br label %end
; - end:
; -   %result = phi i32 [ %e, %arm ], [ %x, %start ]
; +   %result = select i1 %less, i32 %e, i32 %x
; +   %p = call ptr addrspace(1) @scoria.parameter(i64 0, i32 0) ; Argument(0)
;     store i32 %result, ptr addrspace(1) %p, align 4
