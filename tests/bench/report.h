/* Clocks, and the rows of the benchmark's Markdown tables. */
#ifndef DC_TESTS_BENCH_REPORT_H
#define DC_TESTS_BENCH_REPORT_H

#include "detcord/base.h"

#include <stddef.h>

/* Real traces and the yardstick are looked for here. A row that needs them is skipped when they are missing. */
#define BENCH_SHARED DC_SOURCE_DIR "/../shared"

typedef enum bench_goal { BENCH_NO_TARGET, BENCH_AT_MOST, BENCH_AT_LEAST } bench_goal;

/* Unless the status is DC_OK, prints the error's message and exits. */
void bench_require(dc_status status, const dc_error *error);

/* The same with `bench_error`. */
extern dc_error bench_error;
void bench_must(dc_status status);

double bench_wall_seconds(void);
double bench_cpu_seconds(void); /* of this thread */

/* These sort the samples. `share` runs from 0 to 1. */
double bench_quantile(double *samples, size_t count, double share);
double bench_median(double *samples, size_t count);

void bench_table(const char *title);

/* Prints the figure and whether it meets the target. `detail` is a printf format for what it was worked out from. */
void bench_row(const char *workload, double figure, const char *unit, bench_goal goal, double target,
               const char *detail, ...) __attribute__((format(printf, 6, 7)));
void bench_skip(const char *workload, const char *reason);

#endif
