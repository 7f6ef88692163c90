// A list linked through private structs.
//! global 8
//! buffer int out[8]
//! expect out = 123456789, 13579, 147, 159, 16, 17, 18, 19
typedef struct Node { private struct Node *next; short value; } Node;
kernel void k(global int *out) {
    int step = get_global_id(0) + 1, digits = 0;
    Node nodes[9];
    for (int j = 0; j < 9; j++) nodes[j] = (Node){j + step < 9 ? &nodes[j + step] : 0, j + 1};
    for (private Node *node = nodes; node; node = node->next) digits = digits * 10 + node->value;
    out[step - 1] = digits;
}
