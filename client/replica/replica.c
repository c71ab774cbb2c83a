#include "client/replica/state.h"

#include "lib/base/build_name.h"
#include "lib/base/tasks.h"
#include "lib/sim/space/space.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_DELAY 10.0
#define LONGEST_FRAME 3600.0
#define MOST_KEPT 1.0e6

enum { CAMERA_STEP = DC_UNITS_PER_METRE, CAMERA_PERIOD = 50000, MOST_NOTICES = 1 << 22 };

/* Its address tells a match that was left as it started from one that was chosen. */
static const char usual_match[] = "default";

void dc_replica_def_init(dc_replica_def *def, size_t size) {
    dc_replica_def defaults = {.match = usual_match,
                               .prediction_timeout = 0.5,
                               .notice_capacity = 4096,
                               .catch_up_ticks = 600,
                               .keep_seconds = MOST_DELAY,
                               .keep_bytes = 16 << 20};
    dc_view_init(&defaults.view);
    dc_def_export(def, size, &defaults, sizeof defaults);
}

static dc_status copy_name(char *to, const char *name, const char *what, dc_error *error) {
    size_t size = strlen(name);
    if (size > DC_MAX_NAME || !dc_is_plain_text(name, size)) {
        return DC_FAIL(error, DC_INVALID, "the %s must be UTF-8 of at most %d bytes, with no control characters", what,
                       DC_MAX_NAME);
    }
    memcpy(to, name, size + 1);
    return DC_OK;
}

static dc_status check_def(const dc_replica_def *def, dc_error *error) {
    if (!(def->render_delay >= 0 && def->render_delay <= MOST_DELAY)) {
        return DC_FAIL(error, DC_INVALID, "render_delay must be 0 to 10 seconds");
    }
    if (!(def->prediction_timeout > 0 && def->prediction_timeout <= DC_MOST_PATIENCE)) {
        return DC_FAIL(error, DC_INVALID, "prediction_timeout must be above 0 and at most 5 seconds");
    }
    if (def->catch_up_ticks == 0 || def->notice_capacity > MOST_NOTICES) {
        return DC_FAIL(error, DC_INVALID, "catch_up_ticks must be at least 1, and notice_capacity at most %d",
                       MOST_NOTICES);
    }
    if (!(def->keep_seconds >= 0 && def->keep_seconds <= MOST_KEPT)) {
        return DC_FAIL(error, DC_INVALID, "keep_seconds must be 0 to 1,000,000");
    }
    if (def->view.kernel != DC_KERNEL_BEST && !dc_kernel_available(def->view.kernel)) {
        return DC_FAIL(error, DC_UNSUPPORTED, "this build or this CPU cannot run the kernel that the view asks for");
    }
    DC_TRY(dc_tasks_check(&def->tasks, error));
    return dc_space_check(&def->space, error);
}

/* A build that fails its self-test still greets the daemon, whose refusal then puts it in the log. */
static dc_status take_selftest(dc_replica *replica, dc_error *error) {
    uint64_t digest = replica->def.selftest_digest;
    dc_status status = digest == 0 ? dc_selftest(&digest, error) : DC_OK;
    if (status != DC_OK && status != DC_MISMATCH) {
        return status;
    }
    return dc_hello_set_protocols(&replica->hello, status == DC_OK ? digest : ~digest, &replica->def.allocator, error);
}

static dc_kernel kernel_of(const dc_view *view) {
    int kernel = view->kernel != DC_KERNEL_BEST ? (int)view->kernel : DC_KERNEL_COUNT - 1;
    while (!dc_kernel_available((dc_kernel)kernel)) {
        kernel--;
    }
    return (dc_kernel)kernel;
}

