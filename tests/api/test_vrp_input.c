/* The tables `stops` and `fleet`, as dispatchers save them. */
#include "compute/problems/vrp/input/input.h"
#include "tests/support/vrp_requests.h"

#include <stdio.h>
#include <stdlib.h>

TestSuite(vrp_input, .timeout = 60);

#define TWO "name,x,y\nhub,0,0\na,3,4\n"
#define LOADED "name,x,y,load\nhub,0,0,\na,3,4,5\n"
#define GLOBE "name,lat,lon\nhub,52,5\na,52.1,5.1\n"
/* One more column, which is blank for the depot. */
#define WITH(header, cell) "name,x,y," header "\nhub,0,0,\na,3,4," cell "\n"
#define WINDOW(from, until) "name,x,y,From,Until\nhub,0,0,,\na,3,4," from "," until "\n"

Test(vrp_input, every_form_of_table_gives_the_same_day)
{
    const char *const day = "<hub 52,5 is_depot> <a 52.1,5.1 load 1.5 latest 510>|globe clock|!unused_column";
    EXPECT_DAYS(
        {"name,lat,lon,load,latest\nhub,52,5,,\na,52.1,5.1,1.5,8:30\n", day, .options = "speed=30"},
        {"Monday\r\n\r\nStop;Latitude;Longitude;Weight (kg);Until\r\nhub;52;5;;\r\na;52,1;5,1;1,5;08:30:00\r\n", day,
         .options = "speed=30"},
        {"\"\",\"name\",\"lat\",\"lon\",\"demand\",\"latest\"\n0,\"hub\",52,5,NA,NA\n1,\"a\",52.1,5.1,1.5,\"8:30 "
         "AM\"\n",
         day, .options = "speed=30"},
        {"[{\"name\":\"hub\",\"lat\":52,\"lon\":5},{\"name\":\"a\",\"lat\":52.1,\"lon\":5.1,\"kg\":1.5,\"until\":\"8:"
         "30\"}]",
         day, .options = "speed=30"},
        {"{\"name\":[\"hub\",\"a\"],\"lat\":[52,52.1],\"lon\":[5,5.1],\"load\":[null,1.5],\"latest\":[null,\"8:30\"]}",
         day, .options = "speed=30"},
        {"{\"type\":\"FeatureCollection\",\"features\":[{\"geometry\":{\"type\":\"Point\",\"coordinates\":[5,52]},"
         "\"properties\":{\"name\":\"hub\"}},{\"geometry\":{\"type\":\"Point\",\"coordinates\":[5.1,52.1]},"
         "\"properties\":{\"name\":\"a\",\"load\":1.5,\"latest\":\"8:30\"}}]}",
         day, .options = "speed=30"});
}

Test(vrp_input, every_column_arrives)
{
    EXPECT_DAYS(
        {"name,x,y,load,load_2,load_3,pickup,pickup_2,pickup_3,after,service,earliest,latest,prize,skills\n"
         "hub,0,0,,,,,,,,,2,90,,\nyard,1,1,,,,,,,,,,80,,\nmill,2,2,,,,,,,,,,,,\na,3,4,1,2,3,4,5,6,mill,7,8,9,10,cold\n",
         "<a 3,4 load 1 pickup 4 load_2 2 pickup_2 5 load_3 3 pickup_3 6 service 7 earliest 8 latest 9 prize 10 after "
         "mill suits 1>|<yard 1,1 is_depot>|[van x2 hub>yard capacity 11 capacity_2 12 capacity_3 13 earliest 2 latest "
         "80 max_duration 50 max_distance 60 max_stops 3 break_duration 5 break_earliest 20 break_latest 30 fixed_cost "
         "14 distance_cost 15 time_cost 16]|!no_effect",
         "name,count,start,end,capacity,capacity_2,capacity_3,skills,earliest,latest,max_duration,max_distance,"
         "max_stops,break_duration,break_earliest,break_latest,fixed_cost,distance_cost,time_cost\n"
         "van,2,hub,yard,11,12,13,cold,1,99,50,60,3,5,20,30,14,15,16\n"},
        {"x,y\n1,2\n", "<#0 1,2 is_depot> [vehicle x1 #0>#0]"}, {WITH("latest", "inf"), "<a 3,4>"},
        {WITH("load", "inf"), "refused: row 3, column 4 (load)"}, {WITH("load", "-2"), "refused: must be at least 0"},
        {WITH("load", "heavy"), "refused: \"heavy\""},
        {"name,x,y\nhub,0,0\na,,4\n", "refused: row 3, column \"x\" is empty"},
        {"name,lat,Länge\nhub,52,5\n", "refused: needs the columns lat and lon"},
        {"name,lat,latitude,lon\nhub,1,2,3\n", "refused: may both be lat"},
        {"a,b\n1,2\n", "refused: has none of the columns"});
}

