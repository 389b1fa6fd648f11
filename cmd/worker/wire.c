#include "wire.h"

#include "system.h"
#include "text.h"

enum { LINE_SIZE = 16384, REPLY_NUMBERS = 12 };

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} buffer;

static buffer incoming, outgoing;
static uint64_t numbers[REPLY_NUMBERS];
static size_t number_count;

static uint8_t *buffer_extend(buffer *b, size_t size) {
    if (b->size + size > b->capacity) {
        uint8_t *larger = worker_allocate(2 * (b->size + size));
        for (size_t i = 0; i < b->size; i++)
            larger[i] = b->bytes[i];
        b->bytes = larger;
        b->capacity = 2 * (b->size + size);
    }
    b->size += size;
    return b->bytes + b->size - size;
}

/* Fills `bytes` from the input, and returns false if that ends first. */
static bool read_exactly(uint8_t *bytes, size_t size) {
    static uint8_t block[65536];
    static size_t at, end;
    while (size > 0) {
        if (at == end) {
            at = 0;
            end = system_read(block, sizeof block);
        }
        if (end == 0)
            return false;
        size_t part = size < end - at ? size : end - at;
        __builtin_memcpy(bytes, block + at, part);
        at += part;
        bytes += part;
        size -= part;
    }
    return true;
}

/* Returns the next byte of the input, or -1 at its end. */
static int next_byte(void) {
    uint8_t byte;
    return read_exactly(&byte, 1) ? byte : -1;
}

bool request_read(request *r) {
    static char line[LINE_SIZE];
    size_t length = 0, last_space = 0;
    for (int byte; (byte = next_byte()) != '\n'; length++) {
        if (byte < 0)
            return false;
        require(length + 1 < LINE_SIZE, "the request's line is too long");
        line[length] = (char)byte;
        if (byte == ' ')
            last_space = length;
    }
    require(last_space > 0, "the request has no size");
    line[length] = line[last_space] = '\0';

    r->words = line;
    r->size = (size_t)request_decimal(line + last_space + 1);
    incoming.size = 0;
    r->payload = buffer_extend(&incoming, r->size + 1);
    r->payload[r->size] = 0;
    return read_exactly(r->payload, r->size);
}

const char *request_word(request *r) {
    return text_cut(&r->words, ' ');
}

size_t request_number(request *r) {
    return (size_t)request_decimal(request_word(r));
}

const uint8_t *request_bytes(request *r, size_t size) {
    require(size <= r->size, "the request's payload is too short");
    r->payload += size;
    r->size -= size;
    return r->payload - size;
}

void reply_number(uint64_t value) {
    require(number_count < REPLY_NUMBERS, "too many numbers in a reply");
    numbers[number_count++] = value;
}

uint8_t *reply_bytes(size_t size) {
    return buffer_extend(&outgoing, size);
}

void reply_text(const char *text) {
    while (*text)
        *reply_bytes(1) = (uint8_t)*text++;
}

void reply_decimal(uint64_t value) {
    char digits[DECIMAL_SIZE + 1];
    digits[text_decimal(digits, value)] = '\0';
    reply_text(digits);
}

static void send(const char *word, const void *payload, size_t size) {
    char line[16 + (REPLY_NUMBERS + 1) * (DECIMAL_SIZE + 1)];
    size_t length = 0;
    while (*word)
        line[length++] = *word++;
    for (size_t i = 0; i <= number_count; i++) {
        line[length++] = ' ';
        length += text_decimal(line + length, i < number_count ? numbers[i] : size);
    }
    line[length++] = '\n';
    system_write(line, length);
    system_write(payload, size);
}

void reply_send(void) {
    send("ok", outgoing.bytes, outgoing.size);
    outgoing.size = number_count = 0;
}

void reply_and_exit(const char *word, const char *reason) {
    number_count = 0;
    send(word, reason, text_length(reason));
    system_exit(1);
}

uint64_t request_decimal(const char *digits) {
    uint64_t value = 0;
    do {
        require(*digits >= '0' && *digits <= '9', "a number was expected");
        value = 10 * value + (uint64_t)(*digits - '0');
    } while (*++digits);
    return value;
}

void *worker_allocate(size_t size) {
    void *memory = system_allocate(size);
    require(memory != NULL, "out of memory");
    return memory;
}
