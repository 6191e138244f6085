problem: aggregation

# Fields that every job shares.
fields:
  t_end: 3600

# Fields that are files. A relative path starts from the folder that snakemake runs in.
files:
  concentrations: ../../../examples/data/seeds.csv

# One job for each combination of these values.
sweep:
  k_plus: [2.0e+4, 3.0e+4, 5.0e+4]
  k_minus: [0, 1.0e-6]

# Outputs, each a single value, to gather in results/summary.csv. Its last column has the codes of any warnings.
summary: [half_time, truncated]
