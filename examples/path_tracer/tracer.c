// A path tracer: three large spheres in an endless field of marbles, under a low sun.
// Each pixel's random numbers follow from its position, and the arithmetic is C's, so every device draws the same.
#include <gpu.h>
#include <gpu/random.h>
#include <math.h>

enum { MAX_BOUNCES = 8, MAX_CELLS = 64 };
#define FAR 1e9f
#define NEAR 2e-3f         // Hits closer than this are the surface that the ray left.
#define MARBLE_HEIGHT 0.5f // No marble is taller.

typedef struct {
    float x, y, z;
} vec;

static vec add(vec a, vec b) { return (vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vec subtract(vec a, vec b) { return (vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vec multiply(vec a, vec b) { return (vec){a.x * b.x, a.y * b.y, a.z * b.z}; }
static vec scale(vec a, float by) { return (vec){a.x * by, a.y * by, a.z * by}; }
static vec mix(vec a, vec b, float t) { return add(a, scale(subtract(b, a), t)); }
static float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vec cross(vec a, vec b) { return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
static vec normalize(vec a) { return scale(a, 1 / sqrtf(dot(a, a) + 1e-20f)); }
static vec reflect(vec a, vec normal) { return subtract(a, scale(normal, 2 * dot(a, normal))); }

static vec random_in_disc(gpu_random *random) {
    for (;;) {
        uint32_t bits = gpu_random_uint32(random);
        vec point = {(float)(bits >> 16) / 32768 - 1, (float)(bits & 0xffff) / 32768 - 1, 0};
        if (dot(point, point) < 1) return point;
    }
}

/// Marsaglia's method.
static vec random_direction(gpu_random *random) {
    vec point = random_in_disc(random);
    float square = dot(point, point), stretch = 2 * sqrtf(1 - square);
    return (vec){point.x * stretch, point.y * stretch, 1 - 2 * square};
}

// The scene

typedef enum { LACQUER, METAL, GLASS, LAMP } material;

typedef struct {
    vec center;
    float radius;
    material material;
    vec color;
} sphere;

static const sphere LARGE_SPHERES[] = {
    {{-2.25f, 1, -0.9f}, 1, LACQUER, {0.75f, 0.05f, 0.04f}},
    {{0, 1, 0}, 1, GLASS, {0.96f, 0.99f, 1}},
    {{2.25f, 1, -0.9f}, 1, METAL, {1, 0.76f, 0.38f}},
};
enum { LARGE_COUNT = sizeof LARGE_SPHERES / sizeof LARGE_SPHERES[0] };

static const vec PALETTE[] = {{0.9f, 0.25f, 0.05f}, {0.95f, 0.65f, 0.08f}, {0.04f, 0.5f, 0.42f}, {0.05f, 0.22f, 0.75f},
                              {0.8f, 0.08f, 0.25f}, {0.9f, 0.88f, 0.82f},  {0.35f, 0.1f, 0.6f},  {0.1f, 0.55f, 0.8f}};
static const material MARBLE_MATERIALS[] = {LACQUER, LACQUER, LACQUER, LACQUER, METAL, METAL, GLASS, LAMP};
static const vec SUN = {-0.8f, 0.36f, 0.48f}, SUN_COLOR = {1.9f, 1.3f, 0.7f}, HAZE = {1.25f, 0.66f, 0.36f};

/// Each unit square of the floor holds one marble, which a hash of the square describes.
static sphere marble_at(int x, int z) {
    uint32_t bits = (uint32_t)x * 0x9e3779b1u + (uint32_t)z * 0x7feb352du + 7;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    bits ^= bits >> 14;
    float radius = MARBLE_HEIGHT * (0.25f + (float)(bits & 15) / 60), room = (1 - 2 * radius) / 255;
    vec center = {(float)x + radius + room * (float)(bits >> 4 & 255), radius,
                  (float)z + radius + room * (float)(bits >> 12 & 255)};
    return (sphere){center, radius, MARBLE_MATERIALS[bits >> 20 & 7], PALETTE[bits >> 23 & 7]};
}

static vec sky(vec direction) {
    float up = fabsf(direction.y), band = up / (up + 0.045f);
    return mix(HAZE, mix((vec){0.4f, 0.26f, 0.42f}, (vec){0.07f, 0.18f, 0.46f}, band * band), band);
}

// Rays

typedef struct {
    vec origin, direction;
} ray;

typedef struct {
    float distance;
    sphere object; ///< The floor has a radius of 0.
} hit;

static vec point_at(ray path, float distance) { return add(path.origin, scale(path.direction, distance)); }

static bool try_sphere(ray path, sphere object, hit *nearest) {
    vec offset = subtract(object.center, path.origin);
    float along = dot(offset, path.direction);
    vec aside = subtract(offset, scale(path.direction, along));
    float square = object.radius * object.radius - dot(aside, aside);
    if (square <= 0) return false;
    float half_chord = sqrtf(square), distance = along - half_chord > NEAR ? along - half_chord : along + half_chord;
    if (distance <= NEAR || distance >= nearest->distance) return false;
    *nearest = (hit){distance, object};
    return true;
}

/// Walks the squares that the ray crosses while it is low enough to meet a marble.
static void try_marbles(ray path, hit *nearest) {
    float to_top = (MARBLE_HEIGHT - path.origin.y) / path.direction.y;
    float start = path.origin.y > MARBLE_HEIGHT ? to_top : 0;
    float end = path.direction.y > 0 && to_top < nearest->distance ? to_top : nearest->distance;
    if (!(start >= 0 && start < end && start < 1e3f)) return;
    vec entry = point_at(path, start);
    int x = (int)floorf(entry.x), z = (int)floorf(entry.z);
    int step_x = path.direction.x > 0 ? 1 : -1, step_z = path.direction.z > 0 ? 1 : -1;
    float stride_x = 1 / (fabsf(path.direction.x) + 1e-9f), stride_z = 1 / (fabsf(path.direction.z) + 1e-9f);
    float next_x = start + fabsf((float)(x + (step_x > 0)) - entry.x) * stride_x;
    float next_z = start + fabsf((float)(z + (step_z > 0)) - entry.z) * stride_z;
    for (int i = 0; i < MAX_CELLS; i++) {
        bool is_clearing = x >= -3 && x < 3 && z >= -2 && z < 1;
        if (!is_clearing && try_sphere(path, marble_at(x, z), nearest)) return;
        if (next_x > end && next_z > end) return;
        if (next_x < next_z) {
            x += step_x;
            next_x += stride_x;
        } else {
            z += step_z;
            next_z += stride_z;
        }
    }
}

static hit trace(ray path) {
    hit nearest = {.distance = FAR};
    if (path.direction.y < -1e-4f) nearest.distance = -path.origin.y / path.direction.y;
    for (int i = 0; i < LARGE_COUNT; i++) try_sphere(path, LARGE_SPHERES[i], &nearest);
    try_marbles(path, &nearest);
    return nearest;
}

// Light

static vec floor_color(vec point) {
    bool is_dark = ((int)floorf(point.x) + (int)floorf(point.z)) & 1;
    return is_dark ? (vec){0.1f, 0.11f, 0.14f} : (vec){0.62f, 0.6f, 0.56f};
}

/// The share of light that a polished surface reflects, by Schlick's formula.
static float reflectance(float cosine) {
    float rest = 1 - cosine, square = rest * rest;
    return 0.04f + 0.96f * square * square * rest;
}

/// What the sun adds to a lacquered surface: its color, and a glint where `mirrored` points at the sun.
static vec sunlight(vec point, vec normal, vec color, vec mirrored, gpu_random *random) {
    vec direction = normalize(add(SUN, scale(random_direction(random), 0.04f)));
    float cosine = dot(direction, normal);
    if (cosine <= 0) return (vec){0, 0, 0};
    hit blocker = trace((ray){point, direction});
    // Glass casts a pale shadow, which stands in for the light that it focuses.
    float share = blocker.distance == FAR ? 1 : blocker.object.material == GLASS ? 0.5f : 0;
    float glint = dot(mirrored, direction) > 0.995f ? 4 : 0;
    return multiply(scale(SUN_COLOR, share), add(scale(color, cosine), (vec){glint, glint, glint}));
}

static vec cross_glass(vec direction, vec normal, gpu_random *random) {
    bool is_leaving = dot(direction, normal) > 0;
    if (is_leaving) normal = scale(normal, -1);
    float ratio = is_leaving ? 1.5f : 1 / 1.5f, cosine = -dot(direction, normal);
    float square = 1 - ratio * ratio * (1 - cosine * cosine);
    if (square < 0 || gpu_random_float(random) < reflectance(is_leaving ? sqrtf(square) : cosine))
        return reflect(direction, normal);
    return add(scale(direction, ratio), scale(normal, ratio * cosine - sqrtf(square)));
}

/// Follows one path back from the camera, and gives the light that comes along it.
static vec radiance(ray path, gpu_random *random) {
    vec light = {0, 0, 0}, filter = {1, 1, 1};
    for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        hit found = trace(path);
        if (found.distance == FAR) return add(light, multiply(filter, sky(path.direction)));
        float clarity = 1 / (1 + found.distance * found.distance / 4000);
        light = add(light, multiply(filter, scale(HAZE, 1 - clarity)));
        filter = scale(filter, clarity);

        sphere object = found.object;
        vec point = point_at(path, found.distance);
        vec normal = object.radius == 0 ? (vec){0, 1, 0} : normalize(subtract(point, object.center));
        vec direction = reflect(path.direction, normal);
        if (object.material == LAMP) return add(light, multiply(filter, scale(object.color, 2)));
        if (object.material == GLASS) {
            direction = cross_glass(path.direction, normal, random);
            filter = multiply(filter, mix(object.color, (vec){1, 1, 1}, 0.5f));
        } else if (object.material == METAL) {
            filter = multiply(filter, object.color);
        } else {
            vec color = object.radius == 0 ? floor_color(point) : object.color;
            light = add(light, multiply(filter, sunlight(point, normal, color, direction, random)));
            if (gpu_random_float(random) >= reflectance(fabsf(dot(path.direction, normal)))) {
                direction = add(normal, random_direction(random));
                filter = multiply(filter, color);
            }
        }
        path = (ray){point, normalize(direction)};
    }
    return light;
}

/// The ray through a point of the picture, whose center is (0, 0) and whose width is 1, from a point of the lens.
static ray camera_ray(float x, float y, vec lens) {
    const vec eye = {1.3f, 1.75f, 8.5f}, target = {0.05f, 0.7f, 0};
    const float field = 7.6f, aperture = 0.045f;
    vec right = normalize(cross(subtract(target, eye), (vec){0, 1, 0}));
    vec up = normalize(cross(right, subtract(target, eye)));
    vec origin = add(eye, add(scale(right, lens.x * aperture), scale(up, lens.y * aperture)));
    vec aim = add(target, add(scale(right, x * field), scale(up, y * field)));
    return (ray){origin, normalize(subtract(aim, origin))};
}

static vec sample_pixel(uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t sample) {
    gpu_random random = gpu_random_stream(sample, (uint64_t)y * width + x);
    float across = ((float)x + gpu_random_float(&random) - (float)width / 2) / (float)width;
    float down = ((float)y + gpu_random_float(&random) - (float)height / 2) / (float)width;
    return radiance(camera_ray(across, -down, random_in_disc(&random)), &random);
}

/// Rolls off the highlights, and encodes for a screen.
static uint8_t to_byte(float light) {
    float exposed = light * (0.35f + 1.6f * light);
    return (uint8_t)(255.5f * sqrtf(exposed / (exposed + 0.55f)));
}

/// Adds `count` samples, numbered from `first`, to each pixel's sum of red, green and blue.
GPU_KERNEL void render(float *sums, uint32_t width, uint32_t height, uint32_t first, uint32_t count) {
    uint32_t x = (uint32_t)gpu_global_id(GPU_X), y = (uint32_t)gpu_global_id(GPU_Y);
    if (x >= width || y >= height) return;
    vec *pixel = (vec *)sums + (size_t)y * width + x, sum = *pixel;
    for (uint32_t sample = first; sample < first + count; sample++)
        sum = add(sum, sample_pixel(x, y, width, height, sample));
    *pixel = sum;
}

GPU_KERNEL void develop(uint8_t *picture, const float *sums, size_t count, uint32_t samples) {
    size_t i = gpu_global_id(GPU_X);
    if (i < count) picture[i] = to_byte(sums[i] / (float)samples);
}
