/* The kernels' SIMD functions. They use the vector extensions that GCC and Clang share, so they work on any
   processor. */
#include <stdint.h>
#include <string.h>

typedef uint16_t eight_signatures __attribute__((vector_size(16)));

/* Test 16 consecutive signatures of 16 bits each. Bit i of the result is set if signature i has every bit of
   `all_bands` and at least one bit of `some_band`. */
static inline uint32_t sift16(const unsigned char *signatures, uint16_t all_bands, uint16_t some_band) {
    const eight_signatures bits = {1, 2, 4, 8, 16, 32, 64, 128};
    eight_signatures low, high, passed;
    uint64_t halves[2], merged;
    memcpy(&low, signatures, 16);
    memcpy(&high, signatures + 16, 16);
    passed = ((eight_signatures)(((low & all_bands) == all_bands) & ((low & some_band) != 0)) & bits) |
             ((eight_signatures)(((high & all_bands) == all_bands) & ((high & some_band) != 0)) & (bits << 8));
    memcpy(halves, &passed, 16);
    merged = halves[0] | halves[1];
    merged |= merged >> 32;
    return (merged | merged >> 16) & 0xFFFF;
}

typedef uint32_t four_numbers __attribute__((vector_size(16)));

/* Test a number against 8 intervals. Bit i of the result is set if it is from firsts[i] to firsts[i] + spans[i]. */
static inline uint32_t among8(uint32_t number, const uint32_t *firsts, const uint32_t *spans) {
    const four_numbers bits = {1, 2, 4, 8};
    four_numbers first[2], span[2], passed;
    uint64_t halves[2], merged;
    memcpy(first, firsts, 32);
    memcpy(span, spans, 32);
    passed = ((four_numbers)(number - first[0] <= span[0]) & bits) |
             ((four_numbers)(number - first[1] <= span[1]) & (bits << 4));
    memcpy(halves, &passed, 16);
    merged = halves[0] | halves[1];
    return (uint32_t)(merged | merged >> 32);
}

static inline four_numbers lesser4(four_numbers one, four_numbers other) {
    four_numbers is_less = (four_numbers)(one < other);
    return (one & is_less) | (other & ~is_less);
}

/* Return the index of the smallest of 16 numbers. */
static inline uint32_t least16(const uint32_t *numbers) {
    const four_numbers bits = {1, 2, 4, 8};
    four_numbers all[4], least, found;
    uint64_t halves[2], merged;
    memcpy(all, numbers, 64);
    least = lesser4(lesser4(all[0], all[1]), lesser4(all[2], all[3]));
    least = lesser4(least, (four_numbers){least[2], least[3], least[0], least[1]});
    least = lesser4(least, (four_numbers){least[1], least[0], least[3], least[2]});
    found = ((four_numbers)(all[0] == least) & bits) | ((four_numbers)(all[1] == least) & (bits << 4)) |
            ((four_numbers)(all[2] == least) & (bits << 8)) | ((four_numbers)(all[3] == least) & (bits << 12));
    memcpy(halves, &found, 16);
    merged = halves[0] | halves[1];
    return __builtin_ctz((uint32_t)(merged | merged >> 32));
}

/* Set each of 16 numbers to UINT32_MAX, unless its bit is set in `kept`. */
static inline void keep16(uint32_t *numbers, uint32_t kept) {
    const four_numbers bits = {1, 2, 4, 8};
    four_numbers all[4];
    memcpy(all, numbers, 64);
    for (int at = 0; at < 4; at++) all[at] |= (four_numbers)((kept & (bits << 4 * at)) == 0);
    memcpy(numbers, all, 64);
}
