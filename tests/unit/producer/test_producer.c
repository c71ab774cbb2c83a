/* What needs no daemon. tests/e2e/test_producer.py has the rest. */
#include "detcord/producer.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

static const dc_vec3 ORIGIN = {0, 0, 0};

static dc_producer_def offline_def(void) {
    dc_producer_def def;
    dc_producer_def_init(&def, sizeof def);
    def.address = "unix:/dev/null/no-daemon";
    return def;
}

static dc_producer *create(const dc_producer_def *def) {
    dc_producer *producer = NULL;
    ck_assert_int_eq(dc_producer_create(def, &producer, NULL), DC_OK);
    return producer;
}

START_TEST(a_full_queue_says_so_and_uses_up_no_id) {
    dc_producer_def def = offline_def();
    def.queue_events = 3;
    dc_producer *producer = create(&def);
    uint64_t id = 0;
    for (uint64_t i = 1; i <= 3; i++) {
        ck_assert_int_eq(dc_producer_play(producer, "m67", ORIGIN, &id, NULL), DC_OK);
        ck_assert_uint_eq(id, i);
    }
    ck_assert_int_eq(dc_producer_update(producer, 1), DC_PRODUCER_OFFLINE);
    ck_assert_str_eq(dc_producer_error(producer)->code, "unreachable");
    dc_error error;
    ck_assert_int_eq(dc_producer_play(producer, "m67", ORIGIN, &id, &error), DC_LIMIT);
    ck_assert_str_eq(error.code, "queue_full");
    dc_producer_stats stats;
    dc_producer_get_stats(producer, &stats);
    ck_assert(id == 3 && stats.submitted == 3 && stats.queued_events == 3 && stats.overflows == 1);
    dc_producer_destroy(producer);
}
END_TEST

START_TEST(an_event_that_could_never_fit_is_told_from_a_full_queue) {
    dc_producer_def def = offline_def();
    def.queue_bytes = 8;
    dc_producer *producer = create(&def);
    dc_error error;
    ck_assert_int_eq(dc_producer_play(producer, "m67", ORIGIN, NULL, &error), DC_LIMIT);
    ck_assert_str_eq(error.code, "too_large");
    dc_producer_destroy(producer);
}
END_TEST

START_TEST(malformed_events_are_not_queued) {
    dc_producer_def def = offline_def();
    dc_producer *producer = create(&def);
    dc_event event = {0};
    ck_assert_int_eq(dc_producer_submit(producer, &event, NULL, NULL), DC_INVALID);
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.value_count = 1;
    ck_assert_int_eq(dc_producer_submit(producer, &event, NULL, NULL), DC_INVALID);
    event.values = &(dc_named_value){NULL, 1};
    ck_assert_int_eq(dc_producer_submit(producer, &event, NULL, NULL), DC_INVALID);
    dc_producer_destroy(producer);
}
END_TEST

START_TEST(bad_addresses_are_refused_at_once) {
    static const char *const addresses[] = {
        NULL, "", "localhost", ":7440", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:74x", "unix:"};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        dc_producer_def def = offline_def();
        def.address = addresses[i];
        dc_producer *producer;
        ck_assert_int_eq(dc_producer_create(&def, &producer, NULL), DC_INVALID);
        ck_assert_ptr_null(producer);
    }
}
END_TEST

static void *allocate_some(void *user, size_t size) {
    return (*(int *)user)-- > 0 ? malloc(size) : NULL;
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

START_TEST(every_refusal_of_memory_is_survived) {
    int allowed = 0;
    for (dc_status status = DC_NO_MEMORY; status != DC_OK; allowed++) {
        int left = allowed;
        dc_producer_def def = offline_def();
        def.allocator = (dc_allocator){allocate_some, release, &left};
        dc_producer *producer;
        status = dc_producer_create(&def, &producer, NULL);
        status = status == DC_OK ? dc_producer_play(producer, "m67", ORIGIN, NULL, NULL) : status;
        ck_assert(status == DC_OK || status == DC_NO_MEMORY);
        dc_producer_destroy(producer);
    }
    ck_assert_int_gt(allowed, 3);
}
END_TEST

START_TEST(a_blast_arrives_at_its_speed_and_fades_between_its_radii) {
    dc_notice m67 = {.at = {100, 0, 0}, .speed = 340, .lethal = 5, .injury = 15};
    ck_assert_double_eq_tol(dc_blast_arrival(&m67, (dc_vec3){100, 30, 16}), 0.1, 1e-12);
    ck_assert_double_eq(dc_blast_falloff(&m67, (dc_vec3){105, 0, 0}), 1);
    ck_assert_double_eq(dc_blast_falloff(&m67, (dc_vec3){106, 8, 0}), 0.5);
    ck_assert_double_eq(dc_blast_falloff(&m67, (dc_vec3){85, 0, 0}), 0);
    ck_assert_double_eq(dc_blast_falloff(&m67, (dc_vec3){NAN, 0, 0}), 0);
    ck_assert(dc_blast_in_cone(&m67, ORIGIN));

    dc_notice harmless = {0};
    ck_assert_double_eq(dc_blast_falloff(&harmless, ORIGIN), 0);
    ck_assert_double_eq(dc_blast_arrival(&harmless, ORIGIN), 0);
    ck_assert(isinf(dc_blast_arrival(&harmless, m67.at)));
}
END_TEST

START_TEST(a_cone_has_an_angle_and_a_range) {
    dc_notice claymore = {.direction = {0, 0, -1}, .cone_angle = 30, .cone_range = 50};
    ck_assert(dc_blast_in_cone(&claymore, (dc_vec3){5.7, 0, -10})); /* tan 30 = 0.577 */
    ck_assert(!dc_blast_in_cone(&claymore, (dc_vec3){5.8, 0, -10}));
    ck_assert(dc_blast_in_cone(&claymore, (dc_vec3){0, 0, -50}));
    ck_assert(!dc_blast_in_cone(&claymore, (dc_vec3){0, 0, -50.1}));
    ck_assert(!dc_blast_in_cone(&claymore, (dc_vec3){0, 0, 1}));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("producer");
    TCase *all = tcase_create("all");
    tcase_add_test(all, a_full_queue_says_so_and_uses_up_no_id);
    tcase_add_test(all, an_event_that_could_never_fit_is_told_from_a_full_queue);
    tcase_add_test(all, malformed_events_are_not_queued);
    tcase_add_test(all, bad_addresses_are_refused_at_once);
    tcase_add_test(all, every_refusal_of_memory_is_survived);
    tcase_add_test(all, a_blast_arrives_at_its_speed_and_fades_between_its_radii);
    tcase_add_test(all, a_cone_has_an_angle_and_a_range);
    suite_add_tcase(suite, all);
    return suite;
}
