/* VRPLIB, Solomon, and Li and Lim files. */
#include "tests/support/vrp_requests.h"

TestSuite(vrp_input_files, .timeout = 60);

#define NODES "NODE_COORD_SECTION\n1 0 0\n2 3 4\n3 6 8\n"
#define DEMANDS "DEMAND_SECTION\n1 0\n2 5\n3 6\n"
#define FILE_WITH(settings, sections) "NAME : t\nDIMENSION : 3\n" settings NODES DEMANDS sections "EOF\n"
#define CVRP FILE_WITH("TYPE : CVRP\nCAPACITY : 9\nEDGE_WEIGHT_TYPE : EUC_2D\n", "DEPOT_SECTION\n1\n-1\n")

Test(vrp_input_files, a_vrplib_file_fills_the_fields_that_the_request_leaves_out)
{
    EXPECT_DAYS({CVRP, "<1 0,0 is_depot> <2 3,4 load 5> <3 6,8 load 6> [vehicle x3 1>1 capacity 9]|nearest|!no_effect"},
                {CVRP, "[vehicle x2 1>1 capacity 20]|!nearest", .options = "vehicles=2&capacity=20&rounding=none"},
                {CVRP, "[van 1>1]", "name\nvan\n"},
                {CVRP, "distances 0,1,1;|!no_effect", .durations = "0,1,1\n1,0,1\n1,1,0\n"},
                {FILE_WITH("VEHICLES: 2\nSERVICE_TIME: 7\n", "TIME_WINDOW_SECTION\n3 4 40\n1 1 99\n2 3 30\n"),
                 "load 5 service 7 earliest 3 latest 30>|[vehicle x2 1>1 earliest 1 latest 99]|tenths|!no_effect"},
                {"DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: LOWER_ROW\nEDGE_WEIGHT_SECTION\n1\n2 "
                 "3\n" DEMANDS,
                 "<2 load 5>|distances 0,1,2;1,0,3;2,3,0|!no_effect"},
                {"DIMENSION: 2\nNODE_COORD_SECTION\n0 0 0\n1 3 4\nDEPOT_SECTION\n0\n", "<0 0,0 is_depot> <1 3,4>"});
}

Test(vrp_input_files, keywords_that_change_the_problem_are_obeyed)
{
    EXPECT_DAYS({FILE_WITH("", "DEPOT_SECTION\n2\n-1\n"), "<1 0,0> <2 3,4 is_depot>|[vehicle x3 2>2]"},
                {FILE_WITH("", "DEPOT_SECTION\n2\n-1\n"), "[van 2>2]", "name\nvan\n"},
                {FILE_WITH("", "DEPOT_SECTION\n1\n2\n-1\n"), "[vehicle1 x3 1>1] [vehicle2 x3 2>2]"},
                {FILE_WITH("TYPE: OVRP\n", ""), "1>anywhere]"}, {FILE_WITH("DISTANCE: 50\n", ""), "max_distance 50]"},
                {FILE_WITH("DISTANCE: 50\nSERVICE_TIME: 2\n", ""), "max_duration 50]"},
                {FILE_WITH("EDGE_WEIGHT_TYPE: EXACT_2D\n", ""), "!nearest"},
                {FILE_WITH("", "PRIZE_SECTION\n1 0\n2 0\n3 8\nBACKHAUL_SECTION\n1 0\n2 1\n3 0\n"),
                 "<2 3,4 load 5 pickup 1> <3 6,8 load 6 prize 8>"},
                {FILE_WITH("VEHICLES: 3\nVEHICLES_MAX_DURATION: 70\n",
                           "CAPACITY_SECTION\n1 9\n2 9\n3 20\nVEHICLES_FIXED_COST_SECTION\n1 4\n2 4\n3 5\n"
                           "VEHICLES_DEPOT_SECTION\n1 1\n2 1\n3 2\nDEPOT_SECTION\n1\n2\n"),
                 "[vehicle1 x2 1>1 capacity 9 max_duration 70 fixed_cost 4] [vehicle2 2>2 capacity 20 max_duration 70 "
                 "fixed_cost 5]"},
                {FILE_WITH("TYPE: SDVRP\nVEHICLES: 2\n", "VEHICLES_ALLOWED_CLIENTS_SECTION\n1 2\n2 2 3\n"),
                 "load 5 suits 11>|load 6 suits 01>"},
                {"TYPE: PDPTW\nDIMENSION: 3\n" NODES "PICKUP_AND_DELIVERY_SECTION\n1 0 0 99 0 0 0\n2 -5 1 50 2 3 0\n"
                 "3 5 0 40 2 0 2\n",
                 "<2 3,4 load 5 service 2 earliest 1 latest 50 after 3> <3 6,8 service 2 latest 40>"},
                {"TYPE: VRPSPD\nDIMENSION: 3\n" NODES "PICKUP_AND_DELIVERY_SECTION\n1 0 0 99 0 0 0\n2 0 0 99 0 3 7\n"
                 "3 0 0 99 0 1 2\n",
                 "<2 3,4 load 7 pickup 3 latest 99>"});
}

