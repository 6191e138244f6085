/* Tables whose columns have meanings: places, pairs and bodies, as CSV, JSON and GeoJSON. */
#include "api/documents.h"
#include "tests/support/files.h"

#include <string.h>

TestSuite(tables, .timeout = 60);

#define ROWS "Ash,60.2,24.9\nBirch,59.3,18.1\n"
#define GLOBE "coordinates 60.2,24.9;59.3,18.1 metric haversine"
#define NAMED GLOBE " labels Ash,Birch"

Test(tables, a_header_is_matched_however_it_is_spelt)
{
    EXPECT_FILES("tsp", {"name,lat,lon\n" ROWS, NAMED}, {"NAME,Latitude (deg),Longitude [°]\n" ROWS, NAMED},
                 {"stop_name,stop_lat,stop_lon\n" ROWS, NAMED}, {"Site,GPS Lat,GPS Long\n" ROWS, NAMED},
                 {"name,decimalLatitude,decimalLongitude\n" ROWS, NAMED}, {"[name],[lat],[lng]\n" ROWS, NAMED},
                 {"lat,lon\n" ROWS, NAMED}, {"#name,lat,lon\n" ROWS, NAMED},
                 {"# my stores\n# name lat lon\n" ROWS, NAMED}, {"name,lat,lon\n,deg,deg\n" ROWS, NAMED},
                 {"Lat, Lon of stores\nname,lat,lon\n" ROWS, NAMED},
                 {"lon,old lat,lat,name\n24.9,1,60.2,Ash\n18.1,2,59.3,Birch\n", NAMED},
                 {",city,lat,lon,2020\n0,Ash,60.2,24.9,1\n1,Birch,59.3,18.1,2\n", NAMED},
                 {"kg,lat,lon\n5,60.2,24.9\n6,59.3,18.1\n", GLOBE},
                 {"name,lat,lon,note\nAsh,60.2,24.9\n\n,,,\nBirch,59.3,18.1,#REF!\n", NAMED},
                 {"X,Y,Z\n24.9,60.2,5\n18.1,59.3,6\n", GLOBE, "metric=haversine"},
                 {"id,Y,note,X\n7,0,home,0\n8,4,,3\n", "coordinates 0,0;3,4 labels 7,8"},
                 {"1,0,0\n2,3,0\n3,3,4\n4,0,4\n", "coordinates 0,0;3,0;3,4;0,4 labels 1,2,3,4"},
                 {"x,y\n60.2,24.9\n", "coordinates 60.2,24.9 metric geo", "metric=geo"},
                 {"Latitude (deg)\tLongitude (deg)\tnote\n60.2\t24.9\t\n59.3\t18.1\t# 5\n", GLOBE},
                 {"V1,V2\n0,0\n3,4\n1,1\n", "coordinates 0,0;3,4;1,1"});
}

Test(tables, a_header_in_doubt_is_refused_until_it_is_renamed)
{
    EXPECT_FILES("tsp", {"Ort,Breite,Länge\n" ROWS "Cedar,1,1\n", "refused: \"Breite\", \"Länge\""},
                 {"Ort,Breite,Länge\n" ROWS, NAMED, "rename=breite:lat, Länge:Longitude"},
                 {"Ort,\"N, dec\",E: dec\n" ROWS, "refused: no table", "rename=N, dec:lat,E dec:lon,Typo:name"},
                 {"Ort,\"N, dec\",E: dec\n" ROWS, NAMED, "rename=N, dec:lat,E: dec:lon"},
                 {"name,lat,lon\n" ROWS, "refused: has no colon", "rename=lat"},
                 {"lat,latitude,lon\n1,2,3\n4,5,6\n", "refused: \"lat\" and \"latitude\" may both be lat"},
                 {"name,Lat (rad),Lon (rad)\nA,1,1\nB,0,0\n", "refused: radians"},
                 {"name,x (km),y (m)\n" ROWS, "refused: different units"},
                 {"x,y,z_score\n0,0,1\n3,4,9\n", "refused: \"z_score\" may be z"},
                 {"x,y,z_score\n0,0,1\n3,4,9\n", "coordinates 0,0;3,4", "rename=z_score:"},
                 {"lat,lon,x,y\n0,0,0,0\n0,1,3,4\n", "refused: rename=x:x", "metric=euclidean"},
                 {"lat,lon,x,y\n0,0,0,0\n?,1,3,4\n", "coordinates 0,0;3,4", "rename=x:x"},
                 {"east,north,demand\n0,0,5\n3,0,6\n3,4,7\n", "refused: cities or coordinates"},
                 {"# east,north\n0,0\n3,0\n3,4\n", "refused: \"east\", \"north\""});
}

