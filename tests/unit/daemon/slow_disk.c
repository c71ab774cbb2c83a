/* A disk that hangs for as long as the file named by SLOW_DISK_GATE exists. */
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

__attribute__((visibility("default"))) ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    const char *gate = getenv("SLOW_DISK_GATE");
    while (gate && access(gate, F_OK) == 0) {
        usleep(2000);
    }
    return pwritev(file, &(struct iovec){(void *)bytes, size}, 1, offset);
}
