#include "tests/bench/level/map.h"

#include "lib/base/files/file.h"
#include "lib/base/support.h"
#include "tests/bench/sim/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, MOST_LINES = 1 << 17 };

bool map_read(const char *path, mesh_map *out) {
    dc_bytes text;
    if (dc_read_file(path, 1 << 26, NULL, &text, NULL) != DC_OK) {
        return false;
    }
    static float vertices[MOST_LINES][3];
    size_t count = 0;
    *out = (mesh_map){calloc(MOST_LINES, sizeof *out->triangles)};
    text.data[text.size - 1] = 0;
    for (char *line = strtok((char *)text.data, "\n"); line; line = strtok(NULL, "\n")) {
        char kind = *line++;
        for (int i = 0; i < 3 && kind == 'v'; i++) {
            vertices[count % MOST_LINES][i] = strtof(line, &line);
        }
        for (int i = 0; i < 3 && kind == 'f'; i++) {
            size_t vertex = (strtoul(line, &line, 10) - 1) % MOST_LINES;
            memcpy(out->triangles[out->count % MOST_LINES][i], vertices[vertex], sizeof vertices[0]);
        }
        count += kind == 'v';
        out->count += kind == 'f';
    }
    dc_bytes_free(&text);
    return true;
}

static void put(mesh_map *m, float corners[3][3], const int thirds[3][2]) {
    for (int i = 0; i < 9; i++) {
        const int *at = thirds[i / 3];
        double sum = (double)corners[0][i % 3] * (3 - at[0] - at[1]) + (double)corners[1][i % 3] * at[0] +
                     (double)corners[2][i % 3] * at[1];
        m->triangles[m->count][i / 3][i % 3] = (float)(sum / 3);
    }
    m->count++;
}

/* Nine by thirds of its sides, and the last of those in two. */
mesh_map map_cut(const mesh_map *whole) {
    mesh_map cut = {calloc(10 * whole->count + 1, sizeof *cut.triangles)};
    for (size_t i = 0; i < whole->count; i++) {
        for (int u = 0; u < 3; u++) {
            for (int v = 0; u + v < 3; v++) {
                put(&cut, whole->triangles[i], (const int[3][2]){{u, v}, {u + 1, v}, {u, v + 1}});
                if (u + v < 2) {
                    put(&cut, whole->triangles[i], (const int[3][2]){{u + 1, v}, {u + 1, v + 1}, {u, v + 1}});
                }
            }
        }
        float(*first)[3] = cut.triangles[cut.count - 1];
        float(*second)[3] = memcpy(cut.triangles[cut.count++], first, sizeof cut.triangles[0]);
        for (int k = 0; k < 3; k++) {
            first[1][k] = second[0][k] = (first[0][k] + first[1][k]) / 2;
        }
    }
    return cut;
}

dc_level *map_bake(const mesh_map *m) {
    dc_level_mesh mesh = {.vertices = m->triangles[0][0], .vertex_count = 3 * m->count};
    dc_level_def def;
    dc_level_def_init(&def, sizeof def);
    def.meshes = &mesh;
    def.mesh_count = 1;
    dc_level *level = NULL;
    dc_error error;
    bench_require(dc_level_bake(&def, &level, &error), &error);
    return level;
}

void map_free(mesh_map *m) {
    free(m->triangles);
    free(m->starts);
    free(m->listed);
}

static int square(double metres) {
    return (int)fmin(fmax(floor(metres) + SIDE * 0.5, 0), SIDE - 1);
}

static void file_triangles(mesh_map *m) {
    for (size_t i = 0; i < m->count; i++) {
        float(*t)[3] = m->triangles[i];
        for (int x = square(fminf(fminf(t[0][0], t[1][0]), t[2][0]));
             x <= square(fmaxf(fmaxf(t[0][0], t[1][0]), t[2][0])); x++) {
            for (int z = square(fminf(fminf(t[0][2], t[1][2]), t[2][2]));
                 z <= square(fmaxf(fmaxf(t[0][2], t[1][2]), t[2][2])); z++) {
                if (m->listed) {
                    m->listed[--m->starts[x * SIDE + z]] = (uint32_t)i;
                } else {
                    m->starts[x * SIDE + z]++;
                }
            }
        }
    }
}

void map_index(mesh_map *m) {
    m->starts = calloc(SIDE * SIDE + 1, sizeof *m->starts);
    file_triangles(m);
    for (int i = 0; i < SIDE * SIDE; i++) {
        m->starts[i + 1] += m->starts[i];
    }
    m->listed = calloc(m->starts[SIDE * SIDE] + 1, sizeof *m->listed);
    file_triangles(m);
}

/* Six times the signed volume of the tetrahedron. */
static double volume(dc_vec3 a, dc_vec3 b, dc_vec3 c, dc_vec3 d) {
    b = (dc_vec3){b.x - a.x, b.y - a.y, b.z - a.z};
    c = (dc_vec3){c.x - a.x, c.y - a.y, c.z - a.z};
    d = (dc_vec3){d.x - a.x, d.y - a.y, d.z - a.z};
    return b.x * (c.y * d.z - c.z * d.y) + b.y * (c.z * d.x - c.x * d.z) + b.z * (c.x * d.y - c.y * d.x);
}

static bool crosses(float t[3][3], dc_vec3 from, dc_vec3 to) {
    dc_vec3 a = {t[0][0], t[0][1], t[0][2]};
    dc_vec3 b = {t[1][0], t[1][1], t[1][2]};
    dc_vec3 c = {t[2][0], t[2][1], t[2][2]};
    if (volume(a, b, c, from) * volume(a, b, c, to) >= 0) {
        return false;
    }
    const double sides[3] = {volume(from, to, a, b), volume(from, to, b, c), volume(from, to, c, a)};
    return fmin(fmin(sides[0], sides[1]), sides[2]) >= 0 || fmax(fmax(sides[0], sides[1]), sides[2]) <= 0;
}

bool map_crosses(const mesh_map *m, dc_vec3 from, dc_vec3 to) {
    for (int x = square(fmin(from.x, to.x)); x <= square(fmax(from.x, to.x)); x++) {
        uint32_t end = m->starts[x * SIDE + square(fmax(from.z, to.z)) + 1];
        for (uint32_t i = m->starts[x * SIDE + square(fmin(from.z, to.z))]; i < end; i++) {
            if (crosses(m->triangles[m->listed[i]], from, to)) {
                return true;
            }
        }
    }
    return false;
}
