/* Each worker starts on its own share of the items, which its cache may still hold from the last tick. It then helps
 * with the others' from their far ends, so that the same items change hands in every tick. A task can be as short as
 * waking a thread, so the lock is only for going to sleep. */
#include "client/tools/threads/threads.h"

#include "lib/base/support.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

#ifdef _WIN32
#define sched_yield SwitchToThread
#else
#include <sched.h>
#endif

enum {
    MOST_FOUND = 16,  /* a tick has too little work for more */
    YIELD_NS = 25000, /* after this, the thread that is waited for may be waiting for this one's core */
    SPIN_NS = 100000  /* about the time between two ticks' tasks, and a few times that of waking a thread */
};

enum { CACHE_LINE = 64 };

typedef struct pool_worker {
    struct thread_pool *pool;
    uv_thread_t thread;
    _Atomic uint64_t share; /* the first of its items that is left, and from bit 32 their end */
    char own_cache_line[CACHE_LINE];
} pool_worker;

typedef struct thread_pool {
    uv_mutex_t lock;
    uv_cond_t changed;
    uint32_t wanted, running; /* workers, with the caller */
    atomic_uint sleepers;
    atomic_bool closing;
    char before_the_task[CACHE_LINE];
    dc_task *task;
    void *context;
    atomic_uint round;   /* odd while workers may join in the task */
    atomic_uint helpers; /* that may be reading it */
    char after_the_task[CACHE_LINE];
    pool_worker workers[DC_MAX_WORKERS];
} thread_pool;

/* -1 if none is left. */
static int take_item(pool_worker *owner, bool last) {
    uint64_t share = owner->share;
    while ((uint32_t)share < share >> 32) {
        if (atomic_compare_exchange_weak(&owner->share, &share, last ? share - (1ULL << 32) : share + 1)) {
            return last ? (int)(share >> 32) - 1 : (int)(uint32_t)share;
        }
    }
    return -1;
}

static void take_items(thread_pool *pool, uint32_t worker) {
    dc_task *task = pool->task;
    void *context = pool->context;
    for (uint32_t i = 0; i < pool->wanted; i++) {
        pool_worker *owner = &pool->workers[(worker + i) % pool->wanted];
        for (int item; (item = take_item(owner, i > 0)) >= 0;) {
            task(item, item + 1, worker, context);
        }
    }
}

static void wait_until(thread_pool *pool, atomic_uint *number, unsigned value, bool equal) {
    for (uint64_t began = uv_hrtime(); (*number == value) != equal;) {
        uint64_t waited = uv_hrtime() - began;
        if (waited > SPIN_NS) {
            uv_mutex_lock(&pool->lock);
            pool->sleepers++;
            while ((*number == value) != equal) {
                uv_cond_wait(&pool->changed, &pool->lock);
            }
            pool->sleepers--;
            uv_mutex_unlock(&pool->lock);
            return;
        }
        if (waited > YIELD_NS) {
            sched_yield();
        }
    }
}

/* After a change to a number that others wait for. A sleeper counts itself before its last look at the number, so
 * either it sees the change or this sees it. */
static void announce(thread_pool *pool) {
    if (pool->sleepers > 0) {
        uv_mutex_lock(&pool->lock);
        uv_mutex_unlock(&pool->lock);
        uv_cond_broadcast(&pool->changed);
    }
}

static void help(void *user) {
    pool_worker *self = user;
    thread_pool *pool = self->pool;
    for (unsigned seen = pool->round; !pool->closing; seen = pool->round) {
        if (seen % 2 == 1) {
            pool->helpers++;
            if (pool->round == seen) {
                take_items(pool, (uint32_t)(self - pool->workers));
            }
            if (--pool->helpers == 0) {
                announce(pool);
            }
        }
        wait_until(pool, &pool->round, seen, false);
    }
}

static void start_threads(thread_pool *pool) {
    for (; pool->running < pool->wanted; pool->running++) {
        pool_worker *worker = &pool->workers[pool->running];
        worker->pool = pool;
        if (uv_thread_create(&worker->thread, help, worker) != 0) {
            pool->wanted = pool->running;
            return;
        }
    }
}

static void *run_task(dc_task *task, int count, int least_range, void *context, void *user) {
    (void)least_range;
    thread_pool *pool = user;
    start_threads(pool);
    for (uint32_t i = 0; i < pool->wanted; i++) {
        uint64_t first = (uint64_t)count * i / pool->wanted;
        uint64_t end = (uint64_t)count * (i + 1) / pool->wanted;
        atomic_store_explicit(&pool->workers[i].share, first | end << 32, memory_order_relaxed);
    }
    pool->task = task;
    pool->context = context;
    pool->round++;
    announce(pool);
    take_items(pool, 0);
    pool->round++;
    wait_until(pool, &pool->helpers, 0, true);
    return NULL;
}

dc_tasks dc_threads_open(uint32_t workers) {
    workers = workers ? DC_MIN(workers, DC_MAX_WORKERS) : DC_MIN(uv_available_parallelism(), MOST_FOUND);
    thread_pool *pool = workers > 1 ? calloc(1, sizeof *pool) : NULL;
    if (!pool || uv_mutex_init(&pool->lock) != 0 || uv_cond_init(&pool->changed) != 0) {
        free(pool);
        return (dc_tasks){0};
    }
    pool->wanted = workers;
    pool->running = 1;
    return (dc_tasks){.enqueue = run_task, .user = pool, .workers = workers};
}

void dc_threads_close(dc_tasks *tasks) {
    thread_pool *pool = tasks->user;
    if (!pool) {
        return;
    }
    pool->closing = true;
    pool->round += 2;
    announce(pool);
    for (uint32_t i = 1; i < pool->running; i++) {
        uv_thread_join(&pool->workers[i].thread);
    }
    uv_cond_destroy(&pool->changed);
    uv_mutex_destroy(&pool->lock);
    free(pool);
    *tasks = (dc_tasks){0};
}
