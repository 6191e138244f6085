# The file that every sample starts from. A relative path starts from the folder that snakemake runs in.
input: ../../../examples/data/charge.npy

# The first step takes the file, and each other takes the main output of the step before.
#   into    the field that takes it; by default the problem's main input
#   fields  the step's other fields, and job options
#   save    arrays to save, as results/SAMPLE/STEP.ARRAY.npy. No others leave the server
#   report  single values to gather in results/summary.csv
#   name    by default the problem's
chain:
  - problem: poisson
    into: source
    report: [iterations, residual]
  - problem: convolve
    fields: {mode: nearest}
  - problem: resample
    fields: {method: area, rows: 24}
    save: [grid]

# One chain for each sample, with the fields in which it differs, by step.
samples:
  plain: {}
  smooth: {convolve: {steps: 20}}
  fine: {poisson: {spacing: 0.5}, resample: {rows: 48}}

# The start of the jobs' label. A digest of the working folder's path is added to it.
label: charge

# Seconds that the server keeps the jobs of a run that is interrupted and never resumed. At most the server's --keep.
keep_for: 86400
