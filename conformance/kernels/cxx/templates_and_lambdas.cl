// Templates, constexpr, lambdas that capture, and range-for.
//! options -cl-std=CLC++
//! needs cl_ext_cxx_for_opencl
//! global 4
//! buffer int out[4]
//! expect out = 6 * i + 120
template <typename T, int N, typename F> void each(T (&items)[N], F visit) { for (auto &item : items) visit(item); }
constexpr int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
namespace limits { template <int N> struct Of { static constexpr int value = factorial(N); }; }
kernel void k(global int *out) {
    int i = get_global_id(0), sum = limits::Of<5>::value;
    short items[] = {1, 2, 3};
    each(items, [&sum, i](short item) { sum += item * i; });
    out[i] = sum;
}
