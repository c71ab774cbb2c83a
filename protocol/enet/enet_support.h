/* What both ends of an ENet connection do alike. */
#ifndef DC_ENET_SUPPORT_H
#define DC_ENET_SUPPORT_H

#include "protocol/stream/message.h"

#include <enet/enet.h>

enum {
    DC_ENET_CONNECT_DATA = 0x44524344, /* "DCRD" */
    DC_ENET_OVERHEAD = 28,             /* of ENet's MTU. A longer message is cut up, and becomes reliable */
    DC_ENET_READS = 256,               /* datagrams that one call to enet_host_service takes at most */
    DC_UDP_IP_HEADERS = 28,
    DC_KEY_SIZE = 32,
    DC_PROOF_SIZE = 32
};

typedef struct dc_address_text {
    char text[24];
} dc_address_text;

/* Starts ENet and libsodium. Pair it with enet_deinitialize. */
dc_status dc_enet_start(dc_error *error);

/* This blocks while a name is looked up. */
dc_status dc_enet_resolve(const char *host, uint16_t port, ENetAddress *address, dc_error *error);

/* Takes "HOST:PORT", or "HOST" with `port`. */
dc_status dc_enet_parse_address(const char *text, uint16_t port, ENetAddress *address, dc_error *error);
dc_address_text dc_enet_address_text(const ENetAddress *address);

static inline bool dc_same_address(const ENetAddress *a, const ENetAddress *b) {
    return a->host == b->host && a->port == b->port;
}

/* Bounds what the other side can make ENet hold, and enlarges the socket's buffers to `buffer` bytes. */
void dc_enet_tune_host(ENetHost *host, size_t waiting, int buffer);

/* For a peer that has just connected: no throttle, few pings, and no timeout before `timeout_ms`. */
void dc_enet_tune_peer(ENetPeer *peer, uint32_t timeout_ms);

/* False if ENet would not take it. */
bool dc_enet_send(ENetPeer *peer, const void *bytes, size_t size, bool reliable);

/* Hands every event to `handle`, which owns no packet, until the socket is drained or `rounds` x DC_ENET_READS
 * datagrams are read. Returns how many reads or sends failed. */
typedef void dc_enet_handler(void *user, const ENetEvent *event);
unsigned dc_enet_service(ENetHost *host, unsigned rounds, dc_enet_handler *handle, void *user);

void dc_secret_key(const char *secret, uint8_t key[DC_KEY_SIZE]);

/* Binds the answer to the challenge and to the hello, so that it is good for nothing else. */
void dc_secret_proof(const uint8_t key[DC_KEY_SIZE], const uint8_t nonce[DC_NONCE_SIZE], const uint8_t *hello,
                     size_t hello_size, uint8_t proof[DC_PROOF_SIZE]);

#endif
