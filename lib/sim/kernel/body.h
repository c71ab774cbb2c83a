/* The whole kernel. The including file has defined WIDTH, its instruction set, and KERNEL as the name to give it. */

/* X(column, value) for the columns of a `lanes`. */
#define MOVING_COLUMNS(X, p) \
    X(DC_COLUMN_X, bits_of((p).at.x)) \
    X(DC_COLUMN_Y, bits_of((p).at.y)) \
    X(DC_COLUMN_Z, bits_of((p).at.z)) \
    X(DC_COLUMN_VX, bits_of((p).velocity.x)) \
    X(DC_COLUMN_VY, bits_of((p).velocity.y)) \
    X(DC_COLUMN_VZ, bits_of((p).velocity.z)) \
    X(DC_COLUMN_CLOCK, (p).clock)

#include "lib/sim/kernel/pose.h"
#include "lib/sim/kernel/vector.h"
#include "lib/sim/kernel/walls.h"

#include "lib/sim/kernel/algebra.h"

#include "lib/sim/kernel/look.h"
#include "lib/sim/kernel/shapes.h"

#include "lib/sim/kernel/motion.h"

#include "lib/sim/kernel/moment.h"

#include "lib/sim/kernel/level_contact.h"

#include "lib/sim/kernel/birth.h"
#include "lib/sim/kernel/contact.h"
#include "lib/sim/kernel/pass.h"

#include "lib/sim/kernel/coasting.h"
#include "lib/sim/kernel/shocks.h"

#include "lib/sim/kernel/advance.h"
#include "lib/sim/kernel/reading.h"
#include "lib/sim/kernel/turn.h"
#include "lib/sim/kernel/tween.h"

#include "lib/sim/kernel/bare.h"
#include "lib/sim/kernel/between.h"

#include "lib/sim/kernel/posing.h"

const dc_kernel_functions KERNEL = {spawn_any,          advance_any, kernel_advance_with_looks, kernel_sweep,
                                    kernel_store_looks, digest_any,  kernel_look_back};
