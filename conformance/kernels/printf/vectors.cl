// Vectors of every length, whose components are joined by commas.
//! prints 1,-2 | 0x1,0x2,0xff | 1.0,2.5,3.0,4.0
//! prints 0,1,2,3,4,5,6,7 | 5000000000,1 | end
//! prints 9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9
kernel void k(void) {
    printf("%v2hld | %#v3hhx | %.1v4hlf\n", (int2)(1, -2), (uchar3)(1, 2, 255), (float4)(1, 2.5f, 3, 4));
    printf("%v8hd | %v2lu | %s\n", (short8)(0, 1, 2, 3, 4, 5, 6, 7), (ulong2)(5000000000, 1), "end");
    printf("%v16hhu\n", (uchar16)9);
}