Test(vrp_input, customers_name_the_stops_if_the_first_column_cannot)
{
    EXPECT_DAYS({"Order,Customer,x,y\n,hub,0,0\n4711,a,3,4\n", "<hub 0,0 is_depot> <a 3,4>"},
                {"Delivery date,x,y,Recipient\n12.01.2027,0,0,hub\n12.01.2027,3,4,a\n", "<a 3,4>"},
                {"[{\"x\":0,\"y\":0,\"client\":\"hub\"},{\"x\":3,\"y\":4,\"client\":\"a\"}]", "<a 3,4>"},
                {",Order,Customer,x,y\n0,1,hub,0,0\n7,4711,a,3,4\n", "<a 3,4>"},
                {"Order,Customer,x,y\nhub,us,0,0\nSO-1,a,3,4\n", "<SO-1 3,4>"},
                {"x,y,Customer,Name\n0,0,us,hub\n3,4,Smith,a\n", "<a 3,4>"},
                {"x,y,Customer\n0,0,hub\n3,4,a\n", "<#1 3,4>", .options = "rename=Customer:"},
                {TWO, "[vehicle1 hub", "capacity,Site\n5,North\n6,North\n"});
}

Test(vrp_input, the_index_of_a_filtered_frame_gives_way_to_names)
{
    EXPECT_DAYS({TWO, "[red hub|[blue hub|!unused_column", ",Van,capacity\n0,red,5\n3,blue,6\n"},
                {",x,y\n0,0,0\n7,3,4\n", "<7 3,4>"});
}

Test(vrp_input, a_row_of_totals_is_not_a_vehicle)
{
    EXPECT_DAYS({TWO, "refused: row 4 is labelled \"Total\"", "Van,capacity\nred,5\nblue,6\nTotal,11\n"},
                {TWO, "refused: row 4 is labelled \"Total\"", "No,Van,capacity\n1,red,5\n2,blue,6\n,Total,11\n"},
                {TWO, "refused: looks like a row of totals", "name,count,capacity\nred,4,5\nTotal,4,20\n"},
                {TWO, "refused: looks like a row of totals", "name,count,capacity\nred,2,5\nblue,2,6\nSumme:,4,\n"},
                {TWO, "refused: looks like a row of totals", "name,capacity\nred,5\nblue,6\n,11\n"},
                {TWO, "[truck hub", "name,capacity\nred,5\nblue,6\ntruck,11\n"});
}

Test(vrp_input, headers_are_not_taken_for_their_neighbours)
{
    EXPECT_DAYS(
        {WITH("Pickup time", "30"), "<a 3,4>|unused_column stops|\"Pickup time\""},
        {WITH("Pickup weight (kg)", "30"), "<a 3,4 pickup 30>"}, {WITH("Load 2 (m3)", "3"), "<a 3,4 load_2 3>"},
        {WITH("Service level", "Express"), "<a 3,4>|!unused"}, {WITH("Ship to", "Bob"), "<a 3,4>"},
        {WITH("To", "9:00"), "<a 3,4 latest 540>"}, {WITH("Service time", "4"), "<a 3,4 service 4>"},
        {"name,x,y,load,demand\nhub,0,0,,\na,1,1,2,3\n", "refused: may both be load"},
        {TWO, "[van hub>hub earliest 480 latest 1020]", "Vehicle,Start time,End time\nvan,8:00,5 pm\n"},
        {TWO, "[van hub>hub]|\"Lunch from\", \"Lunch until\"", "name,Lunch from,Lunch until\nvan,12:00,13:00\n"},
        {TWO, "refused: rename=Start:earliest", "Vehicle,Start\nvan,8:00\n"},
        {TWO, "[van hub>hub]|\"Seat count\", \"Fuel capacity\"", "name,Seat count,Fuel capacity\nvan,3,70\n"},
        {TWO, "max_distance 9 distance_cost 2]", "name,Max distance,Distance cost\nvan,9,2\n"},
        {"name,x,y\nDepot,0,0\na,3,4\n", "[van Depot>Depot]", "name,start\nvan,Depot\n"},
        {TWO, "[Van 1 hub>hub] [Van 2 hub>hub]", "name\nVan 1\nVan 2\n"});
}

