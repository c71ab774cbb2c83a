/* Replays golden recordings on every kernel and inside hostile hosts, and compares their digests with those written
 * down beside them. It needs only the C library, so that it builds for every platform.
 *
 * usage: golden FILE.dcr... | --print FILE.dcr | --selftest */
#include "detcord/replay.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

#if !defined(__wasm__)
#include <fenv.h>
#endif
#if defined(__x86_64__) || defined(__i386__)
#include <xmmintrin.h>
#endif

enum { VIEWS = 4, TEXT_SIZE = 512 };

typedef enum host { HOST_PLAIN, HOST_FLUSHING, HOST_UPWARD, HOST_TOWARD_ZERO, HOSTS } host;

static const char *const host_names[HOSTS] = {"plain", "flush-to-zero", "rounding upward", "rounding toward zero"};

/* Sets the mode that a game engine might have left, and returns all of it. */
static uint64_t host_mode(const host *change) {
    uint64_t mode = 0;
#if !defined(__wasm__)
    if (change) {
        fesetround(*change == HOST_UPWARD ? FE_UPWARD : *change == HOST_TOWARD_ZERO ? FE_TOWARDZERO : FE_TONEAREST);
    }
    mode = (uint64_t)fegetround() << 32;
#endif
#if defined(__x86_64__) || defined(__i386__)
    static const unsigned settings[HOSTS] = {0x1F80, 0x9FC0, 0x5F80, 0x7F80};
    if (change) {
        _mm_setcsr(settings[*change]);
    }
    mode |= _mm_getcsr() & ~0x3FU;
#elif defined(__aarch64__)
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    if (change) {
        control = (control & ~(1U << 24)) | (uint64_t)(*change == HOST_FLUSHING) << 24;
        __asm__ volatile("msr fpcr, %0" : : "r"(control));
    }
    mode |= control;
#endif
    (void)change;
    return mode;
}

/* Folds the world digest of every tick, and the check digest of every tenth, into one number. */
static bool replay_view(const char *path, int view, dc_kernel kernel, uint64_t *folded) {
    static const char *const profiles[VIEWS] = {"unlimited", "low", "medium", "high"};
    static const dc_vec3 cameras[VIEWS] = {{0, 0, 0}, {0, 2, 0}, {45, 2, 10}, {-100, 2, 0}};
    dc_replay_def def;
    dc_replay_def_init(&def, sizeof def);
    def.path = path;
    def.view.kernel = kernel;
    def.view.reduced = view == 2;
    def.view.layers_off = view == 3 ? DC_LAYER_FLASH : 0;
    dc_profile_preset(&def.view.profile, profiles[view]);
    dc_replay *replay = NULL;
    dc_error error;
    dc_status status = dc_replay_create(&def, &replay, &error);
    if (status == DC_OK && view != 0) {
        status = dc_replay_set_camera(replay, cameras[view], &error);
    }
    while (status == DC_OK && (status = dc_replay_step(replay, &error)) == DC_OK) {
        const dc_world *world = dc_replay_world(replay);
        *folded = *folded * 1099511628211U + dc_world_digest(world);
        *folded += dc_replay_tick(replay) % 10 == 0 ? dc_world_check(world) : 0;
    }
    dc_replay_destroy(replay);
    if (status != DC_END) {
        fprintf(stderr, "%s\n", error.message);
    }
    return status == DC_END;
}

static bool describe(const char *path, dc_kernel kernel, char text[TEXT_SIZE]) {
    text[0] = '\0';
    for (int view = 0; view < VIEWS; view++) {
        uint64_t folded = 0;
        if (!replay_view(path, view, kernel, &folded)) {
            return false;
        }
        snprintf(text + strlen(text), TEXT_SIZE - strlen(text), "%08lx%08lx\n", (unsigned long)(folded >> 32),
                 (unsigned long)(folded & 0xFFFFFFFFU));
    }
    return true;
}

static bool read_expected(const char *path, char text[TEXT_SIZE]) {
    char name[4096];
    snprintf(name, sizeof name, "%.*s.digests", (int)(strlen(path) - strlen(".dcr")), path);
    FILE *file = fopen(name, "r");
    if (!file) {
        perror(name);
        return false;
    }
    text[fread(text, 1, TEXT_SIZE - 1, file)] = '\0';
    return fclose(file) == 0;
}

static bool agrees(const char *path, const char *expected, dc_kernel kernel, host mode) {
    const host plain = HOST_PLAIN;
    char found[TEXT_SIZE];
    uint64_t before = host_mode(&mode);
    bool ran = describe(path, kernel, found) && dc_selftest(NULL, NULL) == DC_OK;
    bool restored = host_mode(NULL) == before;
    host_mode(&plain);
    if (!ran || !restored || strcmp(found, expected) != 0) {
        fprintf(stderr, "%s, %s kernel, %s host: %s\n%s", path, dc_kernel_name(kernel), host_names[mode],
                !ran       ? "the replay or the self-test failed"
                : restored ? "other digests"
                           : "the mode changed",
                found);
        return false;
    }
    return true;
}

int main(int count, char **arguments) {
    char text[TEXT_SIZE];
    setlocale(LC_ALL, "");
    if (count == 2 && strcmp(arguments[1], "--selftest") == 0) {
        return dc_selftest(NULL, NULL) == DC_MISMATCH ? 1 : 0;
    }
    if (count == 3 && strcmp(arguments[1], "--print") == 0) {
        return describe(arguments[2], DC_KERNEL_SCALAR, text) && fputs(text, stdout) >= 0 ? 0 : 1;
    }
    bool good = count > 1;
    for (int i = 1; i < count && good; i++) {
        good = read_expected(arguments[i], text);
        for (int kernel = DC_KERNEL_SCALAR; kernel < DC_KERNEL_COUNT && good; kernel++) {
            good = !dc_kernel_available((dc_kernel)kernel) || agrees(arguments[i], text, (dc_kernel)kernel, HOST_PLAIN);
        }
        for (int mode = HOST_FLUSHING; mode < HOSTS && good; mode++) {
            good = agrees(arguments[i], text, DC_KERNEL_BEST, (host)mode);
        }
    }
    for (int kernel = DC_KERNEL_SCALAR; kernel < DC_KERNEL_COUNT && good; kernel++) {
        if (dc_kernel_available((dc_kernel)kernel)) {
            printf("%s ", dc_kernel_name((dc_kernel)kernel));
        }
    }
    printf(good ? "agree\n" : "FAILED\n");
    return good ? 0 : 1;
}
