#include "protocol/stream/bits.h"

static uint64_t low_bits(uint64_t value, unsigned width) {
    return value & (((uint64_t)1 << width) - 1);
}

void dc_put_bits(dc_bit_writer *writer, uint32_t value, unsigned width) {
    writer->held |= low_bits(value, width) << writer->count;
    writer->count += width;
    if (writer->count >= 32) {
        dc_put_u32(writer->out, (uint32_t)writer->held);
        writer->held >>= 32;
        writer->count -= 32;
    }
}

uint32_t dc_get_bits(dc_bit_reader *reader, unsigned width) {
    dc_reader *in = reader->in;
    while (reader->count < width) {
        if (in->failed || in->at >= in->size) {
            in->failed = true;
            return 0;
        }
        reader->held |= (uint64_t)in->data[in->at++] << reader->count;
        reader->count += 8;
    }
    uint32_t value = (uint32_t)low_bits(reader->held, width);
    reader->held >>= width;
    reader->count -= width;
    return value;
}

void dc_put_golomb(dc_bit_writer *writer, uint32_t value, unsigned order) {
    uint64_t lifted = (uint64_t)value + ((uint64_t)1 << order);
    unsigned width = dc_bit_width(lifted >> 1);
    dc_put_bits(writer, 0, width - order);
    dc_put_bits(writer, 1, 1);
    dc_put_bits(writer, (uint32_t)lifted, width);
}

uint32_t dc_get_golomb(dc_bit_reader *reader, unsigned order) {
    unsigned width = order;
    while (dc_get_bits(reader, 1) == 0) {
        if (reader->in->failed || ++width > 32) {
            reader->in->failed = true;
            return 0;
        }
    }
    uint64_t value = ((uint64_t)1 << width) + dc_get_bits(reader, width) - ((uint64_t)1 << order);
    reader->in->failed |= value > UINT32_MAX;
    return reader->in->failed ? 0 : (uint32_t)value;
}

void dc_put_padding(dc_bit_writer *writer) {
    for (unsigned done = 0; done < writer->count; done += 8) {
        dc_put_u8(writer->out, (uint8_t)(writer->held >> done));
    }
    writer->held = 0;
    writer->count = 0;
}

void dc_skip_padding(dc_bit_reader *reader) {
    reader->held = 0;
    reader->count = 0;
}
