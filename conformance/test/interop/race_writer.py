"""delta-rs's twin of race-writer.ts. It may give up on a batch, and then says so."""

import sys

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

table = DeltaTable(sys.argv[1])
print("ready", flush=True)
for line in sys.stdin:
    rows = pa.table({"batch": pa.array([int(line)] * 3, pa.int32()), "part": pa.array([0, 1, 2], pa.int32())})
    try:
        write_deltalake(table, rows, mode="append", commit_properties=CommitProperties(max_commit_retries=100))
        print("done", flush=True)
    except CommitFailedError:
        print("gave up", flush=True)
