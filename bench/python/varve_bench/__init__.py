"""The Python side of the benchmarks: data sets, the peers, and the judge of every result."""
