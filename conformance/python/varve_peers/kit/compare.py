"""Compares two Arrow files exactly: names, types and values, but neither row order nor how Arrow lays a type out."""

import json
from base64 import b64decode
from collections import Counter
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from varve_peers.exact import exact_value, is_list
from varve_peers.kit.arrow_file import load, save

VARIANT_FIELDS = {"metadata", "value"}


def plain_type(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return plain_type(kind.storage_type)
    if pa.types.is_dictionary(kind):
        return plain_type(kind.value_type)
    if kind in (pa.large_string(), pa.string_view()):
        return pa.string()
    if kind in (pa.large_binary(), pa.binary_view()):
        return pa.binary()
    if pa.types.is_map(kind):
        return pa.map_(plain_type(kind.key_type), plain_type(kind.item_type))
    if is_list(kind):
        return pa.list_(plain_type(kind.value_type))
    if pa.types.is_struct(kind):
        fields = [(field.name, plain_type(field.type)) for field in kind]
        # Engines put a variant's two fields in either order.
        return pa.struct(sorted(fields) if {name for name, _ in fields} == VARIANT_FIELDS else fields)
    return kind


def plain_schema(table: pa.Table) -> pa.Schema:
    return pa.schema([(field.name, plain_type(field.type)) for field in table.schema])


def canonical(value: Any, decode_variants: bool) -> Any:
    if isinstance(value, list | tuple):
        return [canonical(inner, decode_variants) for inner in value]
    if not isinstance(value, dict):
        return value
    fields = dict(value.get("struct", []))
    if fields.keys() != VARIANT_FIELDS:
        return {tag: canonical(inner, decode_variants) for tag, inner in value.items()}
    if not decode_variants:
        return sorted(fields.items())
    from pyspark.sql.variant_utils import VariantUtils

    return VariantUtils.to_json(b64decode(fields["value"]["binary"]), b64decode(fields["metadata"]["binary"]), "UTC")


def row_counts(table: pa.Table, decode_variants: bool) -> Counter[str]:
    columns = [[canonical(exact_value(scalar), decode_variants) for scalar in column] for column in table.columns]
    return Counter(json.dumps(row, ensure_ascii=False) for row in zip(*columns, strict=True))


def sorted_rows(table: pa.Table) -> pa.Table:
    return table.cast(plain_schema(table)).sort_by([(name, "ascending") for name in table.column_names])


def difference(found_path: str, expected_path: str, decode_variants: bool) -> str | None:
    found, expected = load(found_path), load(expected_path)
    schema = plain_schema(expected)
    if plain_schema(found) != schema:
        return f"The schema should be\n{schema}\nbut is\n{plain_schema(found)}"
    # Arrow's own comparison is far quicker, and exact where there are no floats (it takes -0 for 0).
    simple = not any(pa.types.is_nested(kind) or pa.types.is_floating(kind) for kind in schema.types)
    if simple and expected.num_rows > 10_000 and sorted_rows(found).equals(sorted_rows(expected)):
        return None
    have, want = row_counts(found, decode_variants), row_counts(expected, decode_variants)
    if have == want:
        return None
    missing, extra = want - have, have - want
    return (
        f"Of {expected.num_rows} rows, {missing.total()} are missing, and {extra.total()} others came.\n"
        f"Missing: {next(iter(missing), '')[:1000]}\nOther:   {next(iter(extra), '')[:1000]}"
    )


def import_expected(folder: str, schema_path: str, output: str) -> None:
    """Turns a set's Parquet answer into an Arrow file. INT96 has no zone, so the table's schema gives the types."""
    schema = plain_schema(load(schema_path))
    save(pq.read_table(folder, coerce_int96_timestamp_unit="us").cast(schema), output)
