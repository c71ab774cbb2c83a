#include "tests/bench/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

dc_error bench_error;

void bench_require(dc_status status, const dc_error *error) {
    if (status != DC_OK) {
        (void)fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

void bench_must(dc_status status) {
    bench_require(status, &bench_error);
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_wall_seconds(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

double bench_cpu_seconds(void) {
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double bench_quantile(double *samples, size_t count, double share) {
    if (count == 0) {
        return 0;
    }
    qsort(samples, count, sizeof *samples, ascending);
    size_t index = (size_t)(share * (double)count);
    return samples[index < count ? index : count - 1];
}

double bench_median(double *samples, size_t count) {
    return bench_quantile(samples, count, 0.5);
}

void bench_table(const char *title) {
    printf("\n### %s\n\n| workload | measured | target | | from |\n| --- | --- | --- | --- | --- |\n", title);
}

void bench_row(const char *workload, double figure, const char *unit, bench_goal goal, double target,
               const char *detail, ...) {
    printf(figure >= 1000 ? "| %s | %.0f %s | " : "| %s | %.3g %s | ", workload, figure, unit);
    if (goal == BENCH_NO_TARGET) {
        printf("| | ");
    } else {
        int met = goal == BENCH_AT_MOST ? figure <= target : figure >= target;
        printf("at %s %g | %s | ", goal == BENCH_AT_MOST ? "most" : "least", target, met ? "met" : "**missed**");
    }
    va_list arguments;
    va_start(arguments, detail);
    vprintf(detail, arguments);
    va_end(arguments);
    printf(" |\n");
    fflush(stdout);
}

void bench_skip(const char *workload, const char *reason) {
    printf("| %s | skipped | | | %s |\n", workload, reason);
    fflush(stdout);
}
