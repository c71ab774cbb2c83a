/* Writes the tables of fields out as a JSON Schema and as the manual's reference. */
#include "lib/catalog/spec.h"
#include "lib/sim/bytes.h"
#include "lib/sim/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TABLES = 64 };

typedef struct describer {
    dc_writer out;
    const dc_spec_table *tables[MOST_TABLES];
    size_t table_count;
} describer;

static const char *const kind_names[] = {
    [DC_SPEC_SWITCH] = "switch",  [DC_SPEC_WHOLE] = "whole",       [DC_SPEC_CONSTANT] = "constant",
    [DC_SPEC_SPAN] = "span",      [DC_SPEC_NUMBER] = "number",     [DC_SPEC_RANGE] = "range",
    [DC_SPEC_FORMULA] = "number", [DC_SPEC_ROTATION] = "rotation", [DC_SPEC_COLOR] = "color",
    [DC_SPEC_CURVE] = "curve",    [DC_SPEC_GRADIENT] = "gradient", [DC_SPEC_TINT] = "gradient",
    [DC_SPEC_TEXTURE] = "name",   [DC_SPEC_MESH] = "name",         [DC_SPEC_NAME] = "name",
    [DC_SPEC_TEXT] = "text",      [DC_SPEC_NAMES] = "names",       [DC_SPEC_OTHER] = "any"};

/* Every field also admits null, which a patch removes it with, and "$name", which stands for a parameter. */
static const char schema_types[] =
    "    \"elsewhere\": {\"type\": [\"null\", \"string\"], \"pattern\": \"^\\\\$\"},\n"
    "    \"switch\": {\"type\": [\"boolean\", \"number\", \"string\"]},\n"
    "    \"whole\": {\"type\": [\"integer\", \"boolean\", \"string\"]},\n"
    "    \"constant\": {\"type\": [\"number\", \"boolean\", \"string\"]},\n"
    "    \"span\": {\"type\": [\"number\", \"string\", \"array\"], \"minItems\": 2, \"maxItems\": 2},\n"
    "    \"number\": {\"type\": [\"number\", \"boolean\", \"string\", \"object\"]},\n"
    "    \"range\": {\"type\": [\"number\", \"string\", \"object\", \"array\"], \"minItems\": 2, \"maxItems\": 2},\n"
    "    \"rotation\": {\"type\": [\"array\", \"object\"], \"minItems\": 3, \"maxItems\": 4},\n"
    "    \"color\": {\"type\": [\"string\", \"integer\", \"array\", \"object\"]},\n"
    "    \"curve\": {\"type\": [\"number\", \"string\", \"array\", \"object\"]},\n"
    "    \"gradient\": {\"type\": [\"string\", \"integer\", \"array\", \"object\"]},\n"
    "    \"name\": {\"type\": \"string\"},\n"
    "    \"text\": {\"type\": [\"string\", \"object\"], \"additionalProperties\": {\"type\": [\"string\", "
    "\"null\"]}},\n"
    "    \"names\": {\"type\": \"array\", \"items\": {\"type\": \"string\"}},\n"
    "    \"any\": {}";

static void put(describer *d, const char *format, ...) DC_PRINTF(2, 3);

static void put(describer *d, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dc_put_bytes(&d->out, text, strlen(text));
}

/* To three places, with no locale. */
static void put_figure(describer *d, float figure) {
    long long thousandths = (long long)((figure < 0 ? -(double)figure : figure) * 1000 + 0.5);
    put(d, "%s%lld", figure < 0 ? "-" : "", thousandths / 1000);
    int places = 3;
    long long fraction = thousandths % 1000;
    for (; fraction != 0 && fraction % 10 == 0; fraction /= 10) {
        places--;
    }
    if (fraction != 0) {
        put(d, ".%0*lld", places, fraction);
    }
}

static void gather(describer *d, const dc_spec_table *table) {
    for (size_t i = 0; i < d->table_count; i++) {
        if (strcmp(d->tables[i]->name, table->name) == 0) {
            return;
        }
    }
    d->tables[d->table_count++] = table;
    for (const dc_spec *field = table->fields; field->name; field++) {
        if (field->table) {
            gather(d, field->table);
        }
    }
}

static bool has_limits(const dc_spec *field) {
    return field->least < field->most;
}

static bool has_default(const dc_spec *field) {
    return has_limits(field) && !(field->traits & DC_TRAIT_DERIVED);
}

static void schema_type(describer *d, const dc_spec *field) {
    const char *name = field->table ? field->table->name : kind_names[field->kind];
    if (field->kind == DC_SPEC_CHOICE) {
        for (size_t i = 0; field->choices[i]; i++) {
            put(d, "%s\"%s\"", i ? ", " : "{\"enum\": [", field->choices[i]);
        }
        put(d, "]}");
    } else if (field->kind == DC_SPEC_ARRAY || field->kind == DC_SPEC_MAP || field->kind == DC_SPEC_LIST) {
        const char *limit = field->kind == DC_SPEC_MAP ? "\"maxItems\": 0, " : "";
        put(d, "{\"type\": [\"array\", \"object\"], %s",
            field->kind == DC_SPEC_ARRAY ? "\"maxProperties\": 0, " : limit);
        put(d,
            "\"items\": {\"$ref\": \"#/definitions/%s\"}, \"additionalProperties\": {\"$ref\": \"#/definitions/%s\"}}",
            name, name);
    } else if (field->traits & DC_TRAIT_XYZ) {
        put(d, "{\"type\": [\"array\", \"object\"%s]}",
            field->traits & DC_TRAIT_UNIFORM ? ", \"number\", \"string\"" : "");
    } else {
        put(d, "{\"$ref\": \"#/definitions/%s\"}", name);
    }
}

