#include "values.h"

#include "setup.h"

/* The contract promises no alignment for encodings and scalars, so they get none. */
enum { UNALIGNED = 1 };

place values_in(region *r, kind holds, size_t index, size_t count) {
    if (r->bytes)
        return region_start(r);
    const representation *type = representation_of(holds);
    size_t size = worker_size(holds);
    region_allocate(r, count * size, index * size % 64);
    for (size_t i = 0; type->construct && i < count; i++)
        guard_call(&(call){.name = type->construct_name,
                           .function = (any_function)type->construct,
                           .output = {r->bytes + i * size, r}});
    return region_start(r);
}

static place copy_into(region *r, const uint8_t *bytes, size_t size) {
    if (!r->bytes)
        region_allocate(r, size, UNALIGNED);
    __builtin_memcpy(r->bytes, bytes, size);
    return region_start(r);
}

place scalar_copy(const uint8_t *scalar) {
    static region copy = {.read_only = "its scalar"};
    return copy_into(&copy, scalar, worker_layout.scalar_size);
}

void value_decode(place value, const uint8_t *encoded) {
    static region copy = {.read_only = "the bytes that it was given"};
    guard_call(&(call){.name = worker_layout.value.decode_name,
                       .function = (any_function)worker_layout.value.decode,
                       .output = value,
                       .inputs = {copy_into(&copy, encoded, worker_layout.encoded_size)}});
}

static call encoding_of(place value) {
    static region encoded;
    if (!encoded.bytes)
        region_allocate(&encoded, worker_layout.encoded_size, UNALIGNED);
    return (call){.name = worker_layout.value.encode_name,
                  .function = (any_function)worker_layout.value.encode,
                  .output = region_start(&encoded),
                  .inputs = {value}};
}

const uint8_t *value_encode(place value) {
    enum { FILLER = 0xa5 }; /* This shows in any bytes that the encoder leaves unwritten. */
    call c = encoding_of(value);
    __builtin_memset(c.output.at, FILLER, worker_layout.encoded_size);
    guard_call(&c);
    return c.output.at;
}

bool value_is(place value, const uint8_t *encoded) {
    return __builtin_memcmp(value_encode(value), encoded, worker_layout.encoded_size) == 0;
}

const uint8_t *reply_value(place value) {
    uint8_t *out = reply_bytes(worker_layout.encoded_size);
    __builtin_memcpy(out, value_encode(value), worker_layout.encoded_size);
    if (!value_is(value, out)) {
        call c = encoding_of(value);
        guard_report_input(&c, 0, 0);
    }
    return out;
}
