#include "host/select.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/// Why each candidate was passed over.
struct reasons {
    char text[1800];
    gpu_status status;
    int vendor_code;
};

/// Adds this thread's latest error. The status that stays is the one that says the most.
static void add_reason(struct reasons *reasons, const char *label, gpu_status status) {
    size_t length = strlen(reasons->text);
    if (strstr(reasons->text, gpu_error_message()) && !*label) return;
    snprintf(reasons->text + length, sizeof reasons->text - length, "%s%s%s%s", length ? "; " : "", label,
             *label ? ": " : "", gpu_error_message());
    if (reasons->status == GPU_ERROR_NO_IMAGE) return;
    reasons->status = status;
    reasons->vendor_code = gpu_error_vendor_code();
}

static bool ends_the_search(gpu_status status) {
    return status == GPU_ERROR_INVALID_IMAGE || status == GPU_ERROR_UNSUPPORTED || status == GPU_ERROR_OUT_OF_MEMORY;
}

// Images

struct candidate {
    struct manifest manifest;
    gpu_image code;
    int rank;
};

static gpu_status open_candidate(gpu_image bundle, gpu_image image, struct candidate *candidate) {
    TRY(bundle_open_image(bundle, image, &candidate->manifest, &candidate->code));
    if (!manifest_is_foreign(&candidate->manifest)) return GPU_SUCCESS;
    enum image_format format = image_format_of(image);
    if (format == IMAGE_ELF)
        return fail(GPU_ERROR_INVALID_IMAGE, "the ELF image has no manifest: it is cut short, or is not from cgpu-cc");
    candidate->manifest.backend = format == IMAGE_PTX ? GPU_BACKEND_CUDA : GPU_BACKEND_VULKAN;
    return GPU_SUCCESS;
}

/// `present` has a bit for each backend that the bundle has an image for.
static gpu_status fail_without_backend(const gpu_device_properties *device, unsigned present) {
    char names[64] = "";
    for (size_t row = 0; row < BACKEND_COUNT; row++) {
        gpu_backend backend = gpu_backend_at(row);
        size_t length = strlen(names);
        if (present >> backend & 1)
            snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", gpu_backend_name(backend));
    }
    bool one_for_each_card = device->backend == GPU_BACKEND_HIP;
    return fail(GPU_ERROR_NO_IMAGE, "the bundle has code for %s only: build it with --target=%s%s%s", names,
                gpu_backend_name(device->backend), one_for_each_card ? " --amdgpu-arch=" : "",
                one_for_each_card ? device->architecture : "");
}

/// `rejected` is for this backend's images, and `skipped` for those of a later release.
static gpu_status fail_without_image(const gpu_device_properties *device, unsigned present,
                                     const struct reasons *rejected, const struct reasons *skipped) {
    if (!present) return fail(GPU_ERROR_UNSUPPORTED, "%s", skipped->text);
    gpu_status status =
        *rejected->text ? fail(GPU_ERROR_NO_IMAGE, "%s", rejected->text) : fail_without_backend(device, present);
    return *skipped->text ? fail(status, "%s (skipped: %s)", gpu_error_message(), skipped->text) : status;
}

gpu_status select_image(const gpu_device *device, gpu_image bundle, struct manifest *manifest, gpu_image *code) {
    const struct backend *backend = device->driver->backend;
    gpu_image images[BUNDLE_MAX_IMAGES];
    size_t count;
    TRY(bundle_read(bundle, images, &count));
    struct candidate best = {.rank = INT_MIN};
    struct reasons rejected = {0}, skipped = {0};
    unsigned present = 0;
    for (size_t i = 0; i < count; i++) {
        struct candidate next = {0};
        gpu_status status = open_candidate(bundle, images[i], &next);
        if (status == GPU_ERROR_UNSUPPORTED) {
            add_reason(&skipped, "", status);
            continue;
        }
        present |= 1u << next.manifest.backend;
        bool ours = status == GPU_SUCCESS && next.manifest.backend == backend->id;
        if (ours) status = BACKEND_CALL(backend, rank_image, device, &next.manifest, next.code, &next.rank);
        if (ours && status == GPU_SUCCESS && (!best.code.data || next.rank > best.rank)) {
            manifest_free(&best.manifest);
            best = next;
            continue;
        }
        manifest_free(&next.manifest);
        if (status == GPU_ERROR_NO_IMAGE) {
            add_reason(&rejected, "", status);
        } else if (status != GPU_SUCCESS) {
            manifest_free(&best.manifest);
            return status;
        }
    }
    if (!best.code.data) return fail_without_image(&device->properties, present, &rejected, &skipped);
    *manifest = best.manifest;
    *code = best.code;
    return GPU_SUCCESS;
}

// Devices

struct request {
    gpu_backend backend;
    const char *device; ///< CGPU_DEVICE, or NULL.
    gpu_image image;
};

