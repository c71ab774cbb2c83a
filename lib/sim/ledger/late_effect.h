/* Plays one effect in a tick that the ledger has already run, and runs it alone up to the present.
 *
 * In between, the ledger's clock is turned back and its busy queue holds only that effect, so dc_ledger_run_cues and
 * dc_ledger_run_emitters work as ever. No command but a play may have come after that tick's own. */
#ifndef DC_SIM_LEDGER_LATE_EFFECT_H
#define DC_SIM_LEDGER_LATE_EFFECT_H

#include "lib/sim/ledger/ledger_state.h"

/* With what the ledger had before. The effect's own paths, shocks and marks come after those. */
typedef struct dc_late_effect {
    dc_ledger *ledger;
    uint32_t start, now;
    dc_list busy;
    uint32_t moved, paths, shocks, digs;
    uint64_t shocks_dropped, marks[DC_MARK_RINGS];
} dc_late_effect;

/* False if it cannot be done, with nothing changed. Otherwise the ledger is at `tick`, with the effect played. */
bool dc_late_effect_begin(dc_late_effect *late, dc_ledger *ledger, const dc_command *play, uint32_t tick);

/* The parts of a tick before and after its particles. */
void dc_late_effect_begin_tick(const dc_late_effect *late);
void dc_late_effect_end_tick(const dc_late_effect *late);

/* At the present again. False if the ledger, though sound, is not what playing the effect on time would have made. */
bool dc_late_effect_end(const dc_late_effect *late);

/* Gives an effect that was played in `tick`, its marks and its shocks the handle of `play`, which says the same in all
 * else but its audience. False if it cannot be done, with nothing changed. */
bool dc_ledger_rename(dc_ledger *ledger, uint32_t handle, const dc_command *play, uint32_t tick);

#endif
