// tgamma. libclc's is the exponential of lgamma, which loses most of its bits.
#include "maths.h"

// (1 / gamma(1 + t) - 1) / t, for |t| <= 1/2.
HELPER float inverse_gamma_tail(float t) {
    return POLYNOMIAL_8(t, 0x1.2788dp-1f, -0x1.4fcf42p-1f, -0x1.581826p-5f, 0x1.55132ep-3f, -0x1.5985c4p-5f,
                        -0x1.3bf354p-7f, 0x1.d17114p-8f, -0x1.1af84ap-10f);
}

HELPER double inverse_gamma_tail(double t) {
    double upper = POLYNOMIAL_8(t, -0x1.c364fc1400e52p-13, 0x1.0c8a77c351fa6p-13, -0x1.51cf187424b3bp-16,
                                -0x1.4faa9a28a36abp-20, 0x1.304aeba1ae6d2p-20, -0x1.b9d67fb18a708p-23,
                                0x1.4e092b7f457b1p-28, 0x1.63934e5b0973ep-28);
    return POLYNOMIAL_9(t, 0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2ep-1, -0x1.5815e8fa270dp-5, 0x1.5512320b43fffp-3,
                        -0x1.59af103c3232cp-5, -0x1.3b4af2848bb4ap-7, 0x1.d919c52688c58p-8, -0x1.317112ca6c64fp-10,
                        upper);
}

// Stirling's factor, gamma(a) / (a^(a - 1/2) e^-a), for w = 1/a <= 1/12.
HELPER float stirling(float w) {
    return POLYNOMIAL_4(w, 0x1.40d932p1f, 0x1.abcc38p-3f, 0x1.1d53b2p-7f, -0x1.bd1b46p-8f);
}

HELPER double stirling(double w) {
    return POLYNOMIAL_8(w, 0x1.40d931ff62705p1, 0x1.abcc42a9db734p-3, 0x1.1d32d6f67e1a5p-7, -0x1.b87918bdf73c3p-8,
                        -0x1.2dad7f0c8176ap-11, 0x1.021f9f4b5fc0dp-9, 0x1.18a6aca32e3acp-13, -0x1.5855d49aa3b27p-10);
}

// gamma(1 + |x|) is found as two factors, `most` and `rest`, since it may overflow where the result does not.
#define TGAMMA(T) \
    OVERLOAD T tgamma(T x) { \
        T a = fmin(absolute(x), PER_TYPE(T, 44, 200)), most = 1, rest = 1; \
        if (a < 12) { \
            for (; a > (T)0.5f; a -= 1) rest *= a; \
            rest /= mad(inverse_gamma_tail(a), a, (T)1); \
        } else { \
            most = powr(a, a * (T)0.5f); \
            rest = most * exp(-a) * sqrt(a) * stirling(1 / a); \
        } \
        if (x >= 0) return x < PER_TYPE(T, 36, 172) ? rest / x * most : (T)INFINITY; \
        return x < trunc(x) ? (T)M_PI / (sinpi(x) * rest) / most : (T)NAN; \
    }
TGAMMA(float)
TGAMMA(double)
