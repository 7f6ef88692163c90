; Four products become OpSUDot, which takes the signed bytes first.
; Run: --device integer_dot_product=true

define spir_kernel void @k(ptr addrspace(1) %p, i32 %a, i32 %b, i32 %sum0) {
  %as = bitcast i32 %a to <4 x i8>
  %bs = bitcast i32 %b to <4 x i8>
  %a0 = extractelement <4 x i8> %as, i32 0
  %b0 = extractelement <4 x i8> %bs, i32 0
  %x0 = zext i8 %a0 to i32
  %y0 = sext i8 %b0 to i32
  %product0 = mul i32 %x0, %y0
  %sum1 = add nsw i32 %sum0, %product0
  %a1 = extractelement <4 x i8> %as, i32 1
  %b1 = extractelement <4 x i8> %bs, i32 1
  %x1 = zext i8 %a1 to i32
  %y1 = sext i8 %b1 to i32
  %product1 = mul i32 %x1, %y1
  %sum2 = add nsw i32 %sum1, %product1
  %a2 = extractelement <4 x i8> %as, i32 2
  %b2 = extractelement <4 x i8> %bs, i32 2
  %x2 = zext i8 %a2 to i32
  %y2 = sext i8 %b2 to i32
  %product2 = mul i32 %x2, %y2
  %sum3 = add nsw i32 %sum2, %product2
  %a3 = extractelement <4 x i8> %as, i32 3
  %b3 = extractelement <4 x i8> %bs, i32 3
  %x3 = zext i8 %a3 to i32
  %y3 = sext i8 %b3 to i32
  %product3 = mul i32 %x3, %y3
  %sum4 = add nsw i32 %sum3, %product3
  store i32 %sum4, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %sum0 = call i32 @scoria.parameter(i64 768, i32 0) ; Argument(3)
; -   %as = bitcast i32 %a to <4 x i8>
; -   %bs = bitcast i32 %b to <4 x i8>
; -   %a0 = extractelement <4 x i8> %as, i32 0
; -   %b0 = extractelement <4 x i8> %bs, i32 0
; -   %x0 = zext i8 %a0 to i32
; -   %y0 = sext i8 %b0 to i32
; -   %product0 = mul i32 %x0, %y0
; -   %sum1 = add nsw i32 %sum0, %product0
; -   %a1 = extractelement <4 x i8> %as, i32 1
; -   %b1 = extractelement <4 x i8> %bs, i32 1
; -   %x1 = zext i8 %a1 to i32
; -   %y1 = sext i8 %b1 to i32
; -   %product1 = mul i32 %x1, %y1
; -   %sum2 = add nsw i32 %sum1, %product1
; -   %a2 = extractelement <4 x i8> %as, i32 2
; -   %b2 = extractelement <4 x i8> %bs, i32 2
; -   %x2 = zext i8 %a2 to i32
; -   %y2 = sext i8 %b2 to i32
; -   %product2 = mul i32 %x2, %y2
; -   %sum3 = add nsw i32 %sum2, %product2
; -   %a3 = extractelement <4 x i8> %as, i32 3
; -   %b3 = extractelement <4 x i8> %bs, i32 3
; -   %x3 = zext i8 %a3 to i32
; -   %y3 = sext i8 %b3 to i32
; -   %product3 = mul i32 %x3, %y3
; -   %sum4 = add nsw i32 %sum3, %product3
; -   store i32 %sum4, ptr addrspace(1) %p, align 4
; +   %new1 = call i32 @__scoria_op(i32 266596, i32 %b, i32 %a, i32 0)
; +   %new2 = add i32 %sum0, %new1
; +   store i32 %new2, ptr addrspace(1) %p, align 4
;     ret void
