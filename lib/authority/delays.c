#include "lib/authority/delays.h"

static bool sooner(const dc_delayed *a, const dc_delayed *b) {
    return a->due != b->due ? a->due < b->due : a->order.command.handle < b->order.command.handle;
}

static void place(dc_delays *delays, uint32_t index, const dc_delayed *delayed) {
    delays->heap[index] = *delayed;
    dc_table_put(&delays->places, delayed->order.command.handle)->number = index;
}

/* Moves the hole at `index` up or down the heap to where `delayed` belongs, and fills it. */
static void settle(dc_delays *delays, uint32_t index, dc_delayed delayed) {
    while (index > 0 && sooner(&delayed, &delays->heap[(index - 1) / 2])) {
        place(delays, index, &delays->heap[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (uint32_t child = index * 2 + 1; child < delays->count; child = index * 2 + 1) {
        child += child + 1 < delays->count && sooner(&delays->heap[child + 1], &delays->heap[child]);
        if (!sooner(&delays->heap[child], &delayed)) {
            break;
        }
        place(delays, index, &delays->heap[child]);
        index = child;
    }
    place(delays, index, &delayed);
}

bool dc_delays_add(dc_delays *delays, const dc_allocator *allocator, const dc_order *order, uint32_t due) {
    dc_delayed delayed = {.order = *order, .due = due};
    if (!dc_reserve(allocator, &delays->heap, &delays->capacity, (size_t)delays->count + 1, sizeof delayed) ||
        !dc_table_reserve(&delays->places, allocator) ||
        !dc_audience_copy(&order->audience, allocator, &delayed.audience)) {
        return false;
    }
    delayed.order.audience = delayed.audience ? *delayed.audience : (dc_audience){DC_AUDIENCE_ALL};
    settle(delays, delays->count++, delayed);
    return true;
}

dc_delayed *dc_delays_first(const dc_delays *delays) {
    return delays->count > 0 ? delays->heap : NULL;
}

dc_delayed *dc_delays_find(const dc_delays *delays, uint32_t handle) {
    const dc_slot *slot = dc_table_find(&delays->places, handle);
    return slot ? &delays->heap[slot->number] : NULL;
}

void dc_delays_remove(dc_delays *delays, const dc_allocator *allocator, dc_delayed *delayed) {
    uint32_t index = (uint32_t)(delayed - delays->heap);
    dc_release(allocator, delayed->audience);
    dc_table_remove(&delays->places, dc_table_find(&delays->places, delayed->order.command.handle));
    if (index < --delays->count) {
        settle(delays, index, delays->heap[delays->count]);
    }
}

void dc_delays_free(dc_delays *delays, const dc_allocator *allocator) {
    for (uint32_t i = 0; i < delays->count; i++) {
        dc_release(allocator, delays->heap[i].audience);
    }
    dc_release(allocator, delays->heap);
    dc_table_free(&delays->places, allocator);
    *delays = (dc_delays){0};
}
