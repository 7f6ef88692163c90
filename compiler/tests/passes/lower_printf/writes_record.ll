; The record holds the number of the call, the address of the format and the argument. A full buffer gives -1.

@format = addrspace(2) constant [3 x i8] c"%d\00"
declare i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %result = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %n)
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; Expected:
;     %n = call i32 @scoria.parameter(i64 256, i32 0) ; Argument(1)
; -   %result = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %n)
; -   store i32 %result, ptr addrspace(1) %p, align 4
; +   %new1 = call ptr addrspace(1) @scoria.parameter(i64 13, i32 0) ; PrintfBuffer
; +   %new2 = getelementptr i8, ptr addrspace(1) %new1, i32 4
; +   %new3 = load i32, ptr addrspace(1) %new2, align 4
; +   %new4 = load atomic i32, ptr addrspace(1) %new1 monotonic, align 4
; +   %new5 = icmp ule i32 %new4, %new3
; +   br i1 %new5, label %block2, label %block1
; + block1:
; +   %new6 = phi i32 [ -1, %b1 ], [ 0, %block3 ], [ -1, %block4 ]
; +   store i32 %new6, ptr addrspace(1) %p, align 4
;     ret void
; + block2:
; +   %new7 = atomicrmw add ptr addrspace(1) %new1, i32 16 monotonic, align 4
; +   %new8 = add i32 %new7, 16
; +   %new9 = icmp ule i32 %new8, %new3
; +   br i1 %new9, label %block3, label %block4
; + block3:
; +   %new10 = zext i32 %new7 to i64
; +   %new11 = getelementptr i8, ptr addrspace(1) %new1, i64 %new10
; +   %new12 = getelementptr i8, ptr addrspace(1) %new11, i32 16
; +   store i32 0, ptr addrspace(1) %new12, align 4
; +   %new13 = getelementptr i8, ptr addrspace(1) %new11, i32 20
; +   store ptr addrspace(2) @format, ptr addrspace(1) %new13, align 4
; +   %new14 = getelementptr i8, ptr addrspace(1) %new11, i32 28
; +   store i32 %n, ptr addrspace(1) %new14, align 4
; +   br label %block1
; + block4:
; +   %new15 = getelementptr i8, ptr addrspace(1) %new1, i32 8
; +   %new16 = atomicrmw umin ptr addrspace(1) %new15, i32 %new7 monotonic, align 4
; +   br label %block1
;   }
; + ; program: printf 0 takes [1 x Integer of 4 bytes]
