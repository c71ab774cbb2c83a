/* usage: sdl_client HOST:PORT|FILE.dcr [TICK PICTURE.bmp]
 * Draws the match "default" or a recording with SDL's 2D renderer. The arrow keys move the camera.
 * Given a tick, it saves the first frame that has reached it, and stops. */
#include <detcord/client.h>
#include <detcord/draw.h>
#include <detcord/replay.h>

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 960, HEIGHT = 540, FOV = 50, TEXTURE_SIDE = 128, GRID = 20 };

typedef struct game {
    dc_client *client; /* one of these two */
    dc_replay *replay;
    dc_drawer *drawer;
    dc_draw_options options;
    double yaw, distance;
    const char *picture; /* the file to save, or NULL */
    SDL_Renderer *renderer;
    SDL_Texture *textures[DC_TEXTURE_COUNT];
} game;

static void require(bool condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "sdl_client: %s\n", message);
        exit(1);
    }
}

static void open_source(game *self, const char *source) {
    dc_error error;
    const char *ending = SDL_strrchr(source, '.');
    if (ending && SDL_strcmp(ending, ".dcr") == 0) {
        dc_replay_def def;
        dc_replay_def_init(&def, sizeof def);
        def.path = source;
        require(dc_replay_create(&def, &self->replay, &error) == DC_OK, error.message);
    } else {
        dc_client_def def;
        dc_client_def_init(&def, sizeof def);
        def.address = source;
        def.secret = getenv("DETCORD_JOIN_SECRET");
        require(dc_client_create(&def, &self->client, &error) == DC_OK, error.message);
    }
    dc_drawer_def def;
    dc_drawer_def_init(&def, sizeof def);
    require(dc_drawer_create(&def, &self->drawer, &error) == DC_OK, error.message);
    dc_draw_options_init(&self->options, sizeof self->options);
    self->options.sort = DC_SORT_ALL; /* there is no depth buffer */
}

static void move_camera(game *self, double seconds) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    self->yaw += (keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]) * seconds;
    self->distance *= SDL_exp((keys[SDL_SCANCODE_DOWN] - keys[SDL_SCANCODE_UP]) * seconds);
    self->distance = SDL_clamp(self->distance, 2, 500);
    dc_vec3 eye = {SDL_sin(self->yaw) * self->distance, self->distance / 3, SDL_cos(self->yaw) * self->distance};
    dc_camera_look_at(&self->options.camera, eye, (dc_vec3){0, 1.5, 0}, FOV, (float)WIDTH / HEIGHT);
    self->options.camera.pixel = 2 * SDL_tanf(FOV * M_PI / 360) / HEIGHT;
}

/* Gives the world to draw, or NULL until a client has joined. A recording starts again when it is over. */
static const dc_world *update(game *self, double seconds) {
    dc_vec3 eye = self->options.camera.eye;
    if (self->client) {
        dc_client_set_camera(self->client, eye);
        if (dc_client_update(self->client, seconds) == DC_REPLICA_REFUSED) {
            require(false, dc_client_error(self->client)->message);
        }
        self->options.fraction = dc_client_fraction(self->client);
        return dc_client_world(self->client);
    }
    dc_error error;
    require(dc_replay_set_camera(self->replay, eye, &error) == DC_OK, error.message);
    /* A tick a frame makes a picture the same on any machine. */
    dc_status status =
        self->picture ? dc_replay_step(self->replay, &error) : dc_replay_update(self->replay, seconds, &error);
    require(status != DC_END || !self->picture, "the recording ends before that tick");
    require((status == DC_END ? dc_replay_seek(self->replay, 0, &error) : status) == DC_OK, error.message);
    self->options.fraction = dc_replay_fraction(self->replay);
    return dc_replay_world(self->replay);
}

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* `at` is measured from the eye. False if it is too near, or behind. */
static bool project(const dc_camera *camera, const float at[3], SDL_FPoint *point) {
    float depth = dot(at, camera->forward);
    float pixel = SDL_max(depth, 0.2F) * camera->pixel;
    *point = (SDL_FPoint){WIDTH / 2.0F + dot(at, camera->right) / pixel, HEIGHT / 2.0F - dot(at, camera->up) / pixel};
    return depth > 0.2F;
}

/* Colours are linear and can be brighter than white. A square root is near enough to sRGB. */
static SDL_Color to_screen(const uint16_t color[4], dc_blend blend) {
    bool darkens = blend == DC_BLEND_MULTIPLY || blend == DC_BLEND_SUBTRACT; /* drawn as a black veil */
    Uint8 bytes[4];
    for (int i = 0; i < 4; i++) {
        float value = SDL_min((float)color[i] / DC_COLOR_ONE, 1);
        bytes[i] = (Uint8)(255 * (i == 3 ? value : darkens ? 0 : SDL_sqrtf(value)));
    }
    return (SDL_Color){bytes[0], bytes[1], bytes[2], bytes[3]};
}