Test(tables, no_place_vanishes)
{
    EXPECT_FILES("tsp",
                 {"name,x,y\n#1,0,0\n# the far side,,\n#2 Store,3,4\n", "coordinates 0,0;3,4 labels #1,#2 Store"},
                 {"name,x,y,note\nA,0,0,5\n#2 Store,3,4,hi\n", "coordinates 0,0;3,4 labels A,#2 Store"},
                 {"note,kg,x,y\n\"# 5\",,0,0\n,1,3,4\n", "coordinates 0,0;3,4 labels # 5,"},
                 {"name,x,y\n,0,0\n42,3,4\n", "coordinates 0,0;3,4 labels ,42"},
                 {"name,lat,lon\nDepot,,\n" ROWS, "refused: row 2, column 2 (lat) is empty"},
                 {"name,lat,lon\n#9 Store,,\n" ROWS, "refused: row 2, column 2 (lat) is empty"},
                 {"name,lat,lon\nDepot,far,away\n" ROWS, "refused: row 2, column 2 (lat) is \"far\""},
                 {"name,lat,lon\nDepot\n" ROWS, "refused: row 2 has 1 cell"},
                 {"Depot,,\n" ROWS, "refused: row 1, column 2 is empty"},
                 {"Depot,N/A,N/A\n" ROWS, "refused: row 1, column 2 is \"N/A\""},
                 {"Depot,52,4\nname,lat,lon\n" ROWS, "refused: row 2, column 2 is \"lat\""},
                 {"name,lat,lon\nWashington, DC,38,-77\n" ROWS, "refused: row 2 has 4 cells"},
                 {"name,lat,lon,kg\nA,1,2,3\nB,4,5\n", "refused: row 3 has 3 cells"},
                 {"name,lat,lon,note\nA,1,2,\nGate 1,5,60,24,\n", "refused: row 3 has 5 cells"},
                 {"name,lat,lon\n\"Ash,1,2\nBirch,3,4\n\"Cedar\",5,6\n", "refused: row 2, column 1 opens a quote"},
                 {"name,x,y,street\nA,0,0,\"1 Main St\nTown\"\nB,3,oops,\n", "refused: row 4, column 3 (y)"},
                 {"name,x,y\nA,0,0\nB,3,4\nTotal,3,4\n", "refused: row 4 is labelled \"Total\""});
}

Test(tables, an_angle_may_have_its_hemisphere)
{
    EXPECT_FILES("tsp", {"lat;lon\n60,2N;24,9 E\nN59.3°;18.1°e\n", GLOBE},
                 {"lat;lon\n60.200;24.900\n59.300;18.100\n", GLOBE},
                 {"lat,lon\n\"60,2\",\"24,9\"\n\"59,3\",\"18,1\"\n", GLOBE},
                 {"lat,lon\n\"1°30'36\"\"S\",4° 30' W\n0,0\n", "coordinates -1.51,-4.5;0,0 metric haversine"},
                 {"lat,lon\n24.9E,60.2N\n0,0\n", "refused: (lat) is \"24.9E\""},
                 {"lat,lon\n-60.2S,1\n0,0\n", "refused: (lat) is \"-60.2S\""},
                 {"lat,lon\n0,0\n95,0\n", "refused: row 3, column 1 (lat) is \"95\", but lat must be"},
                 {"x,y\n0,0\n0,95\n", "refused: row 3 has x = 0 and y = 95", "metric=haversine"});
}