static void schema_field(describer *d, const dc_spec *field) {
    put(d, "        \"%s\": {\"description\": \"", field->name);
    for (const char *letter = field->help; *letter; letter++) {
        put(d, "%s%c", *letter == '"' ? "\\" : "", *letter);
    }
    put(d, "\", ");
    if (has_limits(field)) {
        put(d, "\"minimum\": ");
        put_figure(d, field->least);
        put(d, ", \"maximum\": ");
        put_figure(d, field->most);
        put(d, ", ");
    }
    put(d, "\"anyOf\": [");
    schema_type(d, field);
    put(d, ", {\"$ref\": \"#/definitions/elsewhere\"}]}%s\n", field[1].name ? "," : "");
}

static void schema_table(describer *d, const dc_spec_table *table) {
    put(d, ",\n    \"%s\": {\"anyOf\": [{\"$ref\": \"#/definitions/elsewhere\"}, ", table->name);
    if (table->shorthand && (table->fields->traits & DC_TRAIT_XYZ)) {
        put(d, "{\"type\": [\"array\", \"object\"], \"propertyNames\": {\"enum\": [\"x\", \"y\", \"z\"]}}, ");
    } else if (table->shorthand) {
        put(d, "{\"not\": {\"type\": \"object\"}, \"allOf\": [");
        schema_type(d, table->fields);
        put(d, "]}, ");
    }
    put(d, "{\n      \"type\": [\"object\", \"array\"], \"maxItems\": 0, \"additionalProperties\": false,\n");
    put(d, "      \"properties\": {\n");
    for (const dc_spec *field = table->fields; field->name; field++) {
        schema_field(d, field);
    }
    put(d, "      }}]}");
}

dc_status dc_spec_schema(dc_bytes *text, dc_error *error) {
    describer d = {0};
    gather(&d, &dc_spec_catalog);
    put(&d, "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n"
            "  \"title\": \"A detcord catalogue or patch\",\n"
            "  \"$comment\": \"Written by `detcord schema`.\",\n"
            "  \"allOf\": [{\"$ref\": \"#/definitions/catalog\"}],\n  \"definitions\": {\n");
    put(&d, "%s", schema_types);
    for (size_t i = 0; i < d.table_count; i++) {
        schema_table(&d, d.tables[i]);
    }
    put(&d, "\n  }\n}\n");
    return dc_writer_finish(&d.out, text, error);
}

static void reference_type(describer *d, const dc_spec *field) {
    if (field->kind == DC_SPEC_CHOICE) {
        for (size_t i = 0; field->choices[i]; i++) {
            put(d, "%s`%s`", i ? ", " : "", field->choices[i]);
        }
    } else if (field->table) {
        static const char *const holders[] = {"array of ", "object of ", "array or object of "};
        put(d, "%s[%s](#", field->kind == DC_SPEC_OBJECT ? "" : holders[field->kind - DC_SPEC_ARRAY],
            field->table->name);
        for (const char *letter = field->table->name; *letter; letter++) {
            dc_put_bytes(&d->out, letter, *letter != '.');
        }
        put(d, ")");
    } else {
        const char *axes = field->traits & DC_TRAIT_UNIFORM ? "1 or 3 x " : "3 x ";
        put(d, "%s%s", field->traits & DC_TRAIT_XYZ ? axes : "", kind_names[field->kind]);
    }
    if (has_limits(field) && (field->least > -DC_BIG || field->most < DC_BIG)) {
        put(d, ", ");
        put_figure(d, field->least);
        put(d, " to ");
        put_figure(d, field->most);
    }
    put(d, "%s", field->traits & DC_TRAIT_ENDLESS ? ", or `until_stopped`" : "");
}

static void reference_table(describer *d, const dc_spec_table *table) {
    put(d, "\n### %s\n\n", table->name);
    if (table->shorthand) {
        put(d, "May be written as its `%s` alone.\n\n", table->fields->name);
    }
    put(d, "| field | type | default | |\n| --- | --- | --- | --- |\n");
    for (const dc_spec *field = table->fields; field->name; field++) {
        put(d, "| `%s` | ", field->name);
        reference_type(d, field);
        put(d, " | ");
        if (has_default(field)) {
            put_figure(d, field->standard);
        } else if (field->choices && !(field->traits & DC_TRAIT_DERIVED)) {
            put(d, "`%s`", field->choices[(int)field->standard]);
        }
        put(d, " | %s |\n", field->help);
    }
}

dc_status dc_spec_reference(dc_bytes *text, dc_error *error) {
    describer d = {0};
    gather(&d, &dc_spec_catalog);
    for (size_t i = 0; i < d.table_count; i++) {
        reference_table(&d, d.tables[i]);
    }
    return dc_writer_finish(&d.out, text, error);
}
