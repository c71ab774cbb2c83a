/* A disk that hangs for as long as the file named by SLOW_DISK_GATE exists, and a monotonic clock that runs
 * CLOCK_SPEED times too fast. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    const char *gate = getenv("SLOW_DISK_GATE");
    while (gate && access(gate, F_OK) == 0) {
        usleep(2000);
    }
    return pwritev(file, &(struct iovec){(void *)bytes, size}, 1, offset);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    const char *text = getenv("CLOCK_SPEED");
    if (result == 0 && text && (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE)) {
        int64_t speed = strtol(text, NULL, 10);
        time->tv_sec = time->tv_sec * speed + time->tv_nsec * speed / 1000000000;
        time->tv_nsec = time->tv_nsec * speed % 1000000000;
    }
    return result;
}