static const char *environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static gpu_status read_request(const gpu_context_desc *desc, struct request *request) {
    if ((unsigned)desc->backend >= BACKEND_LIMIT)
        return fail(GPU_ERROR_INVALID_VALUE, "%d is not a backend", (int)desc->backend);
    gpu_backend named = GPU_BACKEND_ANY;
    const char *name = environment("CGPU_BACKEND");
    if (name && gpu_backend_from_name(name, &named) != GPU_SUCCESS)
        return fail(GPU_ERROR_INVALID_VALUE, "CGPU_BACKEND: %s", gpu_error_message());
    *request = (struct request){.backend = desc->backend ? desc->backend : named, .image = desc->image};
    // The two variables go together: a device of one backend says nothing about another.
    if (named == GPU_BACKEND_ANY || named == request->backend) request->device = environment("CGPU_DEVICE");
    return GPU_SUCCESS;
}

static bool contains_ignoring_case(const char *text, const char *part) {
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i])) i++;
        if (!part[i]) return true;
    }
    return false;
}

/// One or two digits are an index. A longer number, such as 4090, is part of a name.
static bool matches(const char *wanted, const gpu_device *device, size_t index) {
    size_t digits = strspn(wanted, "0123456789");
    if (digits <= 2 && !wanted[digits]) return strtoul(wanted, NULL, 10) == index;
    return contains_ignoring_case(device->properties.name, wanted);
}

static gpu_status check_device(const gpu_device *device, gpu_image image) {
    if (device->properties.defect)
        return fail(GPU_ERROR_NO_DEVICE, "%s is refused: %s", device->properties.name, device->properties.defect);
    if (!image.data && image.size == 0) return GPU_SUCCESS;
    struct manifest manifest;
    gpu_image code;
    TRY(select_image(device, image, &manifest, &code));
    manifest_free(&manifest);
    return GPU_SUCCESS;
}

static gpu_status consider(const gpu_device *device, const struct request *request) {
    if (device->properties.kind == GPU_DEVICE_SOFTWARE && !request->backend && !request->device)
        return fail(GPU_ERROR_NO_DEVICE, "%s is a software device, used only when CGPU_BACKEND or CGPU_DEVICE names it",
                    device->properties.name);
    return check_device(device, request->image);
}

static gpu_status select_within(gpu_driver *driver, const struct request *request, gpu_device **device) {
    struct reasons reasons = {0};
    gpu_device *best = NULL;
    for (size_t i = 0; i < driver->device_count; i++) {
        gpu_device *next = &driver->devices[i];
        if (request->device && !matches(request->device, next, i)) continue;
        if (best && best->properties.kind <= next->properties.kind) continue;
        gpu_status status = consider(next, request);
        if (ends_the_search(status)) return status;
        if (status == GPU_SUCCESS)
            best = next;
        else
            add_reason(&reasons, "", status);
    }
    *device = best;
    if (best) return GPU_SUCCESS;
    if (reasons.status != GPU_SUCCESS) return fail(reasons.status, "%s", reasons.text);
    if (driver->device_count == 0) return fail(GPU_ERROR_NO_DEVICE, "the driver finds no device");
    return fail(GPU_ERROR_NO_DEVICE, "no device matches CGPU_DEVICE=%s", request->device);
}

static gpu_status use_given_device(const gpu_context_desc *desc, gpu_device **device) {
    gpu_backend actual = desc->device->properties.backend;
    if (desc->backend && desc->backend != actual)
        return fail(GPU_ERROR_INVALID_VALUE, "the descriptor's device is of the %s backend, which it does not allow",
                    gpu_backend_name(actual));
    TRY(driver_check(desc->device->driver));
    TRY(check_device(desc->device, desc->image));
    driver_retain(desc->device->driver);
    *device = desc->device;
    return GPU_SUCCESS;
}

gpu_status select_device(const gpu_context_desc *desc, gpu_device **device) {
    if (desc->device) return use_given_device(desc, device);
    struct request request;
    TRY(read_request(desc, &request));
    struct reasons reasons = {0};
    // One driver at a time: a later one is never loaded into a process that an earlier one serves.
    for (size_t row = 0; row < BACKEND_COUNT; row++) {
        gpu_backend backend = gpu_backend_at(row);
        if (request.backend && request.backend != backend) continue;
        gpu_driver *driver;
        gpu_status status = gpu_driver_open(backend, &driver);
        if (status == GPU_SUCCESS) {
            status = select_within(driver, &request, device);
            if (status == GPU_SUCCESS) return status;
            gpu_driver_close(driver);
            if (ends_the_search(status)) return status;
        }
        add_reason(&reasons, gpu_backend_name(backend), status);
    }
    if (request.backend) return fail_with_code(reasons.status, reasons.vendor_code, "%s", reasons.text);
    return fail(reasons.status == GPU_ERROR_NO_IMAGE ? GPU_ERROR_NO_IMAGE : GPU_ERROR_NO_DEVICE,
                "no device can be used: %s", reasons.text);
}
