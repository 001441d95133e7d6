"""What a table exercises, read from its log so that no list of it has to be kept by hand."""

import re
from pathlib import Path

from deltalake import DeltaTable

LOG_FILES = {
    "checkpoint": r"\d{20}\.checkpoint\.parquet",
    "multiPartCheckpoint": r"\d{20}\.checkpoint\.\d{10}\.\d{10}\.parquet",
    "compactedLog": r"\d{20}\.\d{20}\.compacted\.json",
    "checksum": r"\d{20}\.crc",
}


def features(path: str) -> list[str]:
    names = [entry.name for entry in Path(path).glob("_delta_log/*")]
    found = {feature for feature, pattern in LOG_FILES.items() if any(re.fullmatch(pattern, name) for name in names)}
    try:
        table = DeltaTable(path, without_files=True)
        protocol, metadata = table.protocol(), table.metadata()
    except Exception:
        return sorted(found | {"irregularLog"})
    found.update(feature.removesuffix("-preview") for feature in protocol.reader_features or [])
    if metadata.configuration.get("delta.columnMapping.mode", "none") != "none":
        found.add("columnMapping")
    if metadata.partition_columns:
        found.add("partitions")
    if any(field.type.type in ("struct", "array", "map") for field in table.schema().fields):
        found.add("nestedTypes")
    return sorted(found or {"basic"})
