/* JSON lines from one producer, recorded: this daemon and release 1's, taking turns on the same lines. */
#include "tests/bench/daemon/bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 7, EVENTS = 200000, BATCH = 256 };

static load_result ingest_with(const event_list *events, const char *program) {
    load_result result = run_load((load_def){
        .record = true, .events = events, .count = EVENTS, .rate = INFINITY, .batch = BATCH, .program = program});
    require(result.acknowledged == EVENTS, "every event to be acknowledged");
    return result;
}

void bench_ingest(const event_list *events) {
    char release1[600];
    const char *folder = getenv("DETCORD_RELEASE1");
    bool compares = folder && *folder;
    snprintf(release1, sizeof release1, "%s/build/bin/detcordd", compares ? folder : "");
    double rates[PAIRS], costs[PAIRS], old_costs[PAIRS], cpu_ratios[PAIRS], wall_ratios[PAIRS];
    load_result ours;
    for (int pair = 0; pair < PAIRS; pair++) {
        ours = ingest_with(events, NULL);
        load_result old = compares ? ingest_with(events, release1) : ours;
        rates[pair] = EVENTS / ours.seconds;
        costs[pair] = ours.cpu_seconds * 1e6 / EVENTS;
        old_costs[pair] = old.cpu_seconds * 1e6 / EVENTS;
        cpu_ratios[pair] = old.cpu_seconds / ours.cpu_seconds;
        wall_ratios[pair] = old.seconds / ours.seconds;
    }
    bench_row("ingest, JSON, recorded", bench_median(rates, PAIRS), "events/s", BENCH_AT_LEAST, 100000,
              "%d lines from one producer, all acknowledged; %.0f MB; median of %d", EVENTS, ours.peak_megabytes,
              PAIRS);
    const char *workload = "the same, against release 1";
    if (!compares) {
        bench_skip(workload, "release 1 is not built: scripts/bench needs the git history");
        return;
    }
    bench_row(workload, bench_median(cpu_ratios, PAIRS), "times as fast", BENCH_AT_LEAST, 1.5,
              "%.2f us of the daemon's CPU an event against %.2f; %.2f times by the clock; median of %d pairs",
              bench_median(costs, PAIRS), bench_median(old_costs, PAIRS), bench_median(wall_ratios, PAIRS), PAIRS);
}