#define POINT(name, position)                                       \
    "{\"type\":\"Feature\",\"geometry\":{\"coordinates\":" position \
    ",\"type\":\"Point\"},\"properties\":{\"name\":\"" name "\",\"lat\":0}}"
#define FEATURES(list) "{\"name\":\"layer\",\"type\":\"FeatureCollection\",\"features\":[" list "]}"

Test(tables, json_and_geojson_are_tables_too)
{
    EXPECT_FILES("tsp",
                 {"[{\"name\":\"Ash\",\"lat\":60.2,\"lon\":24.9},{\"lon\":\"18.1\",\"tags\":[{}],\"lat\":59.3,\"name\":"
                  "\"Birch\"}]",
                  NAMED},
                 {"{\"Name\":[\"Ash\",\"Birch\"],\"lat\":[60.2,59.3],\"lon\":[24.9,18.1]}", NAMED},
                 {"{\"coordinates\":{\"x\":[0,3],\"y\":7,\"name\":[null,12]}}", "coordinates 0,7;3,7 labels ,12"},
                 {"{\"coordinates\":{\"a\":[0,3],\"b\":[0,4]}}", "coordinates 0,0;3,4", "rename=a:x,b:y"},
                 {"{\"x\":[0,3],\"y\":[0]}", "refused: the column y has 1 values, but x has 2"},
                 {"[{\"x\":0,\"y\":0},{\"y\":1}]", "refused: row 2, column x is missing"},
                 {"[{\"x\":0,\"y\":0,\"x\":1}]", "refused: \"x\" twice"},
                 {"[{\"x\":0,\"y\":0},[1,2]]", "refused: row 2 is not an object"},
                 {"{\"x\":[0,3],\"y\":[0,4],\"start\":1}", "refused: x: is not a known field"},
                 {FEATURES(POINT("Ash", "[24.9,60.2,11]") "," POINT("Birch", "[18.1,59.3]")), NAMED},
                 {"{\"type\":\"MultiPoint\",\"coordinates\":[[24.9,60.2],[18.1,59.3]]}", GLOBE},
                 {FEATURES(POINT("Ash", "[24.9,60.2]") ",{\"type\":\"Feature\",\"geometry\":null}"),
                  "refused: feature 2 has no coordinates"},
                 {FEATURES("{\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[]}}"),
                  "refused: feature 1 has the geometry \"Polygon\""},
                 {"{\"type\":\"FeatureCollection\",\"crs\":{\"properties\":{\"name\":\"EPSG:3857\"}},\"features\":[]}",
                  "refused: WGS 84"});
}

#define TRIANGLE "distances 0,2,9;2,0,6;9,6,0"
#define ABC TRIANGLE " labels A,B,C"
#define ABC_ROWS "A,0,2,9\nB,2,0,6\nC,9,6,0\n"