/* A game would first look for an image in the pack, or one of its own: see docs/drawing.md. */
static SDL_Texture *texture_for(game *self, const dc_draw_batch *batch) {
    SDL_Texture **texture = &self->textures[batch->builtin];
    if (!*texture) {
        static uint8_t pixels[TEXTURE_SIDE * TEXTURE_SIDE * 4];
        dc_builtin_fill(batch->builtin, TEXTURE_SIDE, pixels, sizeof pixels, NULL);
        *texture = SDL_CreateTexture(self->renderer, SDL_PIXELFORMAT_RGBA32, 0, TEXTURE_SIDE, TEXTURE_SIDE);
        SDL_UpdateTexture(*texture, NULL, pixels, TEXTURE_SIDE * 4);
        SDL_SetTextureScaleMode(*texture, SDL_ScaleModeLinear);
    }
    SDL_SetTextureBlendMode(*texture, batch->blend == DC_BLEND_ADDITIVE ? SDL_BLENDMODE_ADD : SDL_BLENDMODE_BLEND);
    return *texture;
}

static void draw_quad(game *self, SDL_Texture *texture, dc_blend blend, const dc_quad_vertex quad[4]) {
    static const int triangles[] = {0, 1, 2, 0, 2, 3};
    SDL_Vertex corners[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = (SDL_Vertex){.color = to_screen(quad[i].color, blend), .tex_coord = {quad[i].u, quad[i].v}};
        if (!project(&self->options.camera, quad[i].at, &corners[i].position)) {
            return;
        }
    }
    SDL_RenderGeometry(self->renderer, texture, corners, 4, triangles, 6);
}

/* Debris is only a few pixels wide, so a square stands in for its mesh. */
static void draw_debris(game *self, const dc_mesh_instance *piece) {
    const dc_camera *camera = &self->options.camera;
    SDL_FPoint at;
    if (project(camera, piece->at, &at)) {
        float side = piece->size[0] / (dot(piece->at, camera->forward) * camera->pixel);
        SDL_Color color = to_screen(piece->color, DC_BLEND_NORMAL);
        SDL_SetRenderDrawColor(self->renderer, color.r, color.g, color.b, 255);
        SDL_RenderFillRectF(self->renderer, &(SDL_FRect){at.x - side / 2, at.y - side / 2, side, side});
    }
}

/* A dot each metre, at the ground's own height, so that craters show. */
static void draw_ground(game *self, const dc_world *world) {
    dc_vec3 eye = self->options.camera.eye;
    SDL_SetRenderDrawColor(self->renderer, 110, 120, 130, 255);
    for (int z = -GRID; z <= GRID; z++) {
        for (int x = -GRID; x <= GRID; x++) {
            float at[3] = {x - eye.x, dc_ledger_height(dc_world_ledger(world), x, z) - eye.y, z - eye.z};
            SDL_FPoint point;
            if (project(&self->options.camera, at, &point)) {
                SDL_RenderFillRectF(self->renderer, &(SDL_FRect){point.x - 1, point.y - 1, 2, 2});
            }
        }
    }
}

static void draw(game *self, const dc_world *world) {
    SDL_SetRenderDrawColor(self->renderer, 52, 60, 72, 255);
    SDL_RenderClear(self->renderer);
    if (!world) {
        return;
    }
    draw_ground(self, world);
    dc_draw_list list;
    dc_error error;
    require(dc_draw_fill(self->drawer, world, &self->options, &list, &error) == DC_OK, error.message);
    for (uint32_t index = 0; index < list.batch_count; index++) {
        const dc_draw_batch *batch = &list.batches[index];
        SDL_Texture *texture = texture_for(self, batch);
        for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
            if (batch->kind == DC_BATCH_QUADS) {
                draw_quad(self, texture, batch->blend, &list.vertices[4 * i]);
            } else if (batch->kind == DC_BATCH_MESHES) {
                draw_debris(self, &list.meshes[i]);
            }
        }
    }
}

static void save_picture(SDL_Renderer *renderer, const char *path) {
    static uint32_t pixels[WIDTH * HEIGHT];
    require(SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_RGB888, pixels, WIDTH * 4) == 0, SDL_GetError());
    SDL_Surface *picture =
        SDL_CreateRGBSurfaceWithFormatFrom(pixels, WIDTH, HEIGHT, 32, WIDTH * 4, SDL_PIXELFORMAT_RGB888);
    require(picture && SDL_SaveBMP(picture, path) == 0, SDL_GetError());
    SDL_FreeSurface(picture);
}

int main(int count, char **arguments) {
    require(count == 2 || count == 4, "give HOST:PORT or FILE.dcr, and perhaps TICK PICTURE.bmp");
    game self = {.distance = 14, .picture = count == 4 ? arguments[3] : NULL};
    open_source(&self, arguments[1]);
    SDL_Window *window = NULL;
    SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
    require(SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &self.renderer) == 0, SDL_GetError());
    SDL_SetWindowTitle(window, arguments[1]);

    for (Uint64 last = SDL_GetPerformanceCounter(); !SDL_QuitRequested();) {
        SDL_FlushEvents(SDL_QUIT + 1, SDL_LASTEVENT);
        Uint64 now = SDL_GetPerformanceCounter();
        double seconds = (double)(now - last) / (double)SDL_GetPerformanceFrequency();
        last = now;
        move_camera(&self, seconds);
        const dc_world *world = update(&self, seconds);
        draw(&self, world);
        if (self.picture && world && dc_world_tick(world) >= strtoul(arguments[2], NULL, 10)) {
            save_picture(self.renderer, self.picture);
            break;
        }
        SDL_RenderPresent(self.renderer);
    }
    dc_drawer_destroy(self.drawer);
    dc_client_destroy(self.client);
    dc_replay_destroy(self.replay);
    SDL_DestroyRenderer(self.renderer);
    SDL_Quit();
    return 0;
}
