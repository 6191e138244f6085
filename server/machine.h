/* What this process may use of the machine, the limits of its control groups included. */
#pragma once

int wm_machine_cores(void);
double wm_machine_memory_bytes(void);
double wm_machine_resident_bytes(void); /* what it uses now */

/* The processor's model name. */
void wm_machine_name(char *name, int capacity);

/* A name for the network namespace in this run of the kernel, unlike that of any other machine or container. */
void wm_machine_network(char *name, int capacity);
