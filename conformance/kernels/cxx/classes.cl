// Constructors, destructors, references and operators.
//! options -cl-std=CLC++2021
//! needs cl_ext_cxx_for_opencl
//! global 4
//! buffer int out[4]
//! expect out = (i * i - 4) * 10 + 1
struct Complex {
    int re, im;
    Complex operator*(const Complex &other) const {
        return {re * other.re - im * other.im, re * other.im + im * other.re};
    }
};
class Stamp {
    int &target;
public:
    explicit Stamp(int &target) : target(target) {}
    ~Stamp() { target = target * 10 + 1; }
};
kernel void k(global int *out) {
    int i = get_global_id(0);
    Stamp stamp(out[i]);
    Complex z{i, 2};
    out[i] = (z * z).re;
}
