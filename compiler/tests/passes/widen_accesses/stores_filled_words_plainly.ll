; Eight bytes at any address fill one word, and lie in up to two more.
; Run: --device storage8=false

define spir_kernel void @k(ptr addrspace(1) %p, i64 %n) {
  store i64 %n, ptr addrspace(1) %p, align 1
  ret void
}

; Expected:
;     %n = call i64 @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   store i64 %n, ptr addrspace(1) %p, align 1
; +   %new1 = ptrtoint ptr addrspace(1) %p to i64
; +   %new2 = and i64 %new1, -4
; +   %new3 = inttoptr i64 %new2 to ptr addrspace(1)
; +   %new4 = getelementptr i8, ptr addrspace(1) %new3, i64 4
; +   %new5 = getelementptr i8, ptr addrspace(1) %p, i64 7
; +   %new6 = ptrtoint ptr addrspace(1) %new5 to i64
; +   %new7 = and i64 %new6, -4
; +   %new8 = inttoptr i64 %new7 to ptr addrspace(1)
; +   %new9 = ptrtoint ptr addrspace(1) %p to i64
; +   %new10 = trunc i64 %new9 to i32
; +   %new11 = and i32 %new10, 3
; +   %new12 = shl i32 %new11, 3
; +   %new13 = bitcast i64 %n to <2 x i32>
; +   %new14 = extractelement <2 x i32> %new13, i32 0
; +   %new15 = extractelement <2 x i32> %new13, i32 1
; +   %new16 = shl i32 %new14, %new12
; +   %new17 = shl i32 -1, %new12
; +   %new18 = xor i32 %new17, -1
; +   %new19 = or i32 %new18, %new16
; +   %new20 = atomicrmw and ptr addrspace(1) %new3, i32 %new19 monotonic, align 4
; +   %new21 = atomicrmw or ptr addrspace(1) %new3, i32 %new16 monotonic, align 4
; +   %new22 = shl i32 %new15, %new12
; +   %new23 = lshr i32 %new14, 1
; +   %new24 = xor i32 %new12, 31
; +   %new25 = lshr i32 %new23, %new24
; +   %new26 = or i32 %new22, %new25
; +   store i32 %new26, ptr addrspace(1) %new4, align 4
; +   %new27 = shl i32 0, %new12
; +   %new28 = lshr i32 %new15, 1
; +   %new29 = xor i32 %new12, 31
; +   %new30 = lshr i32 %new28, %new29
; +   %new31 = or i32 %new27, %new30
; +   %new32 = shl i32 0, %new12
; +   %new33 = xor i32 %new12, 31
; +   %new34 = lshr i32 2147483647, %new33
; +   %new35 = or i32 %new32, %new34
; +   %new36 = xor i32 %new35, -1
; +   %new37 = or i32 %new36, %new31
; +   %new38 = atomicrmw and ptr addrspace(1) %new8, i32 %new37 monotonic, align 4
; +   %new39 = atomicrmw or ptr addrspace(1) %new8, i32 %new31 monotonic, align 4
;     ret void
