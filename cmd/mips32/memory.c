/* The program's address space, as Linux would set it up. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "machine.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8,
               "the simulator needs a little-endian 64-bit host");

enum {
    HOST_PAGE = 1 << 16, /* a multiple of any host's */
    MAPPINGS = 0x40000000,
    STACK_TOP = 0x7fff0000,
    STACK_SIZE = 8 << 20,
};

static void require(bool holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "mips32: %s\n", complaint);
        exit(2);
    }
}

void memory_create(machine *m) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    m->memory = mmap(NULL, ((size_t)1 << 32) + HOST_PAGE, PROT_NONE, flags, -1, 0);
    require(m->memory != MAP_FAILED, "cannot reserve 4 GiB of address space");
    m->mapped_end = MAPPINGS;
}

void memory_map(machine *m, uint32_t start, uint32_t size) {
    size_t slack = start % HOST_PAGE;
    require(mprotect(m->memory + start - slack, size + slack, PROT_READ | PROT_WRITE) == 0,
            "out of memory");
}

static bool read_at(FILE *file, size_t offset, void *bytes, size_t size) {
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(bytes, 1, size, file) == size;
}

/* No arguments and no environment, so that nothing outside the program changes a count. */
static void make_stack(machine *m, const Elf32_Ehdr *header, uint32_t headers_at) {
    enum { NAME = STACK_TOP - 16, RANDOM = STACK_TOP - 32 };
    const uint32_t arguments[] = {1, NAME, 0, 0};
    const uint32_t facts[][2] = {
        {AT_PHDR, headers_at}, {AT_PHNUM, header->e_phnum}, {AT_PHENT, sizeof(Elf32_Phdr)},
        {AT_PAGESZ, 4096},     {AT_RANDOM, RANDOM},         {AT_NULL, 0},
    };
    memory_map(m, STACK_TOP - STACK_SIZE, STACK_SIZE);
    m->r[SP] = STACK_TOP - 256;
    memcpy(m->memory + m->r[SP], arguments, sizeof arguments);
    memcpy(m->memory + m->r[SP] + sizeof arguments, facts, sizeof facts);
}

static void load_segment(machine *m, FILE *file, const Elf32_Phdr *segment) {
    uint64_t end = (uint64_t)segment->p_vaddr + segment->p_memsz;
    require(end < MAPPINGS && segment->p_filesz <= segment->p_memsz, "a segment does not fit");
    memory_map(m, segment->p_vaddr, segment->p_memsz);
    require(read_at(file, segment->p_offset, m->memory + segment->p_vaddr, segment->p_filesz),
            "the program is cut short");
    if (end > m->heap_end)
        m->heap_end = ((uint32_t)end + 4095) & ~4095u;
}

void memory_load_program(machine *m, const char *path) {
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open the program");
    Elf32_Ehdr header;
    require(read_at(file, 0, &header, sizeof header) &&
                memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                header.e_ident[EI_CLASS] == ELFCLASS32 && header.e_machine == EM_MIPS,
            "the program is not for little-endian MIPS32");

    uint32_t headers_at = 0;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf32_Phdr segment;
        require(read_at(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment),
                "the program is cut short");
        require(segment.p_type != PT_INTERP && header.e_type == ET_EXEC,
                "link the program with -static");
        if (segment.p_type == PT_LOAD)
            load_segment(m, file, &segment);
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            headers_at = segment.p_vaddr + header.e_phoff;
    }
    fclose(file);
    make_stack(m, &header, headers_at);
    m->next = header.e_entry;
    m->after = header.e_entry + 4;
}
