/* One lane, in plain C. This is also the definition of what each operation must do. */
typedef float vf;
typedef uint32_t vu;
typedef uint32_t vm;

INLINE vf splat(float value) {
    return value;
}

INLINE vu splat_word(uint32_t value) {
    return value;
}

INLINE vu bits_of(vf value) {
    return dc_bits(value);
}

INLINE vf from_bits(vu bits) {
    return dc_from_bits(bits);
}

/* These two take the words as signed. The float must fit. */
INLINE vf to_float(vu words) {
    return (float)(int32_t)words;
}

INLINE vu to_whole(vf value) {
    return (uint32_t)(int32_t)value;
}

INLINE vf root(vf value) {
    return sqrtf(value);
}

INLINE vf least(vf a, vf b) {
    return a < b ? a : b;
}

INLINE vf most(vf a, vf b) {
    return a > b ? a : b;
}

INLINE vm less(vf a, vf b) {
    return a < b;
}

INLINE vm words_less(vu a, vu b) {
    return (int32_t)a < (int32_t)b;
}

INLINE vm words_equal(vu a, vu b) {
    return a == b;
}

INLINE vm but_not(vm a, vm b) {
    return a & ~b;
}

INLINE uint32_t lanes_of(vm mask) {
    return mask;
}

INLINE vf pick(vm mask, vf yes, vf no) {
    return mask ? yes : no;
}

/* Stores the first `count` lanes, of which there is at least one. */
INLINE void store_some(void *to, vu value, uint32_t count) {
    (void)count;
    memcpy(to, &value, sizeof value);
}

/* A sieve stores the chosen lanes side by side, in order: at a vector's start, or with `at_end` at its end. It may
 * write the whole vector. */
typedef struct sieve {
    uint32_t count;
} sieve;

INLINE sieve sieve_of(uint32_t lanes, bool at_end) {
    (void)at_end;
    return (sieve){lanes};
}

INLINE void sift(void *to, const sieve *chosen, vu value) {
    (void)chosen;
    memcpy(to, &value, sizeof value);
}
