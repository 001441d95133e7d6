"""delta-rs. As a program, it serves requests: `delta_rs.py STATE_FILE`."""

import deltalake
import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

from varve_peers.server import serve


def query(table: DeltaTable, sql: str = "SELECT * FROM t") -> pa.Table:
    """Queries the table as `t`. Only this route of delta-rs applies deletion vectors and column mapping."""
    return pa.table(QueryBuilder().register("t", table).execute(sql).read_all())


if __name__ == "__main__":
    serve(lambda: {"deltalake": deltalake, "pa": pa, "query": query})
