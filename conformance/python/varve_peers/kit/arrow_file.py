import pyarrow as pa


def save(table: pa.Table, path: str) -> None:
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


def load(path: str) -> pa.Table:
    with pa.OSFile(path) as source:
        return pa.ipc.open_stream(source).read_all()
