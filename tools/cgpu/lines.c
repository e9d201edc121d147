// Runs the line number programs of DWARF 4 (its section 6.2), which is the version that cgpu-cc writes.
#include "tools/cgpu/lines.h"

#ifdef __linux__
#include <elf.h>
#include <inttypes.h>
#include <string.h>

/// Gives zeros once it has passed its end.
struct reader {
    const unsigned char *at, *end;
};

static bool is_done(const struct reader *reader) { return reader->at == reader->end; }

/// Takes the next `size` bytes, or all that are left.
static struct reader take(struct reader *reader, uint64_t size) {
    const unsigned char *start = reader->at;
    reader->at = size < (uint64_t)(reader->end - start) ? start + size : reader->end;
    return (struct reader){start, reader->at};
}

static uint64_t read_fixed(struct reader *reader, size_t size) {
    uint64_t value = 0;
    struct reader bytes = take(reader, size);
    memcpy(&value, bytes.at, (size_t)(bytes.end - bytes.at));
    return value;
}

static uint64_t read_leb128(struct reader *reader, bool is_signed) {
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = read_fixed(reader, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static const char *read_string(struct reader *reader) {
    const unsigned char *end = memchr(reader->at, 0, (size_t)(reader->end - reader->at));
    struct reader text = take(reader, end ? (uint64_t)(end - reader->at) + 1 : UINT64_MAX);
    return end ? (const char *)text.at : "";
}

static struct reader part_of(const struct text *file, uint64_t offset, uint64_t size) {
    struct reader whole = {(const unsigned char *)file->data, (const unsigned char *)file->data + file->length};
    take(&whole, offset);
    return take(&whole, size);
}

static Elf64_Shdr section_at(const struct text *file, const Elf64_Ehdr *header, size_t index) {
    Elf64_Shdr section = {0};
    struct reader bytes = part_of(file, header->e_shoff + index * sizeof section, sizeof section);
    memcpy(&section, bytes.at, (size_t)(bytes.end - bytes.at));
    return section;
}

static struct reader find_line_section(const struct text *file) {
    Elf64_Ehdr header = {0};
    if (file->length >= sizeof header) memcpy(&header, file->data, sizeof header);
    Elf64_Shdr names = section_at(file, &header, header.e_shstrndx);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_at(file, &header, i);
        struct reader name = part_of(file, names.sh_offset + section.sh_name, names.sh_size);
        if (strcmp(read_string(&name), ".debug_line") == 0) return part_of(file, section.sh_offset, section.sh_size);
    }
    return part_of(file, 0, 0);
}

struct unit {
    uint64_t instruction_size, line_range, opcode_base;
    int64_t line_base;
    struct reader operand_counts, paths, program;
};

static struct unit read_unit(struct reader *section) {
    enum { VERSION = 4 };
    struct unit unit = {.program = take(section, read_fixed(section, 4))};
    bool is_known = read_fixed(&unit.program, 2) == VERSION;
    unit.paths = take(&unit.program, read_fixed(&unit.program, 4));
    unit.instruction_size = read_fixed(&unit.paths, 1);
    take(&unit.paths, 2); // The operations in an instruction, and whether a row starts a statement.
    unit.line_base = (int64_t)(read_fixed(&unit.paths, 1) ^ 0x80) - 0x80;
    unit.line_range = read_fixed(&unit.paths, 1);
    unit.opcode_base = read_fixed(&unit.paths, 1);
    unit.operand_counts = take(&unit.paths, unit.opcode_base - 1);
    if (!is_known || !unit.line_range) unit.program.at = unit.program.end;
    return unit;
}

struct row {
    uint64_t address, file, line;
    bool ends_sequence;
};

enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, CONST_ADD_PC = 8, FIXED_ADVANCE_PC, LAST_OPCODE = 255 };
enum { END_SEQUENCE = 1, SET_ADDRESS };

/// Runs one instruction. Returns whether it completes a row.
static bool step(struct unit *unit, struct row *row) {
    struct reader *program = &unit->program;
    uint64_t opcode = read_fixed(program, 1);
    if (opcode >= unit->opcode_base) {
        row->address += (opcode - unit->opcode_base) / unit->line_range * unit->instruction_size;
        row->line += (uint64_t)unit->line_base + (opcode - unit->opcode_base) % unit->line_range;
        return true;
    }
    switch (opcode) {
    case EXTENDED: {
        struct reader operation = take(program, read_leb128(program, false));
        uint64_t kind = read_fixed(&operation, 1);
        if (kind == SET_ADDRESS) row->address = read_fixed(&operation, sizeof row->address);
        return row->ends_sequence = kind == END_SEQUENCE;
    }
    case COPY: return true;
    case ADVANCE_PC: row->address += read_leb128(program, false) * unit->instruction_size; break;
    case ADVANCE_LINE: row->line += read_leb128(program, true); break;
    case SET_FILE: row->file = read_leb128(program, false); break;
    case CONST_ADD_PC:
        row->address += (LAST_OPCODE - unit->opcode_base) / unit->line_range * unit->instruction_size;
        break;
    case FIXED_ADVANCE_PC: row->address += read_fixed(program, 2); break;
    default: {
        struct reader counts = unit->operand_counts;
        take(&counts, opcode - 1);
        for (uint64_t count = read_fixed(&counts, 1); count; count--) read_leb128(program, false);
    }
    }
    return false;
}

/// Code that the optimizer has merged has line 0, and gets the line before it.
static bool find_row(struct unit *unit, uint64_t address, struct row *found) {
    const struct row first = {.file = 1, .line = 1};
    struct row row = first;
    *found = (struct row){0};
    while (!is_done(&unit->program)) {
        if (!step(unit, &row)) continue;
        if (found->line && found->address <= address && address < row.address) return true;
        if (row.ends_sequence) {
            *found = (struct row){0};
            row = first;
        } else if (row.line) {
            *found = row;
        }
    }
    return false;
}

static void write_path(struct reader paths, uint64_t file, struct text *site) {
    struct reader folders = paths;
    while (*read_string(&paths)) continue;
    const char *name = "", *folder = "";
    uint64_t folder_number = 0;
    for (; file && !is_done(&paths); file--) {
        name = read_string(&paths);
        folder_number = read_leb128(&paths, false);
        read_leb128(&paths, false); // The file's time,
        read_leb128(&paths, false); // and its size.
    }
    for (; folder_number && !is_done(&folders) && *name != '/'; folder_number--) folder = read_string(&folders);
    text_printf(site, "%s%s%s", folder, *folder ? "/" : "", name);
}

bool find_source_line(const struct text *image, uint64_t address, struct text *site) {
    for (struct reader section = find_line_section(image); !is_done(&section);) {
        struct unit unit = read_unit(&section);
        struct row row;
        if (!find_row(&unit, address, &row)) continue;
        write_path(unit.paths, row.file, site);
        text_printf(site, ":%" PRIu64, row.line);
        return true;
    }
    return false;
}
#endif