Test(vrp_input, clock_times_are_minutes_from_midnight)
{
    EXPECT_DAYS({WINDOW("8:30", "2:15 PM"), "earliest 510 latest 855>|clock"},
                {WINDOW("12:05 am", "12 p.m."), "earliest 5 latest 720>"},
                {WINDOW("8h30", "24:00"), "earliest 510 latest 1440>"},
                {WINDOW("8.30am", "1:00:30\xE2\x80\xAFPM"), "earliest 510 latest 780.5>"},
                {WINDOW("510", "26:00"), "earliest 510 latest 1560>"}, {WINDOW("10", "0:45"), "earliest 10 latest 45>"},
                {WINDOW("8", "17"), "earliest 8 latest 17>|!clock"}, {WITH("service", "0:20"), "service 20>"},
                {WITH("service", "1 h 30 min"), "service 90>"}, {WITH("service", "0 days 00:20:00"), "service 20>"});
}

Test(vrp_input, a_time_in_doubt_is_refused)
{
    EXPECT_DAYS(
        {WINDOW("9", "17:00"), "refused: row 3, column \"From\" is 9 among clock times"},
        {WINDOW("8.30", "17:00"), "refused: may be an hour"}, {WINDOW("0.354", "17:00"), "refused: part of a day"},
        {WINDOW("8:00", "1700"), "refused: may be 17:00"}, {WINDOW("0830", "1700"), "refused: with a colon"},
        {WINDOW("9:00", "17:00"), "refused: fleet: row 2, column \"latest\" is 18", "name,latest\nvan,18\n"},
        {WINDOW("22:00", "2:00"), "refused: is 2:00, which is before 22:00 in \"From\"|26:00"},
        {WINDOW("", "12:00 AM"), "refused: write 24:00"}, {WINDOW("8:75", ""), "refused: column 4 (From)"},
        {WINDOW("13:00 PM", ""), "refused: not a number or a clock time"},
        {WINDOW("2027-01-05 08:00", ""), "refused: has a date"}, {WINDOW("8:00-12:00", ""), "refused: is a window"},
        {WITH("service", "15:00"), "refused: minutes and seconds"},
        {WITH("Service (mm:ss)", "5:00"), "refused: minutes and seconds"});
}

Test(vrp_input, units_are_converted_where_certain_and_otherwise_refused)
{
    EXPECT_DAYS(
        {"name,x,y,Service (h),latest\nhub,0,0,,\na,3,4,0.5,9:00\nb,1,1,0:20,\n", "service 30 latest 540>|service 20>"},
        {"name,x,y,Service,latest\n,,,(h),\nhub,0,0,0,\na,3,4,0.5,9:00\n", "service 30 latest 540>"},
        {WITH("Service (h)", "0.5"), "service 0.5>|max_duration 8]", "name,Max hours\nvan,8\n"},
        {WITH("Service (min)", "5"), "refused: \"Max hours\" is not in the unit of \"Service (min)\"",
         "name,Max hours\nvan,8\n"},
        {GLOBE, "max_duration 480 max_distance 160.9344 distance_cost 0.25 time_cost 0.5]|pace 2",
         "name,Max duration (hours),Max distance (miles),Distance cost (per 100 km),Cost per hour\nvan,8,100,25,30\n",
         .options = "speed=30"},
        {"name,lat,lon,Latest (24h)\nhub,52,5,\na,52.1,5.1,600\n", "latest 600>", .options = "speed=30"},
        {WITH("Weight (kg)", "300"), "capacity 1200]", "name,Capacity (t)\nvan,1.2\n"},
        {WITH("weightLbs", "300"), "capacity 1000]", "name,capacity_kg\nvan,453.59237\n"},
        {WITH("Weight (kg)", "300"), "refused: cannot be converted", "name,Capacity (pallets)\nvan,12\n"},
        {WITH("Weight (kg)", "300"), "refused: cannot be converted", "name,Capacity (tons)\nvan,2\n"},
        {WITH("Load (Kisten)", "3"), "capacity 12]", "name,Capacity (kisten)\nvan,12\n"},
        {"name,x (m),y (m)\nhub,0,0\na,3,4\n", "refused: \"Max km\" is not in the unit", "name,Max km\nvan,9\n"});
}

