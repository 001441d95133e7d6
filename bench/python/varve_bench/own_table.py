"""What delta-rs reads from a user's table, as the input and the expected answers of the comparison on it."""

from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable


def plain(reader: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """With no views or dictionaries, as Arrow data usually is."""

    def plain_type(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return plain_type(kind.value_type)
        return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)

    return reader.cast(pa.schema([field.with_type(plain_type(field.type)) for field in reader.schema]))


def rows(folder: Path, table: str, where: str | None) -> None:
    reader = plain(pa.RecordBatchReader.from_stream(DeltaTable(table).scan(predicate=where)))
    with pa.ipc.new_stream(str(folder / "rows.arrow"), reader.schema) as writer:
        writer.write_table(reader.read_all().combine_chunks(), max_chunksize=250_000)