static dc_status set_up(dc_replica *replica, dc_error *error) {
    dc_replica_def *def = &replica->def;
    replica->recent = (dc_recent){def->allocator, (uint32_t)(def->keep_seconds * DC_TICK_RATE + 0.5), def->keep_bytes};
    replica->outgoing.allocator = replica->download.bytes.allocator = def->allocator;
    replica->held_at = DC_NONE;
    DC_TRY(dc_levels_create(&def->allocator, &replica->levels, error));
    dc_receiver_reset(&replica->receiver, &def->allocator);
    DC_TRY(copy_name(replica->hello.match, def->match ? def->match : usual_match, "match's name", error));
    DC_TRY(copy_name(replica->hello.name, def->name ? def->name : "", "client's name", error));
    replica->admission.match_is_chosen = def->match && def->match != usual_match;
    if (def->ticket) {
        DC_TRY(dc_replica_set_ticket(replica, def->ticket, error));
    }
    def->match = def->name = def->ticket = NULL;
    (void)snprintf(replica->hello.build, sizeof replica->hello.build, "%s", DC_BUILD_NAME);
    (void)snprintf(replica->hello.kernel, sizeof replica->hello.kernel, "%s", dc_kernel_name(kernel_of(&def->view)));
    /* Predictions made after an update wait behind its notices for the next. */
    replica->notices = dc_allocate_raw(&def->allocator, def->notice_capacity + DC_MAX_PREDICTIONS, sizeof(dc_notice));
    replica->landings.notices = dc_allocate_raw(&def->allocator, def->notice_capacity, sizeof(dc_notice));
    if (!replica->notices || !replica->landings.notices || !dc_put_room(&replica->outgoing, DC_LEAST_MTU)) {
        return DC_FAIL_MEMORY(error);
    }
    DC_TRY(take_selftest(replica, error));
    dc_rules rules;
    dc_rules_preset(&rules, NULL);
    return def->pack ? dc_make_worlds(replica, def->pack, &rules, error) : DC_OK;
}

dc_status dc_replica_create(const dc_replica_def *def, dc_replica **replica, dc_error *error) {
    dc_replica_def own;
    dc_replica_def_init(&own, sizeof own);
    *replica = NULL;
    DC_TRY(dc_def_import(&own, sizeof own, def, error));
    DC_TRY(check_def(&own, error));
    dc_replica *fresh = dc_allocate(&own.allocator, 1, sizeof *fresh);
    if (!fresh) {
        return DC_FAIL_MEMORY(error);
    }
    fresh->def = own;
    dc_status status = set_up(fresh, error);
    if (status != DC_OK) {
        dc_replica_destroy(fresh);
        return status;
    }
    *replica = fresh;
    return DC_OK;
}

/* For a confirmed world that does not follow from the ticks before it. */
static void forget_the_past(dc_replica *replica) {
    dc_recent_restart(&replica->recent, replica->exact_from);
    dc_ledger_destroy(replica->checked);
    replica->checked = NULL;
}

void dc_replica_destroy(dc_replica *replica) {
    if (!replica) {
        return;
    }
    dc_allocator allocator = replica->def.allocator;
    dc_pending_clear(replica);
    forget_the_past(replica);
    dc_bytes_free(&replica->desync);
    dc_drop_predictions(replica);
    dc_destroy_worlds(replica);
    dc_pack_destroy(replica->downloaded);
    dc_levels_destroy(replica->levels);
    dc_writer_free(&replica->download.bytes);
    dc_level_loader_destroy(replica->download.loader);
    dc_receiver_free(&replica->receiver);
    dc_writer_free(&replica->outgoing);
    dc_release(&allocator, replica->admission.opened);
    dc_release(&allocator, replica->pending);
    dc_release(&allocator, replica->hidden);
    dc_release(&allocator, replica->notices);
    dc_release(&allocator, replica->landings.notices);
    dc_release(&allocator, replica);
}

void dc_replica_connect(dc_replica *replica) {
    dc_receiver_reset(&replica->receiver, &replica->def.allocator);
    replica->connected = replica->hello_due = true;
    replica->refused = false;
    dc_admission_begin(replica);
}

void dc_replica_disconnect(dc_replica *replica) {
    replica->connected = replica->hello_due = false;
}

static bool is_final(const dc_error *reason) {
    return reason->status == DC_TOO_NEW || reason->status == DC_UNSUPPORTED ||
           (reason->status == DC_REFUSED && strncmp(reason->code, "wrong_", 6) == 0);
}

dc_status dc_replica_fail(dc_replica *replica, const dc_error *reason, dc_error *error) {
    dc_replica_disconnect(replica);
    replica->error = *reason;
    replica->has_error = true;
    bool has_better_ticket = replica->admission.is_untried && strcmp(reason->code, "wrong_ticket") == 0;
    replica->refused = is_final(reason) && !has_better_ticket;
    if (error) {
        *error = *reason;
    }
    return reason->status;
}

