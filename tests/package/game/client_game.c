/* Joins a daemon, and prints the first confirmed tick that has particles, with its digest. */
#include <detcord/client.h>

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **arguments) {
    dc_client_def def;
    dc_client_def_init(&def, sizeof def);
    def.address = arguments[count - 1];
    dc_client *client = NULL;
    dc_error error;
    if (dc_client_create(&def, &client, &error) != DC_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    int status = 1;
    for (int frame = 0; frame < 6000 && status != 0; frame++) {
        dc_client_wait(client, 0.01);
        const dc_world *world = dc_client_update(client, 0.01) == DC_REPLICA_LIVE ? dc_client_confirmed(client) : NULL;
        if (world && dc_world_span_count(world) > 0) {
            printf("%" PRIu32 " %016" PRIx64 "\n", dc_ledger_tick(dc_world_ledger(world)) - 1, dc_world_digest(world));
            status = 0;
        }
    }
    dc_client_destroy(client);
    return status;
}
