"""Arrow data as Varve's exact values, in tagged JSON that loses nothing. `src/exact.ts` reads it."""

import base64
import math
from datetime import date
from typing import Any

import pyarrow as pa

DAYS_IN_400_YEARS = 146_097
EPOCH_ORDINAL = date(1970, 1, 1).toordinal()
FRACTION_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def format_date(days: int) -> str:
    # The calendar repeats every 400 years, which carries `date` past its years 1 to 9999.
    eras, ordinal = divmod(days + EPOCH_ORDINAL - 1, DAYS_IN_400_YEARS)
    day = date.fromordinal(ordinal + 1)
    year = day.year + 400 * eras
    return (f"{year:04}" if 0 <= year <= 9999 else f"{year:+05}") + f"-{day.month:02}-{day.day:02}"


def format_time(ticks: int, unit: str) -> str:
    digits = FRACTION_DIGITS[unit]
    seconds, fraction = divmod(ticks, 10**digits)
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{clock}.{fraction:0{digits}}" if digits else clock


def format_timestamp(ticks: int, unit: str, utc: bool) -> str:
    days, rest = divmod(ticks, 86_400 * 10 ** FRACTION_DIGITS[unit])
    return f"{format_date(days)}T{format_time(rest, unit)}{'Z' if utc else ''}"


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.ListViewType)


def exact_value(scalar: pa.Scalar) -> Any:
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if pa.types.is_dictionary(kind) or isinstance(kind, pa.BaseExtensionType):
        return exact_value(scalar.value)
    if pa.types.is_struct(kind):
        return {"struct": [[field.name, exact_value(scalar[at])] for at, field in enumerate(kind)]}
    if pa.types.is_map(kind):
        return {"map": [[exact_value(entry[0]), exact_value(entry[1])] for entry in scalar.values]}
    if is_list(kind):
        return [exact_value(element) for element in scalar.values]
    if pa.types.is_timestamp(kind):
        return format_timestamp(scalar.value, kind.unit, kind.tz is not None)
    if pa.types.is_date32(kind):
        return format_date(scalar.value)
    if pa.types.is_time(kind):
        return format_time(scalar.value, kind.unit)
    if pa.types.is_duration(kind):
        return {"long": str(scalar.value)}
    value = scalar.as_py()
    if pa.types.is_int64(kind) or pa.types.is_uint64(kind):
        return {"long": str(value)}
    if pa.types.is_decimal(kind):
        return f"{value:f}"
    if isinstance(value, bytes):
        return {"binary": base64.b64encode(value).decode()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"}
    if isinstance(value, bool | int | float | str):
        return value
    raise TypeError(f"There is no exact form for {kind}. Cast the column to a string.")


def exact_rows(data: Any) -> dict[str, Any]:
    """The rows of anything that Arrow takes as a table. In a result, they reach TypeScript as exact rows."""
    table = pa.table(data)
    columns = [[exact_value(scalar) for scalar in column] for column in table.columns]
    return {
        "$exact": [{"struct": list(zip(table.column_names, row, strict=True))} for row in zip(*columns, strict=True)]
    }


def ipc_bytes(data: Any) -> dict[str, Any]:
    """An Arrow IPC stream. In a result, it reaches TypeScript as a Uint8Array."""
    table = pa.table(data)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return {"$exact": {"binary": base64.b64encode(sink.getvalue()).decode()}}
