// Both sides of `||` and the short arm are computed, with no branch.

kernel void k(global int *p, int key, int place) {
    int other = p[0], count = p[1];
    if (other < key || (other == key && count + 3 < place)) count = count * 5 + 1;
    p[3] = count;
}
