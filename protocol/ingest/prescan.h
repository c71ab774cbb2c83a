/* Finds where a MessagePack value ends, without allocating. msgpack-c reserves a container's memory as soon as it sees
 * the header, so five bytes could cost a gigabyte; it is only given values whose every element is known to be there. */
#ifndef DC_INGEST_PRESCAN_H
#define DC_INGEST_PRESCAN_H

#include "detcord/base.h"

/* Start each value from all zero. It carries on where it stopped, so a trickle of bytes takes linear time. */
typedef struct dc_prescan {
    uint64_t at;      /* the next header, which may lie past what has arrived */
    uint64_t awaited; /* headers still to come */
} dc_prescan;

/* `bytes` starts at the value. DC_OK: it is scan->at bytes long. DC_END: more must come. DC_LIMIT: it is, or says that
 * it will be, longer than `limit`. DC_DAMAGED: it has a byte that starts nothing. */
dc_status dc_prescan_value(dc_prescan *scan, const uint8_t *bytes, size_t size, size_t limit);

#endif