Test(tables, a_matrix_is_ordered_by_its_labels)
{
    EXPECT_FILES("tsp", {",A,B,C\n" ABC_ROWS, ABC}, {"from/to,A,B,C\n" ABC_ROWS, ABC}, {"A,B,C\n" ABC_ROWS, ABC},
                 {"Miles\n" ABC_ROWS, ABC}, {",V1,V2,V3\n" ABC_ROWS, ABC},
                 {"id,A,B,C\n1,0,2,9\n2,2,0,6\n3,9,6,0\n", ABC}, {",C,A,B\nA,9,0,2\nB,6,2,0\nC,0,9,6\n", ABC},
                 {",X,Y,\"\"\"Z\"\"\"\nX,0,2,9\nY,2,0,6\n\"\"\"Z\"\"\",9,6,0\n", TRIANGLE " labels X,Y,\"Z\""},
                 {"a,b,c\n-,2,9\n2,-,6\n9,6,-\n", "distances nan,2,9;2,nan,6;9,6,nan labels a,b,c"},
                 {",2,9\n2,,6\n9,6,\n", "distances nan,2,9;2,nan,6;9,6,nan"},
                 {"0,1,2\n1,0,6\n2,6,0\n", "distances 0,1,2;1,0,6;2,6,0"},
                 {"id,12,11,13\n11,2,0,9\n12,0,2,6\n13,6,9,0\n", TRIANGLE " labels 11,12,13"},
                 {",X7,Old.Mill,C\nOld Mill,2,0,9\n7,0,2,6\nC,6,9,0\n", TRIANGLE " labels Old Mill,7,C"},
                 {",B,A,C\nA,2,X,9\nB,X,2,6\nC,6,9,X\n", "distances nan,2,9;2,nan,6;9,6,nan labels A,B,C"},
                 {"X,2,9\n2,X,6\n9,6,X\n", "distances nan,2,9;2,nan,6;9,6,nan"},
                 {",B,A,C\nA,X,0,9\nB,0,2,6\nC,6,9,0\n", "refused: row 2, column 2 is \"X\""},
                 {",A,B,C\nA,0,far,9\nB,2,0,6\nC,9,6,0\n", "refused: row 2, column 3 is \"far\""},
                 {",A,B,D\n" ABC_ROWS, "refused: the row \"C\" has no column"},
                 {",B,A,A\nA,0,2,9\nA,2,0,6\nB,9,6,0\n", "refused: the row \"A\" has no column"},
                 {"from,2,3,4\n1,2,9,5\n2,,3,8\n3,,,4\n", "refused: the row \"1\" has no column"},
                 {",1,2,3\n1,,2,9\n2,2,,6\n3,9,6,\n", "refused: header=true"},
                 {"1,2,3\n0,2,9\n2,0,6\n9,6,0\n", "refused: header=true"},
                 {"1,2,3\n0,2,9\n2,0,6\n9,6,0\n", TRIANGLE " labels 1,2,3", "header=true"});
}

Test(tables, half_a_matrix_is_a_chart_and_never_free_roads)
{
    EXPECT_FILES(
        "tsp", {"0,2,9\n,0,6\n,,0\n", TRIANGLE}, {"0,2,9\n0,0,6\n0,0,0\n", TRIANGLE}, {"0\n2,0\n9,6,0\n", TRIANGLE},
        {"[[0,0,0],[2,0,0],[9,6,0]]", TRIANGLE}, {",A,B,C\nA,0\nB,2,0\nC,9,6,0\n", ABC},
        {"A\nB,2\nC,9,6\n", "distances nan,2,9;2,nan,6;9,6,nan labels A,B,C"},
        {"[[0,2,9],[null,0,6],[null,null,0]]", "distances 0,2,9;nan,0,6;nan,nan,0", "closed=false"},
        {"[[0,0,0],[2,0,0],[9,6,0]]", "coordinates 0,0,0;2,0,0;9,6,0 metric manhattan", "metric=manhattan"},
        {"Miles\nfrom,a,b,c\na,,2,9\nb,,,6\nc,,,\n", "distances nan,2,9;2,nan,6;9,6,nan labels a,b,c"},
        {",a,b,c\na,,,\nb,2,,\nc,9,6,\n", "distances nan,2,9;2,nan,6;9,6,nan labels a,b,c"},
        {",,\n2,,\n9,6,\n", "refused: a city may be missing"}, {"2\n9,3\n5,8,4\n", "refused: a city may be missing"},
        {"0,2,9\n0,6\n0\n", "refused: row 3 has 1 cell"}, {"0,2,9\n2,0\n9,6,0\n", "refused: row 2 is shorter"});
}