dc_status dc_replica_receive(dc_replica *replica, const void *bytes, size_t size, dc_error *error) {
    if (!replica->connected) {
        return DC_FAIL(error, DC_INVALID, "the replica has no connection; call dc_replica_connect first");
    }
    dc_error reason;
    replica->stats.received_bytes += size;
    if (replica->admission.in_use) {
        dc_reader opened;
        DC_TRY(dc_admission_receive(replica, bytes, size, &opened, error));
        if (opened.size == 0) {
            return DC_OK;
        }
        bytes = opened.data;
        size = opened.size;
    }
    bool is_level = size > 0 && *(const uint8_t *)bytes == DC_WIRE_LEVEL;
    dc_status status = is_level ? dc_take_level_piece(replica, bytes, size, &reason)
                                : dc_receiver_take(&replica->receiver, bytes, size, &reason);
    return status == DC_OK ? DC_OK : dc_replica_fail(replica, &reason, error);
}

static dc_status take_join(dc_replica *replica, const dc_join *join, dc_error *error) {
    uint32_t rebuilds = replica->stats.rebuilds;
    if (join->notice.desynced) {
        dc_keep_desync(replica);
    }
    DC_TRY(dc_take_join(replica, join, error));
    bool carried_on = replica->stats.joins > 1 && replica->stats.rebuilds == rebuilds;
    if (!carried_on) {
        forget_the_past(replica);
    }
    replica->hello.resumption =
        (dc_resumption){carried_on, join->head.sealed, replica->joined_tick, dc_tick_of(replica->confirmed)};
    replica->joined_tick = join->head.sealed;
    replica->receiver.report_now = true;
    return DC_OK;
}

static dc_status take_input(dc_replica *replica, dc_error *error) {
    dc_join join;
    dc_status status = dc_receiver_get_join(&replica->receiver, &join, error);
    if (status == DC_OK) {
        status = dc_gather_join_levels(replica, &join, error);
    }
    if (status == DC_OK) {
        DC_TRY(take_join(replica, &join, error));
        dc_receiver_finish_join(&replica->receiver);
    } else if (status != DC_END) {
        return status;
    }
    DC_TRY(dc_take_records(replica, error));
    return dc_gather_pending_levels(replica, error);
}

/* After a failure part of the way through, nothing that is queued can be trusted. The world runs on until a join. */
static void abandon_stream(dc_replica *replica) {
    dc_receiver_reset(&replica->receiver, &replica->def.allocator);
    if (replica->confirmed) {
        (void)dc_settle_base(replica, NULL);
    }
    dc_pending_clear(replica);
    dc_withdraw_predictions(replica);
    replica->suspect = true;
    replica->ended = false;
    replica->sealed = replica->exact_from = replica->confirmed ? dc_tick_of(replica->confirmed) : 0;
    forget_the_past(replica);
}

dc_status dc_replica_update(dc_replica *replica, double seconds, dc_error *error) {
    seconds = seconds > 0 ? DC_MIN(seconds, LONGEST_FRAME) : 0;
    replica->now += (uint64_t)(seconds * 1e6 + 0.5);
    replica->notice_count -= replica->published_count;
    memmove(replica->notices, replica->notices + replica->published_count, replica->notice_count * sizeof(dc_notice));
    replica->published_count = 0;
    dc_clock_run(&replica->clock, seconds);
    dc_error reason;
    dc_status status = take_input(replica, &reason);
    if (status == DC_OK && replica->has_joined) {
        status = dc_run_worlds(replica, &reason);
    }
    replica->published_count = replica->notice_count;
    if (status != DC_OK) {
        abandon_stream(replica);
        return dc_replica_fail(replica, &reason, error);
    }
    return DC_OK;
}

static bool put_report(dc_replica *replica) {
    dc_receiver *receiver = &replica->receiver;
    receiver->report_now |= dc_eye_distance(&replica->hello.camera, &receiver->report.camera) >= CAMERA_STEP &&
                            replica->now >= receiver->reported_at + CAMERA_PERIOD;
    receiver->report.detailed = receiver->notice.protocol > 1;
    receiver->report.resumption = replica->hello.resumption;
    dc_eye reported = receiver->report.camera;
    receiver->report.camera = replica->hello.camera;
    if (dc_receiver_report(receiver, replica->now, &replica->outgoing)) {
        return true;
    }
    receiver->report.camera = reported;
    return false;
}