Test(vrp_input, unused_numbers_and_times_are_warned_of)
{
    EXPECT_DAYS({WITH("Kisten", "6"), "unused_column stops: |\"Kisten\""}, {WITH("Frist", "0:15"), "\"Frist\"|!clock"},
                {WITH("Window", "8:00-12:00"), "\"Window\""}, {WITH("Slot", "9 am to 5 pm"), "\"Slot\""},
                {WITH("Mass", "12 kg"), "\"Mass\""}, {WITH("Kisten", "6"), "!unused", .options = "rename=Kisten:"},
                {WITH("Postcode", "3542 AB"), "!unused"}, {WITH("Ordered", "2027-01-05"), "!unused"},
                {WITH("Address", "4 Elm St"), "!unused"},
                {"[{\"x\":0,\"y\":0},{\"x\":1,\"y\":1,\"boxes\":2,\"note\":\"hi\"}]", "\"boxes\"|!note"},
                {TWO, "unused_column fleet: |\"Range\"", "name,Range\nvan,200\n"});
}

Test(vrp_input, input_that_makes_no_difference_is_warned_of)
{
    EXPECT_DAYS({"name,x,y,load\nb,0,0,4\na,3,4,5\n", "<b 0,0 is_depot>|no_effect stops|the load in row 2"},
                {TWO, "no_effect capacity", .options = "capacity=5"}, {LOADED, "!no_effect"},
                {LOADED, "no_effect fleet|capacity_2", "capacity,capacity_2\n5,5\n"},
                {TWO, "[van hub>hub]|the break in row 2", "name,break_duration\nvan,30\n"},
                {TWO, "[van hub>hub earliest 5]|!no_effect",
                 "name,earliest,break_duration,break_earliest,break_latest\nvan,5,0,0,0\n"},
                {TWO, "row 2 (it cannot be used", "name,earliest,break_duration,break_latest\nvan,50,5,40\n"},
                {TWO, "no_effect speed|!pace", .durations = "0,1\n1,0\n", .options = "speed=4"},
                {GLOBE, "no_effect rounding", .options = "rounding=nearest"});
}

Test(vrp_input, speed_is_needed_with_latitudes_only_if_there_are_times)
{
    EXPECT_DAYS({GLOBE, "globe|!pace"}, {GLOBE, "refused: speed: is required", .options = "balance=1"},
                {GLOBE, "refused: speed: is required", "name,max_duration\nvan,60\n", "0,1\n1,0\n"},
                {GLOBE, "max_duration 60", "name,max_duration\nvan,60\n", .durations = "0,1\n1,0\n"},
                {TWO, "pace 4 tenths", .options = "speed=0.25&rounding=tenths"});
}

#define SHIPMENTS "name,x,y,load,after\nhub,0,0,,\n"

