; A load outside its buffer is reported, the first 8 times, and gives zero.
; Run: --device check_bounds=true

define spir_kernel void @k(ptr addrspace(1) %p, i64 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %x = load i32, ptr addrspace(1) %q
  %y = add i32 %x, 1
  ret void
}

; Expected:
; + @text = addrspace(2) constant [132 x i8] c"scoria: kernel 'k' at an unknown line: work-item (%lu, %lu, %lu) reads 4 bytes at offset %ld of argument 0 '', which has %lu bytes\0A\00"
;   define void @entry.k() {
;   ...
;     %q = getelementptr i32, ptr addrspace(1) %p, i64 %i
; -   %x = load i32, ptr addrspace(1) %q, align 4
; -   %y = add i32 %x, 1
; +   %new1 = call i64 @scoria.parameter(i64 1, i32 0) ; Extent(0)
; +   %new2 = call i64 @scoria.parameter(i64 1, i32 8) ; Extent(0)
; +   %new3 = addrspacecast ptr addrspace(1) %q to ptr addrspace(4)
; +   %new4 = ptrtoint ptr addrspace(4) %new3 to i64
; +   %new5 = sub i64 %new4, %new1
; +   %new6 = add i64 %new5, 4
; +   %new7 = icmp ule i64 %new6, %new2
; +   %new8 = icmp ult i64 %new5, %new2
; +   %new9 = and i1 %new8, %new7
; +   br i1 %new9, label %block2, label %block3
; + block1:
; +   %new10 = phi i32 [ %new11, %block2 ], [ 0, %block6 ]
; +   %y = add i32 %new10, 1
;     ret void
; + block2:
; +   %new11 = load i32, ptr addrspace(1) %q, align 4
; +   br label %block1
; + block3:
; +   %new12 = call ptr addrspace(1) @scoria.parameter(i64 13, i32 0) ; PrintfBuffer
; +   %new13 = getelementptr i8, ptr addrspace(1) %new12, i32 12
; +   %new14 = atomicrmw add ptr addrspace(1) %new13, i32 1 monotonic, align 4
; +   %new15 = icmp ult i32 %new14, 8
; +   br i1 %new15, label %block4, label %block6
; + block4:
; +   %new16 = call i64 @__scoria_item(i32 0, i32 0)
; +   %new17 = call i64 @__scoria_item(i32 0, i32 1)
; +   %new18 = call i64 @__scoria_item(i32 0, i32 2)
; +   %new19 = sub i64 %new4, %new1
; +   %new20 = call ptr addrspace(1) @scoria.parameter(i64 13, i32 0) ; PrintfBuffer
; +   %new21 = getelementptr i8, ptr addrspace(1) %new20, i32 4
; +   %new22 = load i32, ptr addrspace(1) %new21, align 4
; +   %new23 = load atomic i32, ptr addrspace(1) %new20 monotonic, align 4
; +   %new24 = icmp ule i32 %new23, %new22
; +   br i1 %new24, label %block7, label %block5
; + block5:
; +   %new25 = phi i32 [ -1, %block4 ], [ 0, %block8 ], [ -1, %block9 ]
; +   br label %block6
; + block6:
; +   br label %block1
; + block7:
; +   %new26 = atomicrmw add ptr addrspace(1) %new20, i32 52 monotonic, align 4
; +   %new27 = add i32 %new26, 52
; +   %new28 = icmp ule i32 %new27, %new22
; +   br i1 %new28, label %block8, label %block9
; + block8:
; +   %new29 = zext i32 %new26 to i64
; +   %new30 = getelementptr i8, ptr addrspace(1) %new20, i64 %new29
; +   %new31 = getelementptr i8, ptr addrspace(1) %new30, i32 16
; +   store i32 0, ptr addrspace(1) %new31, align 4
; +   %new32 = getelementptr i8, ptr addrspace(1) %new30, i32 20
; +   store ptr addrspace(2) @text, ptr addrspace(1) %new32, align 4
; +   %new33 = getelementptr i8, ptr addrspace(1) %new30, i32 28
; +   store i64 %new16, ptr addrspace(1) %new33, align 4
; +   %new34 = getelementptr i8, ptr addrspace(1) %new30, i32 36
; +   store i64 %new17, ptr addrspace(1) %new34, align 4
; +   %new35 = getelementptr i8, ptr addrspace(1) %new30, i32 44
; +   store i64 %new18, ptr addrspace(1) %new35, align 4
; +   %new36 = getelementptr i8, ptr addrspace(1) %new30, i32 52
; +   store i64 %new19, ptr addrspace(1) %new36, align 4
; +   %new37 = getelementptr i8, ptr addrspace(1) %new30, i32 60
; +   store i64 %new2, ptr addrspace(1) %new37, align 4
; +   br label %block5
; + block9:
; +   %new38 = getelementptr i8, ptr addrspace(1) %new20, i32 8
; +   %new39 = atomicrmw umin ptr addrspace(1) %new38, i32 %new26 monotonic, align 4
; +   br label %block5
;   }
; + ; program: printf 0 takes [1 x Integer of 8 bytes, 1 x Integer of 8 bytes, 1 x Integer of 8 bytes, 1 x Integer of 8 bytes, 1 x Integer of 8 bytes]
