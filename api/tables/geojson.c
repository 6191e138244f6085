#include "api/tables/geojson.h"

#include "api/tables/header_name.h"
#include "api/tables/json_rows.h"

#include <string.h>

bool wm_geojson_is_type(wm_span value)
{
    static const char *const types[] = {
        "\"FeatureCollection\"", "\"Feature\"", "\"MultiPoint\"", "\"Point\"", "\"LineString\"", "\"Polygon\"", NULL};
    for (const char *const *type = types; *type; type++)
        if (wm_span_is(value, *type))
            return true;
    return false;
}

/* The members that matter, which may come in any order. Each is a place in the text; `at` is NULL if it is absent. */
typedef struct {
    wm_span type;
    wm_json features, geometry, properties, coordinates;
    wm_span crs;
} object;

static wm_status read_object(wm_json *json, object *o, wm_error *err)
{
    *o = (object){.type = {""}};
    for (size_t count = 0;;) {
        wm_span name, value;
        WM_TRY(wm_json_member(json, &count, &name, err));
        if (!name.data)
            return WM_OK;
        const wm_json start = *json;
        WM_TRY(wm_json_skip(json, &value, err));
        if (wm_span_is(value, "null"))
            continue;
        o->type = wm_span_is(name, "type") ? value : o->type;
        o->crs = wm_span_is(name, "crs") ? value : o->crs;
        o->features = wm_span_is(name, "features") ? start : o->features;
        o->geometry = wm_span_is(name, "geometry") ? start : o->geometry;
        o->properties = wm_span_is(name, "properties") ? start : o->properties;
        o->coordinates = wm_span_is(name, "coordinates") ? start : o->coordinates;
    }
}

typedef struct {
    wm_json_rows records;
    size_t features, lines;
    bool has_heights;
} points;

/* The geometry is what places a feature, so a property that looks like a coordinate is passed over. */
static bool is_coordinate(const wm_field *columns, wm_span name)
{
    const wm_header_name header = wm_header_name_of(name);
    while (columns->name && !(columns->hemispheres && wm_header_name_fit(&header, columns) == WM_EXACT_FIT))
        columns++;
    return columns->name;
}

static wm_status take_properties(points *p, wm_json properties, wm_error *err)
{
    for (size_t count = 0; properties.at && wm_json_peek(&properties) != '[';) {
        wm_span name;
        size_t column = 0;
        WM_TRY(wm_json_member(&properties, &count, &name, err));
        if (!name.data)
            break;
        if (is_coordinate(p->records.reader->field->columns, name)) {
            WM_TRY(wm_json_skip(&properties, NULL, err));
            continue;
        }
        WM_TRY(wm_json_rows_column(&p->records, name, &column, err));
        WM_TRY(wm_json_rows_take(&p->records, &properties, p->records.rows, column, err));
    }
    return WM_OK;
}

static wm_status take_point(points *p, wm_json *position, wm_json properties, wm_error *err)
{
    static const char *const axes[] = {"longitude", "latitude"};
    for (size_t count = 0;;) {
        bool more = false;
        size_t column = 0;
        WM_TRY(wm_json_item(position, &count, &more, err));
        if (!more && count < 2)
            return wm_table_refuse(p->records.reader, err, "feature %zu has no longitude and latitude", p->features);
        if (!more)
            break;
        p->has_heights |= count > 2;
        if (count <= 2)
            WM_TRY(wm_json_rows_column(&p->records, wm_span_of(axes[count - 1]), &column, err));
        WM_TRY(count > 2 ? wm_json_skip(position, NULL, err)
                         : wm_json_rows_take(&p->records, position, p->records.rows, column, err));
    }
    WM_TRY(take_properties(p, properties, err));
    p->records.rows++;
    return WM_OK;
}

/* A line among the points is taken for a drawn route, and is skipped. Any other shape, such as a polygon, may stand for
 * a place, so it is refused and not silently dropped. */
static wm_status take_geometry(points *p, object geometry, wm_json properties, wm_error *err)
{
    if (wm_span_is(geometry.type, "\"LineString\"") || wm_span_is(geometry.type, "\"MultiLineString\"")) {
        p->lines++;
        return WM_OK;
    }
    const bool is_point = wm_span_is(geometry.type, "\"Point\"");
    if (!geometry.coordinates.at || !(is_point || wm_span_is(geometry.type, "\"MultiPoint\"")))
        return wm_table_refuse(p->records.reader, err, "feature %zu has %s%.*s, and GeoJSON places must be points",
                               p->features, geometry.coordinates.at ? "the geometry " : "no coordinates",
                               geometry.coordinates.at ? (int)(geometry.type.size < 40 ? geometry.type.size : 40) : 0,
                               geometry.type.data);
    if (is_point)
        return take_point(p, &geometry.coordinates, properties, err);
    for (size_t count = 0;;) {
        bool more = false;
        WM_TRY(wm_json_item(&geometry.coordinates, &count, &more, err));
        if (!more)
            return WM_OK;
        /* Only the first point gets the feature's properties: a copy for each would take quadratic time. */
        WM_TRY(take_point(p, &geometry.coordinates, count == 1 ? properties : (wm_json){0}, err));
    }
}

static wm_status take_feature(points *p, object feature, wm_error *err)
{
    object geometry = feature;
    p->features++;
    if (feature.geometry.at)
        WM_TRY(read_object(&feature.geometry, &geometry, err));
    return take_geometry(p, geometry, feature.properties, err);
}

/* Older files may name a projection, whose coordinates are metres. */
static bool is_in_degrees(wm_span crs)
{
    static const char *const systems[] = {"CRS84", "4326", "4269", "4258", NULL};
    for (const char *const *system = systems; crs.data && *system; system++)
        if (memmem(crs.data, crs.size, *system, strlen(*system)))
            return true;
    return !crs.data;
}

static wm_status gather(points *p, wm_json *json, wm_error *err)
{
    const wm_table_reader *reader = p->records.reader;
    object top;
    WM_TRY(read_object(json, &top, err));
    if (!is_in_degrees(top.crs))
        return wm_table_refuse(reader, err,
                               "is GeoJSON whose crs is not longitude and latitude; save it in WGS 84 (EPSG:4326)");
    if (!top.features.at)
        WM_TRY(take_feature(p, top, err));
    for (size_t count = 0; top.features.at;) {
        bool more = false;
        object feature;
        WM_TRY(wm_json_item(&top.features, &count, &more, err));
        if (!more)
            break;
        WM_TRY(read_object(&top.features, &feature, err));
        WM_TRY(take_feature(p, feature, err));
    }
    if (p->records.rows == 0)
        return wm_table_refuse(reader, err, "is GeoJSON with no points in it");
    if (p->lines)
        WM_TRY(wm_table_set_aside(reader, err, "%zu feature%s a line", p->lines,
                                  p->lines > 1 ? "s that are each" : " that is"));
    return p->has_heights ? wm_table_set_aside(reader, err, "the points' heights") : WM_OK;
}

wm_status wm_geojson_read(const wm_table_reader *reader, wm_json *json, wm_error *err)
{
    points p = {wm_json_rows_open(reader, "point")};
    return wm_json_rows_close(&p.records, gather(&p, json, err), err);
}
