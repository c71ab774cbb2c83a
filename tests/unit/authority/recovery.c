#include "tests/unit/authority/rig.h"

#include <limits.h>
#include <string.h>

/* Three events a step, so that saves fall in the middle of a tick too. */
static uint32_t tick_of(uint32_t index) {
    return index / 3 * 7;
}

static void play_events(rig *match, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        rig_run_to(match, tick_of(i));
        match->owner = i % 5;
        rig_try(match, rig_any_event(i));
    }
}

static uint64_t state_of(const rig *match) {
    dc_bytes bytes = {0};
    ck_assert_int_eq(dc_authority_save(match->authority, &bytes, NULL), DC_OK);
    uint64_t hash = dc_hash_bytes(bytes.data, bytes.size, 0);
    dc_bytes_free(&bytes);
    return hash;
}

START_TEST(a_save_and_the_journal_since_rebuild_the_match_exactly) {
    uint32_t saved_at = 1 + 37 * (uint32_t)_i, crashed_at = saved_at + 100;
    rig *original = rig_open(NULL);
    play_events(original, 0, saved_at);
    dc_bytes saved = {0};
    ck_assert_int_eq(dc_authority_save(original->authority, &saved, NULL), DC_OK);
    original->journal.size = 0;
    original->history = 0;
    play_events(original, saved_at, crashed_at);

    dc_authority_def def = rig_def();
    def.rules.seed = 1;
    rig *rebuilt = rig_open(&def);
    ck_assert_int_eq(dc_authority_load(rebuilt->authority, saved.data, saved.size, NULL), DC_OK);
    for (dc_reader journal = {original->journal.data, original->journal.size}; journal.at < journal.size;) {
        size_t size = (size_t)dc_get_varint(&journal);
        ck_assert_int_eq(dc_authority_replay(rebuilt->authority, dc_get_bytes(&journal, size), size, NULL), DC_OK);
    }
    play_events(original, crashed_at, crashed_at + 100);
    play_events(rebuilt, crashed_at, crashed_at + 100);
    ck_assert_uint_eq(rebuilt->history, original->history);
    ck_assert_uint_eq(state_of(rebuilt), state_of(original));
    dc_bytes_free(&saved);
    rig_close(original);
    rig_close(rebuilt);
}

START_TEST(skipping_ticks_gives_what_stepping_does) {
    rig *skipped = rig_open(NULL), *stepped = rig_open(NULL);
    play_events(skipped, 0, 90);
    play_events(stepped, 0, 90);
    rig_run_to(skipped, 3000);
    while (dc_authority_tick(stepped->authority) < 3000) {
        ck_assert_int_eq(dc_authority_step(stepped->authority, NULL), DC_OK);
    }
    ck_assert(skipped->history == stepped->history && state_of(skipped) == state_of(stepped));
    rig_close(skipped);
    rig_close(stepped);
}

START_TEST(damaged_saves_and_journal_entries_change_nothing) {
    rig *match = rig_open(NULL);
    play_events(match, 0, 12);
    match->journal.size = 0;
    ACCEPT(match, "{'op':'play','effect':'m67','at':[1,2,3],'only':['ann']}");
    uint64_t before = state_of(match);
    dc_bytes saved = {0};
    ck_assert_int_eq(dc_authority_save(match->authority, &saved, NULL), DC_OK);
    for (size_t at = 0; at < saved.size; at++) {
        ck_assert_int_eq(dc_authority_load(match->authority, saved.data, at, NULL), DC_DAMAGED);
        saved.data[at] ^= 0x10;
        ck_assert_int_eq(dc_authority_load(match->authority, saved.data, saved.size, NULL), DC_DAMAGED);
        saved.data[at] ^= 0x10;
    }
    uint8_t *entry = match->journal.data + 1;
    size_t size = match->journal.size - 1;
    for (size_t cut = 0; cut < size; cut++) {
        ck_assert_int_eq(dc_authority_replay(match->authority, entry, cut, NULL), DC_DAMAGED);
    }
    entry[0] = 2;
    ck_assert_int_eq(dc_authority_replay(match->authority, entry, size, NULL), DC_TOO_NEW);
    ck_assert_uint_eq(state_of(match), before);
    dc_bytes_free(&saved);
    rig_close(match);
}

START_TEST(every_refused_allocation_can_be_tried_again_with_nothing_lost) {
    long allowed = 0;
    dc_authority_def def = rig_def();
    def.allocator = rig_stingy_allocator(&allowed);
    rig *starved = NULL;
    for (long budget = 0; !starved; budget++) {
        allowed = budget;
        starved = rig_open(&def);
    }
    uint32_t refusals = 0;
    for (uint32_t i = 0; i < 300; i++) {
        starved->owner = i % 5;
        for (long budget = 0;; budget++, refusals++) {
            allowed = budget;
            if (dc_authority_advance(starved->authority, tick_of(i), NULL) == DC_OK &&
                strcmp(rig_try(starved, rig_any_event(i)), "no_memory") != 0) {
                break;
            }
        }
    }
    dc_bytes saved = {0};
    for (long budget = 0; (allowed = budget, dc_authority_save(starved->authority, &saved, NULL)) != DC_OK; budget++) {
    }
    for (long budget = 0;
         (allowed = budget, dc_authority_load(starved->authority, saved.data, saved.size, NULL)) == DC_NO_MEMORY;
         budget++) {
    }
    allowed = LONG_MAX;
    rig *fed = rig_open(NULL);
    play_events(fed, 0, 300);
    ck_assert_uint_gt(refusals, 20);
    ck_assert(starved->history == fed->history && state_of(starved) == state_of(fed));
    dc_bytes_free(&saved);
    rig_close(starved);
    rig_close(fed);
}

void add_recovery_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_save_and_the_journal_since_rebuild_the_match_exactly, 0, 8);
    tcase_add_test(tests, skipping_ticks_gives_what_stepping_does);
    tcase_add_test(tests, damaged_saves_and_journal_entries_change_nothing);
    tcase_add_test(tests, every_refused_allocation_can_be_tried_again_with_nothing_lost);
}