Test(vrp_input_files, other_keywords_and_damage_are_refused)
{
    EXPECT_DAYS(
        {FILE_WITH("TYPE: VRPB\n", ""), "refused: TYPE VRPB"}, {FILE_WITH("TYPE: SDVRP\n", ""), "refused: TYPE SDVRP"},
        {FILE_WITH("TYPE: TSP\n", ""), "refused: the problem tsp"},
        {FILE_WITH("VEHICLES_MAX_RELOADS: 2\n", ""), "refused: the keyword VEHICLES_MAX_RELOADS"},
        {FILE_WITH("", "MUTUALLY_EXCLUSIVE_GROUP_SECTION\n1 2 3\n"), "refused: MUTUALLY_EXCLUSIVE_GROUP_SECTION"},
        {FILE_WITH("", "RELEASE_TIME_SECTION\n1 0\n2 5\n3 0\n"), "refused: release times"},
        {FILE_WITH("EDGE_WEIGHT_TYPE: GEO\n", ""), "refused: EDGE_WEIGHT_TYPE GEO"},
        {FILE_WITH("VEHICLES: 2\n", "DEPOT_SECTION\n1\n2\n"), "refused: no VEHICLES_DEPOT_SECTION"},
        {FILE_WITH("", "DEPOT_SECTION\n1\n2\n"), "refused: vehicles: is one number", .options = "vehicles=2"},
        {FILE_WITH("", "DEPOT_SECTION\n4\n-1\n"), "refused: from 1 to 3"},
        {FILE_WITH("", "SERVICE_TIME_SECTION\n1 0\n2 5\n"), "refused: has 4 values, but DIMENSION 3 needs 6"},
        {FILE_WITH("", "SERVICE_TIME_SECTION\n1 0\n2 5\n2 5\n"), "refused: two rows numbered 2"},
        {FILE_WITH("", "SERVICE_TIME_SECTION\n1 0\n2 -5\n3 5\n"), "refused: row 2, column \"service\" is -5"},
        {FILE_WITH("TYPE: VRPTW\n", ""), "refused: no TIME_WINDOW_SECTION"},
        {"DIMENSION: 3\nCAPACITY: 9\n" NODES, "refused: no DEMAND_SECTION"},
        {FILE_WITH("VEHICLES: 4000000000\n", "CAPACITY_SECTION\n1 9\n"), "refused: its sections list fewer"},
        {"DIMENSION: 4000000000\n" NODES, "refused: has 9 values"},
        {"DIMENSION: 3\n" NODES "PICKUP_AND_DELIVERY_SECTION\n1 0 0 9 0 0 0\n2 -5 0 9 0 3 0\n3 4 0 9 0 0 2\n",
         "refused: the node 2"});
}

#define SOLOMON                                                                       \
    "T1\r\n\r\nVEHICLE\r\nNUMBER     CAPACITY\r\n  2         200\r\n\r\nCUSTOMER\r\n" \
    "CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME\r\n \r\n 0 40 50 0 0 999 0 \r\n"

Test(vrp_input_files, solomon_files_and_those_of_li_and_lim)
{
    EXPECT_DAYS(
        {SOLOMON " 1 45 68 10 12 67 90\r\n",
         "<1 45,68 load 10 service 90 earliest 12 latest 67> [vehicle x2 0>0 capacity 200 latest 999]|tenths"},
        {SOLOMON " 1 45 68 10 12 67\r\n", "refused: line 11"},
        {SOLOMON " 2 45 68 10 12 67 90\r\n", "refused: is a line missing?"},
        {"2\t200\t1\n0\t40\t50\t0\t0\t999\t0\t0\t0\n1\t1\t1\t-10\t0\t80\t9\t2\t0\n2\t2\t2\t10\t0\t70\t9\t0\t1\n",
         "<1 1,1 load 10 service 9 latest 80 after 2> <2 2,2 service 9 latest 70>|capacity 200"});
}