bool dc_replica_next_message(dc_replica *replica, dc_outgoing *message) {
    bool hello = replica->hello_due;
    replica->outgoing.size = 0;
    if (replica->admission.in_use && !replica->admission.link.has_keys) {
        return dc_admission_knock(replica, message);
    }
    if (hello) {
        replica->hello.pack_hash = replica->pack ? dc_pack_hash(replica->pack) : 0;
        dc_put_hello(&replica->outgoing, &replica->hello);
        replica->hello_due = false;
    } else if (!replica->connected || !put_report(replica)) {
        return false;
    }
    *message = (dc_outgoing){replica->outgoing.data, replica->outgoing.size, hello};
    if (replica->admission.in_use && !dc_admission_wrap(replica, message)) {
        return false;
    }
    replica->stats.sent_bytes += message->size;
    return true;
}

static double within_world(double metres) {
    const double edge = (double)DC_MAX_UNITS / DC_UNITS_PER_METRE;
    return DC_MAX(DC_MIN(metres, edge), -edge);
}

void dc_replica_set_camera(dc_replica *replica, dc_vec3 camera) {
    int32_t units[3];
    camera = dc_space_to_metres(&replica->def.space, camera);
    if (isfinite(camera.x) && isfinite(camera.y) && isfinite(camera.z) &&
        dc_quantise_position((dc_vec3){within_world(camera.x), within_world(camera.y), within_world(camera.z)},
                             units)) {
        replica->hello.camera = dc_eye_at(units);
    }
}

void dc_replica_clear_camera(dc_replica *replica) {
    replica->hello.camera = dc_eye_at(NULL);
}

void dc_replica_set_render_delay(dc_replica *replica, double seconds) {
    seconds = seconds > 0 ? DC_MIN(seconds, MOST_DELAY) : 0;
    replica->clock.delay_raised |= seconds > replica->def.render_delay;
    replica->def.render_delay = seconds;
}

const dc_world *dc_replica_world(const dc_replica *replica) {
    return replica->shown.world;
}

float dc_replica_fraction(const dc_replica *replica) {
    return (float)(replica->clock.shown - (uint32_t)replica->clock.shown);
}

/* The exact world is a cache, so running it changes nothing that a caller can see. */
const dc_world *dc_replica_confirmed(const dc_replica *replica) {
    dc_replica *own = (dc_replica *)replica;
    if (!replica->confirmed) {
        return NULL;
    }
    return dc_run_exact(own, NULL) == DC_OK ? replica->exact.runner.world : dc_base(own)->world;
}

const dc_notice *dc_replica_notices(const dc_replica *replica, uint32_t *count) {
    *count = replica->published_count;
    return replica->notices;
}

dc_replica_state dc_replica_get_state(const dc_replica *replica) {
    if (replica->refused) {
        return DC_REPLICA_REFUSED;
    }
    if (replica->ended) {
        return dc_tick_of(replica->confirmed) >= replica->sealed ? DC_REPLICA_ENDED : DC_REPLICA_LIVE;
    }
    if (!replica->connected) {
        return DC_REPLICA_OFFLINE;
    }
    bool in = replica->receiver.joined && replica->held_at == DC_NONE &&
              dc_tick_of(replica->confirmed) >= replica->exact_from;
    return in ? DC_REPLICA_LIVE : DC_REPLICA_JOINING;
}

const char *dc_replica_state_name(dc_replica_state state) {
    static const char *const names[] = {"offline", "joining", "live", "ended", "refused"};
    return (size_t)state < DC_COUNT(names) ? names[state] : NULL;
}

const dc_error *dc_replica_error(const dc_replica *replica) {
    return replica->has_error ? &replica->error : NULL;
}

void dc_replica_get_stats(const dc_replica *replica, dc_replica_stats *stats) {
    *stats = replica->stats;
    stats->sealed_tick = replica->sealed;
    stats->confirmed_tick = replica->confirmed ? dc_tick_of(replica->confirmed) : 0;
    stats->shown_tick = replica->shown.world ? dc_tick_of(replica->shown.world) : 0;
    stats->round_trip = (float)replica->receiver.report.round_trip / 1e6F;
    stats->loss = (float)replica->receiver.report.loss / 255.0F;
    const dc_level_download *download = &replica->download;
    stats->level_bytes = download->hash != 0 ? download->total : 0;
    stats->level_received = (uint32_t)download->bytes.size;
    stats->speed = (float)replica->clock.speed / 1000.0F;
    if (replica->confirmed) {
        dc_world_stats world;
        dc_world_get_stats(replica->confirmed, &world);
        stats->notices_dropped += world.notices_dropped;
    }
}