Test(vrp_input, after_names_another_stop)
{
    EXPECT_DAYS({SHIPMENTS "Mill,1,1,,NA\na,2,2,3,mill\n", "<Mill 1,1>|load 3 after Mill>"},
                {SHIPMENTS "101,1,1,,\n102,2,2,3,101.0\n", "after 101>"},
                {SHIPMENTS "m,1,1,,\nM,1,1,,\nx,5,5,,\nx,6,6,,\na,2,2,3,M\n", "after M>"},
                {SHIPMENTS "a,2,2,3,hub\n", "<a 2,2 load 3>"},
                {SHIPMENTS "a,2,2,3,hub\nyard,1,1,,\n", "refused: which is a depot", "name,start\nu,hub\nv,yard\n"},
                {SHIPMENTS "m,1,1,,\nm,1,2,,\na,2,2,3,m\n", "refused: more than one row"},
                {SHIPMENTS "a,2,2,3,Nobody\n", "refused: row 3, column \"after\" is \"Nobody\""},
                {SHIPMENTS "m,1,1,4,\na,2,2,3,m\n", "refused: row 3, column \"load\" is 4, but row 4"},
                {SHIPMENTS "a,2,2,,a\n", "refused: that row itself"},
                {SHIPMENTS "d,1,1,,a\na,2,2,,b\nb,2,2,,c\nc,2,2,,a\n", "refused: must in turn come after"},
                {"name,x,y,after\nhub,0,0,a\na,1,1,\n", "refused: that row is a depot"});
}

/* Each row follows one from a later row, so that the first climbs the whole chain. */
Test(vrp_input, a_shipment_lists_each_stop_after_its_source_at_the_largest_size)
{
    enum { ROWS = WM_VRP_MOST_STOPS };
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("name,x,y,after\nhub,0,0,\n", out);
    for (int row = 1; row < ROWS; row++)
        fprintf(out, row + 1 < ROWS ? "s%d,1,1,s%d\n" : "s%d,1,1,\n", row, WM_MIN(row + 1 + row % 3, ROWS - 1));
    fclose(out);
    wm_day day;
    wm_error err;
    cr_assert_eq(try_read_day((vrp_request){text}, &day, &err), WM_OK, "%s", err.detail);
    free(text);
    double *listed = zeros(ROWS);
    int count = 0;
    for (int row = ROWS - 1; row != WM_NO_STOP; row = day.stops[row].next_in_shipment, count++) {
        const wm_vrp_stop *stop = &day.stops[row];
        if (listed[row] || stop->root != ROWS - 1 || (stop->after != WM_NO_STOP && !listed[stop->after]))
            cr_assert_fail("row %d is out of place", row);
        listed[row] = 1;
    }
    cr_assert_eq(count, ROWS - 1);
}

Test(vrp_input, skills_are_words_in_any_order_and_case)
{
    const char *const fleet = "name,skills\nplain,\ncool,\"Cold; tall cold\"\nall,\"tail-lift,cold,tall\"\n";
    EXPECT_DAYS({WITH("skills", "COLD"), "suits 011>", fleet}, {WITH("skills", "tall cold tall"), "suits 011>", fleet},
                {WITH("skills", "cold/tail-lift"), "suits 001>", fleet}, {WITH("skills", "lift"), "suits 000>", fleet},
                {WITH("skills", "N/A"), "<a 3,4>", fleet}, {WITH("skills", "cold"), "suits 0>"},
                {"[{\"x\":0,\"y\":0},{\"x\":1,\"y\":1,\"skills\":[\"cold\",\"tail-lift\"]}]", "suits 001>", fleet});
}

Test(vrp_input, vehicles_have_depots_counts_and_names_of_their_own)
{
    EXPECT_DAYS({LOADED, "[vehicle x2 hub>hub capacity 9]", .options = "vehicles=50&capacity=9"},
                {TWO, "[vehicle hub>hub]", .options = "vehicles=1"},
                {TWO, "<hub 0,0> <a 3,4 is_depot> [van a>anywhere]", "name,start,end\nvan,A,Anywhere\n"},
                {TWO, "[vehicle1 x0 hub>hub] [vehicle2 x2 hub>hub]", "count\n0\n2\n"},
                {TWO, "[van x2 hub>hub] [van-3 hub>hub]", "name,count\nvan,2\nvan-3,1\n"},
                {TWO, "refused: row 3, column \"name\" is \"van-2\", and row 2", "name,count\nvan,2\nvan-2,1\n"},
                {TWO, "refused: has a vehicle of that name too", "name,count\nvan,2\nvan,1\n"},
                {TWO, "refused: fleet: has no vehicles", "name,count\nvan,0\n"},
                {TWO, "refused: must be a whole number", "name,count\nvan,1.5\n"},
                {TWO, "refused: no row of stops has that name", "name,start\nvan,Garage\n"},
                {"x,y\n0,0\n", "refused: the stops have no names", "name,start\nvan,Garage\n"},
                {TWO "anywhere,1,1\n", "refused: may mean any place", "name,end\nvan,anywhere\n"},
                {TWO, "refused: vehicles: cannot be given beside fleet", "count\n2\n", .options = "vehicles=3"});
}