Test(tables, pairs_and_a_routers_reply_make_a_matrix)
{
    EXPECT_FILES("tsp", {"origin,destination,km\nA,B,2\nA,C,9\nC,B,6\n", ABC},
                 {",from,to,d\n0,A,B,2\n1,A,C,9\n2,B,C,6\n", ABC},
                 {"[{\"from\":\"A\",\"to\":\"B\",\"d\":2},{\"from\":\"C\",\"to\":\"A\",\"d\":9},{\"from\":\"B\",\"to\":"
                  "\"C\",\"d\":6}]",
                  ABC},
                 {"from,to,d\nA,B,2\nB,A,4\nB,C,6\nC,A,9\nA,C,NA\n", "distances 0,2,inf;4,0,6;9,6,0 labels A,B,C"},
                 {"from,to,d\nA,B,2\nA,B,4\n", "refused: row 3 gives 4"},
                 {"from,to,d\nA,,2\n", "refused: row 2, column 2 (to) is empty"},
                 {"from,to,km,minutes\nA,B,2,1\n", "refused: may both be distance"},
                 {"{\"distances\":[[0,1],[2,0]],\"durations\":[[0,10],[20,0]],\"metadata\":{}}", "distances 0,10;20,0"},
                 {"{\"code\":\"Ok\",\"distances\":[[0,1],[2,0]],\"sources\":[{\"location\":[24.9,60.2]},{\"location\":["
                  "18.1,59.3]}]}",
                  "distances 0,1;2,0 " GLOBE},
                 {"{\"durations\":[[0]],\"sources\":[{\"location\":[1,2]}],\"destinations\":[{\"location\":[3,4]}]}",
                  "refused: sources are not its destinations"},
                 {"{\"code\":\"Ok\",\"durations\":[[1,2],[3,4],[5,6]]}", "refused: not a square matrix"},
                 {"{\"code\":\"NoTable\",\"message\":\"\"}", "refused: NoTable"},
                 {"{\"durations\":[[0,1],[2,0]],\"start\":1}", "refused: durations: is not a known field"});
}

Test(tables, the_ends_of_a_route_may_be_names)
{
    EXPECT_FILES("tsp", {ABC_ROWS, TRIANGLE " start 2 end 0 labels A,B,C", "start=C&end=a"},
                 {"name,x,y\nNan,0,0\nOld Store 2,3,4\n", "coordinates 0,0;3,4 start 1 end 0 labels Nan,Old Store 2",
                  "start=Old Store 2&end=Nan"},
                 {"id,x,y\n11,0,0\n12,3,4\n", "coordinates 0,0;3,4 start 1 labels 11,12", "start=12"},
                 {"id,x,y\n1,0,0\n2,3,4\n", "refused: or the place named \"2\"", "start=1"},
                 {"id,x,y\n1,0,0\n2,3,4\n", "coordinates 0,0;3,4 start 0 labels 1,2", "start=\"1\""},
                 {"name,x,y\nA,0,0\nA,3,4\n", "refused: 2 places are named \"A\"", "start=A"},
                 {ABC_ROWS, "refused: no place is named \"Elm\"", "start=Elm"},
                 {"0,1\n1,0\n", "refused: have no names", "end=B"});
}

#define BODIES "positions 0,0;4,0 masses 100,1 velocities 0,0;0,5"

Test(tables, bodies_come_in_one_table_or_three)
{
    EXPECT_FILES(
        "nbody", {"Body,Mass (kg),X (m),Y (m),VX (m/s),VY (m/s)\nS,100,0,0,0,0\nR,1,4,0,0,5\n", BODIES " names S,R"},
        {"# y_vel x_vel m y_m x_m\n0 0 100 0 0\n5 0 1 0 4\n", BODIES},
        {NULL, BODIES " names S,R",
         .parts = {"positions", "S,0,0\nR,4,0\n", "masses", "R,S\n1,100\n", "velocities", "name,y,x\nR,5,0\nS,0,0\n"}},
        {NULL, "positions 0,0;4,0 masses 100,1",
         .parts = {"positions", "x,y,mass\n0,0,7\n4,0,7\n", "masses", "value\n100\n1\n"}},
        {NULL, "positions 0,0;4,0 masses 100,1 names S,R",
         .parts = {"positions", "S,0,0\nR,4,0\n", "masses", ",0\n0,100\n1,1\n"}},
        {NULL, "refused: \"R\" is missing", .parts = {"positions", "S,0,0\nR,4,0\n", "masses", "S,100\nQ,1\n"}},
        {NULL, "refused: row 3 is empty", .parts = {"positions", "0,0\n4,0\n", "masses", "mass\n1\n\n2\n"}},
        {"x,y,vx\n0,0,1\n1,1,1\n", "refused: no column vy"},
        {"a,b,c\n0,0,1\n1,1,1\n", "refused: needs the columns x and y"},
        {"mass,x,y\n-1,0,0\n", "refused: row 2, column 1 (mass) is \"-1\""});
}

