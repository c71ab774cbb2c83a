/* Reaches into JSON values, replacing each "$name" by the parameter that it stands for. */
#include "lib/catalog/baker.h"

#include <string.h>

enum { DEEPEST_PARAMETER = 32 };

static const cJSON *member_named(dc_baker *baker, const cJSON *object, const char *key, size_t length) {
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next) {
        if (!dc_baker_step(baker, member)) {
            return NULL;
        }
        if (strncmp(member->string, key, length) == 0 && member->string[length] == '\0') {
            return member;
        }
    }
    return NULL;
}

static dc_item follow_path(dc_baker *baker, dc_item item, const char *path) {
    while (item.node) {
        size_t length = strcspn(path, ".");
        item = dc_item_at(baker, item, member_named(baker, item.node, path, length));
        if (path[length] == '\0') {
            break;
        }
        path += length + 1;
    }
    return item;
}

dc_item dc_parameter(dc_baker *baker, const dc_play *play, const char *path) {
    if (!play || !member_named(baker, play->parameters, path, strcspn(path, "."))) {
        return (dc_item){0};
    }
    dc_item given = follow_path(baker, play->with, path);
    return given.node ? given : follow_path(baker, (dc_item){play->parameters, play}, path);
}

dc_item dc_item_at(dc_baker *baker, dc_item parent, const cJSON *node) {
    if (!node || cJSON_IsNull(node) || !dc_baking(baker)) {
        return (dc_item){NULL, parent.play};
    }
    if (!cJSON_IsString(node) || node->valuestring[0] != '$') {
        return (dc_item){node, parent.play};
    }
    if (baker->depth >= DEEPEST_PARAMETER) {
        DC_REFUSE(baker, node, "parameters stand for each other in a circle");
        return (dc_item){NULL, parent.play};
    }
    baker->depth++;
    dc_item found = dc_parameter(baker, parent.play, node->valuestring + 1);
    baker->depth--;
    if (!found.node) {
        dc_suggestion suggestion = {node->valuestring + 1};
        const cJSON *known = parent.play && parent.play->parameters ? parent.play->parameters->child : NULL;
        for (; known; known = known->next) {
            dc_suggest(&suggestion, known->string);
        }
        dc_refuse_unknown(baker, node, "parameter", &suggestion);
    }
    return found;
}

dc_item dc_item_member(dc_baker *baker, dc_item object, const char *key) {
    return dc_item_at(baker, object, dc_json_get(object.node, key));
}

dc_item dc_layers_member(dc_baker *baker, const dc_layers *layers, const char *key) {
    dc_item item = {0};
    for (uint32_t i = 0; i < layers->count && !item.node; i++) {
        item = dc_item_member(baker, layers->items[i], key);
    }
    return item;
}

void dc_check_name(dc_baker *baker, const cJSON *node, const char *name) {
    size_t length = strlen(name);
    if (length == 0 || length > DC_LONGEST_NAME) {
        DC_REFUSE(baker, node, "a name must be 1 to %d bytes long, not %zu", DC_LONGEST_NAME, length);
    }
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)name[i] < ' ' || name[i] == 0x7F) {
            DC_REFUSE(baker, node, "a name cannot hold a control character");
        }
    }
}

const char *dc_item_name(dc_baker *baker, dc_item item) {
    const char *name = NULL;
    if (dc_baker_take(baker, dc_json_string(baker->json, item.node, DC_LONGEST_NAME, &name, dc_baker_error(baker))) &&
        name) {
        dc_check_name(baker, item.node, name);
    }
    return dc_baking(baker) ? name : NULL;
}

const cJSON *dc_item_array(dc_baker *baker, dc_item item) {
    bool sound = dc_baker_take(baker, dc_json_array(baker->json, item.node, dc_baker_error(baker)));
    return sound && item.node ? item.node->child : NULL;
}

const cJSON *dc_item_object(dc_baker *baker, dc_item item) {
    bool sound = dc_baker_take(baker, dc_json_object(baker->json, item.node, dc_baker_error(baker)));
    return sound && item.node ? item.node->child : NULL;
}

const cJSON *dc_item_list(dc_baker *baker, dc_item item) {
    return cJSON_IsObject(item.node) ? dc_item_object(baker, item) : dc_item_array(baker, item);
}

uint32_t dc_find_string(const cJSON *array, const char *text) {
    uint32_t index = 0;
    for (const cJSON *item = array ? array->child : NULL; item; item = item->next, index++) {
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0) {
            return index;
        }
    }
    return DC_NONE;
}