#define NAMES "name\nhub\na\nb\n"
#define IN_ORDER "distances 0,1,2;3,0,4;5,6,0"

Test(vrp_input, a_matrix_is_put_in_the_order_of_the_stops)
{
    EXPECT_DAYS(
        {NAMES, IN_ORDER "|!durations", .durations = "0,1,2\n3,0,4\n5,6,0\n"},
        {NAMES, IN_ORDER "|pace 0.5", .distances = ",b,hub,a\nb,0,5,6\nhub,2,0,1\na,4,3,0\n", .options = "speed=2"},
        {NAMES, IN_ORDER, .distances = "from,to,km\nb,a,6\nb,hub,5\na,b,4\na,hub,3\nhub,b,2\nhub,a,1\n"},
        {"load\n0\n1\n1\n", "distances 0,1,inf;1,0,4;inf,4,0", .distances = "from,to,d\n2,1,4\n0,1,1\n"},
        {"load\n0\n1\n", "<P is_depot> <Q load 1>", .distances = ",P,Q\nP,0,1\nQ,1,0\n"},
        {NAMES, "distances 0,3,5;3,0,6;5,6,0", .distances = "0\n3,0\n5,6,0\n"},
        {"name,x,y\nhub,0,0\na,,\n", "<hub is_depot> <a>", .distances = "0,1\n1,0\n"},
        {GLOBE, "distances 0,2;2,0 durations 0,5;5,0",
         .distances = "from,to,distance (m),duration (s)\nhub,a,2000,300\n",
         .durations = "from,to,distance (m),duration (s)\nhub,a,2000,300\n"},
        {NAMES, "refused: \"b\" is missing", .distances = ",hub,a,c\nhub,0,1,2\na,3,0,4\nc,5,6,0\n"},
        {"load\n0\n1\n", "refused: the stops have no names", .distances = "from,to,d\nP,Q,4\n"},
        {NAMES, "refused: has 2 places, but stops has 3 rows", .distances = "0,1\n1,0\n"},
        {TWO, "refused: durations: row 1, column 2 is -1", .durations = "0,-1\n1,0\n"});
}

#define PLACES "\"sources\":[{\"location\":[5,52]},{\"location\":[5.1,52.1]}]"
#define OSRM "{\"code\":\"Ok\"," PLACES ",\"durations\":[[0,90],[null,0]],\"distances\":[[0,1500],[2500,0]]}"
#define BOTH "distances 0,1.5;2.5,0 durations 0,1.5;inf,0"

Test(vrp_input, a_routers_reply_fills_both_matrices_in_kilometres_and_minutes)
{
    EXPECT_DAYS(
        {GLOBE, BOTH, .distances = OSRM}, {GLOBE, BOTH, .durations = OSRM},
        {GLOBE, BOTH, .distances = OSRM, .durations = OSRM},
        {"name\nhub\na\n", "<a 52.1,5.1>|globe", .durations = OSRM},
        {GLOBE, "distances 0,7;7,0 durations 0,1.5;inf,0", .distances = "0,7\n7,0\n", .durations = OSRM},
        {GLOBE, "distances 0,1;2,0|!pace", .distances = "{\"code\":\"Ok\",\"durations\":[[0,60],[120,0]]}"},
        {GLOBE, "distances 0,1.60934;3.21869,0 pace 2",
         .durations = "{\"distances\":[[0,1],[2,0]],\"metadata\":{\"query\":{\"profile\":\"car\",\"units\":\"mi\"}}}",
         .options = "speed=30"},
        {WITH("Service (s)", "90"), "service 1.5>", .durations = OSRM},
        {"name,lat,lon\na,52.1,5.1\nhub,52,5\n", "refused: in another order than stops", .durations = OSRM});
}