Test(tables, the_labelled_arrays_of_a_request_agree)
{
    EXPECT_FILES("tsp",
                 {NULL, TRIANGLE " coordinates 1,1;2,2;3,3 labels A,B,C",
                  .parts = {"distances", ABC_ROWS, "coordinates", "name,x,y\nC,3,3\nA,1,1\nB,2,2\n"}},
                 {NULL, "distances 0,1;1,0 " NAMED,
                  .parts = {"distances", ",0,1\n0,0,1\n1,1,0\n", "coordinates", "name,lat,lon\n" ROWS}},
                 {NULL, "refused: has 2 places, but distances has 3",
                  .parts = {"distances", ABC_ROWS, "coordinates", "0,0\n1,1\n"}});
    EXPECT_FILES(
        "poisson",
        {NULL, "grid 1,2,3;4,5,6;7,8,9 source 1,2,3;4,5,6;7,8,9",
         .parts = {"grid", ",a,b,c\nr,1,2,3\ns,4,5,6\nt,7,8,9\n", "source", ",c,a,b\ns,6,4,5\nr,3,1,2\nt,9,7,8\n"}},
        {NULL, "refused: its columns must have the same labels",
         .parts = {"grid", "a,b,c\n1,2,3\n4,5,6\n7,8,9\n", "source", "p,q,r\n1,2,3\n4,5,6\n7,8,9\n"}});
    EXPECT_FILES("aggregation", {NULL, "monomer 1,2 k_plus 10,20", "t_end=1",
                                 .parts = {"monomer", "wt,1\nmutant,2\n", "k_plus", "mutant,20\nwt,10\n"}});
}

Test(tables, the_job_reports_all_that_was_set_aside)
{
    wm_record input;
    wm_error err;
    const file_case sent = {
        "Tuesday\n# by hand\nStop name,GPS Lat,GPS Lon,kg\n,deg,deg,kg\nAsh,60.2,24.9,1\n\nBirch,59.3,18.1,2\n"};
    cr_assert_eq(try_read_files("tsp", &sent, &input, &err), WM_OK, "%s", err.detail);
    wm_buffer document = {0};
    wm_document_input(&document, &input);
    wm_buffer_append(&document, "", 1);
    cr_assert_not_null(
        strstr(document.data,
               "\"coordinates\":{\"shape\":[2,2],\"columns\":{\"name\":\"Stop name\",\"lat\":\"GPS Lat\",\"lon\":\"GPS "
               "Lon\"},"
               "\"set_aside\":[\"row 1, a title: \\\"Tuesday\\\"\",\"row 3, the header\",\"row 4, units\","
               "\"unused column: \\\"kg\\\"\",\"a comment in row 2\",\"empty rows between the others\"]}"),
        "%s", document.data);
    wm_buffer_free(&document);
}

Test(tables, a_hint_is_only_for_a_near_spelling)
{
    EXPECT_FILES("tsp", {"{\"methd\":1}", "refused: did you mean \"method\""},
                 {"{\"fuel\":1}", "refused: these are: distances, coordinates,"});
    EXPECT_FILES("poisson", {"{\"grid\":[[0,0,1],[0,0,1],[0,0,1]],\"insulated\":[\"top\",\"left\"]}",
                             "grid 0,0,1;0,0,1;0,0,1 insulated top,left"});
}
