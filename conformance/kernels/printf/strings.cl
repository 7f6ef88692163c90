// Strings, escapes, calls that share a line, surplus arguments and the return value.
//! buffer int out[2] = 7
//! expect out = 0, 8
//! prints [abc] [  abc] [ab] [abc  ] []
//! prints plain "quoted" \ text
//! prints one line
kernel void k(global int *out) {
    out[0] = printf("[%s] [%5s] [%.2s] [%-5s] [%s]\n", "abc", "abc", "abc", "abc", "");
    printf("plain \"quoted\" \\ text\n");
    printf("one ", out[1]++);
    printf("line\n");
}
