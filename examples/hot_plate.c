/* Finds the steady temperature of a square plate with one hot side, and saves a picture of it.
 *   cc hot_plate.c $(pkg-config --cflags --libs warpmill) -o hot_plate */
#include <stdio.h>
#include <stdlib.h>
#include <warpmill.h>

enum { SIDE = 65 };

int main(void)
{
    static double plate[SIDE][SIDE];
    for (int column = 0; column < SIDE; column++)
        plate[0][column] = 100;

    warpmill_client *client = warpmill_open(NULL, NULL);
    if (!client)
        return EXIT_FAILURE;
    warpmill_request *request = warpmill_request_new("poisson");
    warpmill_request_array(request, "grid", &plate[0][0], 2, (const size_t[]){SIDE, SIDE});
    warpmill_request_number(request, "tolerance", 1e-10);

    warpmill_job *job = NULL;
    warpmill_array grid = {0};
    warpmill_status status = warpmill_run(client, request, &job);
    warpmill_warning warning;
    for (size_t i = 0; job && warpmill_job_warning(job, i, &warning); i++)
        fprintf(stderr, "warning: %s\n", warning.detail);
    if (status == WARPMILL_OK)
        status = warpmill_read_array(client, job, "grid", &grid);
    if (status == WARPMILL_OK)
        status = warpmill_save_array(client, job, "grid", "png", "plate.png");
    if (status == WARPMILL_OK)
        printf("%.4f at the centre, after %.0f iterations\n", ((const double *)grid.data)[grid.count / 2],
               warpmill_job_number(job, "iterations"));
    else
        fprintf(stderr, "%s\n", warpmill_last_error(client)->detail);

    free(grid.data);
    warpmill_job_free(job);
    warpmill_request_free(request);
    warpmill_close(client);
    return (int)status;
}
