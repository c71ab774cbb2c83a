/* Plays a grenade from a baked pack with no daemon, and prints the digest of tick 59. */
#include <detcord/local.h>

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **arguments) {
    static uint8_t bytes[4 << 20];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) {
        return 2;
    }
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    dc_error error;
    dc_pack *pack = NULL;
    dc_local *local = NULL;
    dc_status status = dc_pack_load(bytes, size, NULL, &pack, &error);
    dc_local_def def;
    dc_local_def_init(&def, sizeof def);
    def.pack = pack;
    if (status != DC_OK || dc_local_create(&def, &local, &error) != DC_OK ||
        dc_local_play(local, "m67", (dc_vec3){1, 0, 2}, NULL, &error) != DC_OK ||
        dc_local_prewarm(local, 1, &error) != DC_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("59 %016" PRIx64 "\n", dc_world_digest(dc_local_world(local)));
    dc_local_destroy(local);
    dc_pack_destroy(pack);
    return 0;
}
