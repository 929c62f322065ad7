// Each polynomial P is a minimax fit by the Remez algorithm, for the least relative error of the whole
// formula. Its first three coefficients were rounded one at a time, and the rest fitted again after each.
#pragma once

#include "expr/math_floats.h"

namespace libpar::expr {

// NOLINTBEGIN(modernize-use-std-numbers): these are rounded to a format, and some only resemble a known
// number.
inline constexpr Real kLn2{{0x1.62e43p-1, -0x1.05c61p-29}, {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}};
inline constexpr Real kLog2OfE{{0x1.715476p+0, 0x1.4ae0cp-26}, {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}};
inline constexpr Real kLog10OfE{{0x1.bcb7b2p-2, -0x1.5b235ep-27},
                                {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}};
inline constexpr Real kTwoThirds{{0x1.555556p-1, -0x1.555556p-26},
                                 {0x1.5555555555555p-1, 0x1.5555555555555p-55}};
inline constexpr Real kHalfPi{{0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50},
                              {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};

// These are 32 zeros, and then the bits of 2 / pi after the point.
inline constexpr auto kTwoOverPi = std::to_array<uint64_t>(
    {0x00000000a2f9836e, 0x4e441529fc2757d1, 0xf534ddc0db629599, 0x3c439041fe5163ab, 0xdebbc561b7246e3a,
     0x424dd2e006492eea, 0x09d1921cfe1deb1c, 0xb129a73ee88235f5, 0x2ebb4484e99c7026, 0xb45f7e413991d639,
     0x835339f49c845f8b, 0xbdf9283b1ff897ff, 0xde05980fef2f118b, 0x5a0a6d1f6d367ecf, 0x27cb09b74f463f66,
     0x9e5fea2d7527bac7, 0xebe5f17b3d0739f7, 0x8a5292ea6bfb5fb1, 0x1f8d5d0856033046});

// expm1(r) = r + r^2 P(r), for |r| up to 0.35.
inline constexpr std::array kExpFit32{0x1.fffffep-2, 0x1.5554aep-3, 0x1.5556ep-5, 0x1.122a7ep-7,
                                      0x1.6bb452p-10};
inline constexpr std::array kExpFit64{0x1.0000000000005p-1,  0x1.5555555555531p-3,  0x1.5555555551f77p-5,
                                      0x1.111111111be89p-7,  0x1.6c16c17fd0f4bp-10, 0x1.a01a0160699f1p-13,
                                      0x1.a019a44566182p-16, 0x1.71dec118ff0b3p-19, 0x1.28a53cf11bbbep-22,
                                      0x1.ae0081ad7af53p-26};
inline constexpr Polynomial kExpFit{kExpFit32, kExpFit64};

// For 1 + f from sqrt(1/2) to sqrt(2), log1p(f) = f + f^2 P(f) in f32. In f64 that would take 21 terms, so
// there it is 2 s + s^3 P(s^2), with s = f / (2 + f).
inline constexpr std::array kLogFit32{-0x1.fffffap-2, 0x1.5556e6p-2, -0x1.0004cp-2, 0x1.98d798p-3,
                                      -0x1.535834p-3, 0x1.314724p-3, -0x1.25117p-3, 0x1.6767a4p-4};
inline constexpr std::array kLogFit64{0x1.5555555555592p-1, 0x1.999999997ff04p-2, 0x1.24924941e3357p-2,
                                      0x1.c71c52125dd05p-3, 0x1.74663d65f3c93p-3, 0x1.39a1db14cae7p-3,
                                      0x1.2f04521a00f0bp-3};
inline constexpr Polynomial kLogFit{kLogFit32, kLogFit64};

// With that s, log1p(f) = 2 s + 2/3 s^3 + s^5 P(s^2), to 20 bits more than the format has.
inline constexpr std::array kLongLogFit32{0x1.999998p-2, 0x1.2493b6p-2, 0x1.c63da8p-3, 0x1.9083cep-3};
inline constexpr std::array kLongLogFit64{0x1.9999999999996p-2, 0x1.2492492492f51p-2, 0x1.c71c71c5968c2p-3,
                                          0x1.745d18295a043p-3, 0x1.3b1364c7e6584p-3, 0x1.11206f7280fcp-3,
                                          0x1.de3d63b218648p-4, 0x1.eac637e65bf42p-4};
inline constexpr Polynomial kLongLogFit{kLongLogFit32, kLongLogFit64};

// sin(r) = r + r^3 P(r^2), for |r| up to a little over pi / 4.
inline constexpr std::array kSinFit32{-0x1.555544p-3, 0x1.1106c6p-7, -0x1.991c28p-13};
inline constexpr std::array kSinFit64{-0x1.5555555555548p-3, 0x1.111111110f73p-7,    -0x1.a01a019be9224p-13,
                                      0x1.71de35552cc7bp-19, -0x1.ae5e4b858f71ep-26, 0x1.5d8b5632a37eep-33};
inline constexpr Polynomial kSinFit{kSinFit32, kSinFit64};

// cos(r) = 1 + r^2 P(r^2), in the same range.
inline constexpr std::array kCosFit32{-0x1p-1, 0x1.55554ap-5, -0x1.6c0c12p-10, 0x1.99ddd8p-16};
inline constexpr std::array kCosFit64{-0x1p-1,
                                      0x1.555555555554bp-5,
                                      -0x1.6c16c16c15006p-10,
                                      0x1.a01a019c8ca3bp-16,
                                      -0x1.27e4f7ef32bf4p-22,
                                      0x1.1ee9d9e56e418p-29,
                                      -0x1.8fa565f3478bbp-37};
inline constexpr Polynomial kCosFit{kCosFit32, kCosFit64};

// tan(r) = r + r^3 P(r^2), in the same range.
inline constexpr std::array kTanFit32{0x1.555562p-2, 0x1.110d0ep-3,  0x1.baf42p-5, 0x1.5ba8dep-6,
                                      0x1.689984p-7, -0x1.12fa4p-13, 0x1.261f8ep-8};
inline constexpr std::array kTanFit64{0x1.555555555555ep-2,  0x1.11111111105d2p-3,   0x1.ba1ba1babf35bp-5,
                                      0x1.664f485d243d3p-6,  0x1.226e3a81994d2p-7,   0x1.d6d2e7a55040ap-9,
                                      0x1.7db18f830ba7bp-10, 0x1.34bc14f3accf9p-11,  0x1.ff2ede932357p-13,
                                      0x1.5e77166706ebep-14, 0x1.19f90df68df7cp-14,  -0x1.ae3f4b3b1ef7ap-16,
                                      0x1.9817506a61ab2p-15, -0x1.9760adbd7366ep-16, 0x1.48ded0c12b0eap-17};
inline constexpr Polynomial kTanFit{kTanFit32, kTanFit64};

// atan(q) = q + q^3 P(q^2), for q up to 1.
inline constexpr std::array kAtanFit32{-0x1.5554dcp-2, 0x1.9978ecp-3, -0x1.230a9cp-3, 0x1.b4df38p-4,
                                       -0x1.3552a6p-4, 0x1.61f478p-5, -0x1.0c20c6p-6, 0x1.7ebcp-9};
inline constexpr std::array kAtanFit64{
    -0x1.5555555555526p-2, 0x1.99999999955b4p-3,  -0x1.249249237f571p-3,  0x1.c71c717fcf0e2p-4,
    -0x1.745d11ae69378p-4, 0x1.3b13669971831p-4,  -0x1.110e511f97881p-4,  0x1.e1bba60333e51p-5,
    -0x1.ae5e70a79d4cbp-5, 0x1.82dacf9f8b0f6p-5,  -0x1.59a3e821e01f9p-5,  0x1.2c2e29fab48b5p-5,
    -0x1.e9f961256079dp-6, 0x1.683be8e1a098cp-6,  -0x1.c78e105bfc506p-7,  0x1.d7b6958473b8fp-8,
    -0x1.7a36dadfcbe0dp-9, 0x1.b3f6c7aa3759ep-11, -0x1.3f32b805744c3p-13, 0x1.bbe7bb3c63d8ap-17};
inline constexpr Polynomial kAtanFit{kAtanFit32, kAtanFit64};

// asin(s) = s + s^3 P(s^2), for s up to 1/2.
inline constexpr std::array kAsinFit32{0x1.5555c8p-3, 0x1.330204p-4, 0x1.747bbap-5, 0x1.8c3e3ap-6,
                                       0x1.595c7cp-5};
inline constexpr std::array kAsinFit64{0x1.555555555539p-3,  0x1.333333336e81ep-4,  0x1.6db6db427943cp-5,
                                       0x1.f1c72c396f1c4p-6, 0x1.6e89f432f4fe7p-6,  0x1.1c6be2895805cp-6,
                                       0x1.c6fdae5054787p-7, 0x1.8ec385f9f98fcp-7,  0x1.abca6d65f4514p-8,
                                       0x1.3ff8365788267p-6, -0x1.09d8f678b1575p-6, 0x1.056f7bde8e7c6p-5};
inline constexpr Polynomial kAsinFit{kAsinFit32, kAsinFit64};

// erf(x) = x + x P(x^2), for x up to 1.
inline constexpr std::array kErfFit32{0x1.06eba8p-3, -0x1.81273ep-2,  0x1.ce2ce6p-4, -0x1.b7f71ep-6,
                                      0x1.53f254p-8, -0x1.a35316p-11, 0x1.47779p-14};
inline constexpr std::array kErfFit64{0x1.06eba8214db68p-3,   -0x1.812746b03799dp-2,  0x1.ce2f21a03f8b6p-4,
                                      -0x1.b82ce311a9664p-6,  0x1.565bcceed5788p-8,   -0x1.c02daeb606f83p-11,
                                      0x1.f9a296961b70bp-14,  -0x1.f4c82cc84678dp-17, 0x1.b96b3d82ba436p-20,
                                      -0x1.5b8bb64c7ac3bp-23, 0x1.d3d81efca3a36p-27,  -0x1.a22bbd34c2163p-31};
inline constexpr Polynomial kErfFit{kErfFit32, kErfFit64};

// erf(x) = 1 - exp(P(x - 1)), for x from 1 to 4 in f32, and to 6 in f64.
inline constexpr std::array kLogErfcFit32{-0x1.d97fcp+0, -0x1.51c988p+1,  -0x1.afb44ap-1, -0x1.5204aep-5,
                                          0x1.35b9dp-7,  -0x1.841272p-10, 0x1.78cfd4p-14};
inline constexpr std::array kLogErfcFit64{
    -0x1.d97fbf27aa2a1p+0,  -0x1.51c9b0006c22ap+1,  -0x1.afabc11a2a71bp-1,  -0x1.5477f09a402c9p-5,
    0x1.48c9d39252dd4p-7,   -0x1.033f5b9f3669dp-9,  0x1.f1b0a1f94c1dfp-13,  0x1.b9272c53bbfc7p-16,
    -0x1.c8470548928f4p-16, 0x1.4466d86806d1ap-17,  -0x1.1db62e8f73bb8p-19, 0x1.b3110683b86b5p-23,
    0x1.fbf0e09782a6bp-25,  -0x1.225790bc87686p-25, 0x1.284cff56d2395p-27,  -0x1.6f7bf63178f5cp-30,
    0x1.0a5b86c2bcb76p-33,  -0x1.5c198db41b76ep-38};
inline constexpr Polynomial kLogErfcFit{kLogErfcFit32, kLogErfcFit64};
// NOLINTEND(modernize-use-std-numbers)

}  // namespace libpar::expr
