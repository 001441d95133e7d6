"""Seeded rows. A shape gives rows `start` to `end` of a data set whose other facts are `options`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable
from numpy.typing import NDArray

Options = dict[str, Any]

CHROMOSOMES = [f"chr{name}" for name in [*range(1, 23), "X", "Y"]]
SAMPLES = [f"sample-{number:04}" for number in range(2000)]
ALLELES = [a + b + c for a in "ACGT" for b in ["", *"ACGT"] for c in ([""] if b == "" else ["", *"ACGT"])]
FIRST_CALL_MICROS = 1_700_000_000_000_000


def pick(random: np.random.Generator, choices: list[str], count: int, weights: Any = None) -> pa.Array:
    return pa.array(choices).take(random.choice(len(choices), count, p=weights))


def labelled(prefix: str, numbers: pa.Array, suffix: str = "") -> pa.Array:
    return pc.binary_join_element_wise(prefix, numbers.cast(pa.string()), suffix, "")


def variants_with_ids(ids: NDArray[np.int64], seed: list[int]) -> pa.Table:
    random = np.random.default_rng(seed)
    count = len(ids)
    # Most variants change a single letter.
    weights = np.array([{1: 0.8 / 4, 2: 0.15 / 16, 3: 0.05 / 64}[len(allele)] for allele in ALLELES])
    called_at = FIRST_CALL_MICROS + ids * 1_000_000 + random.integers(0, 1_000_000, count)
    return pa.table(
        {
            "id": ids,
            "chrom": pick(random, CHROMOSOMES, count),
            "pos": random.integers(1, 200_000_000, count, dtype=np.int32),
            "ref": pick(random, ALLELES, count, weights),
            "alt": pick(random, ALLELES, count, weights),
            "qual": random.random(count) * 100,
            "depth": pa.array(random.integers(1, 200, count, dtype=np.int32), mask=random.random(count) < 0.05),
            "sample": pick(random, SAMPLES, count),
            "rsid": labelled("rs", pa.array(random.integers(1, 10**9, count), mask=random.random(count) < 0.3)),
            "passed": random.random(count) < 0.9,
            "called_at": pa.array(called_at, pa.timestamp("us", "UTC")),
        }
    )


def variants(start: int, end: int, options: Options) -> pa.Table:
    return variants_with_ids(np.arange(start, end), [1, start])


def skewed(start: int, end: int, options: Options) -> pa.Table:
    """Variants with a quarter of the rows on chr1, and half of them in the first eighth of the positions."""
    random = np.random.default_rng([6, start])
    weights = 1 / np.arange(1, len(CHROMOSOMES) + 1)
    chrom = pick(random, CHROMOSOMES, end - start, weights / weights.sum())
    pos = pa.array((random.random(end - start) ** 3 * 200_000_000).astype(np.int32))
    return variants(start, end, options).set_column(1, "chrom", chrom).set_column(2, "pos", pos)


def upserts(start: int, end: int, options: Options) -> pa.Table:
    """Every other row has the id of a variant, evenly spread over `existing` of them. The rest are new."""
    rows = np.arange(start, end)
    ids = np.where(rows % 2 == 0, rows * options["existing"] // options["count"], options["existing"] + rows)
    return variants_with_ids(ids, [2, start])


@cache
def whole_table(path: str) -> pa.Table:
    rows = DeltaTable(path).to_pyarrow_dataset().to_table()
    return rows.sort_by([(name, "ascending") for name in ["date", "state", "county"]]).combine_chunks()


def covid(start: int, end: int, options: Options) -> pa.Table:
    """The New York Times's county counts, repeated."""
    rows = whole_table(options["path"])
    return rows.take(np.arange(start, end) % rows.num_rows)


def nested(start: int, end: int, options: Options) -> pa.Table:
    random = np.random.default_rng([3, start])
    count = end - start
    flat = variants(start, end, options)

    def offsets(longest: int) -> NDArray[np.int32]:
        return np.concatenate([[0], random.integers(0, longest + 1, count).cumsum()]).astype(np.int32)

    call_offsets, info_offsets = offsets(4), offsets(3)
    calls, entries = int(call_offsets[-1]), int(info_offsets[-1])
    depths = pa.array(random.integers(1, 200, calls, dtype=np.int32), mask=random.random(calls) < 0.05)
    call = pa.StructArray.from_arrays([pick(random, SAMPLES, calls), depths], ["sample", "depth"])
    keys = pa.array(["AF", "MQ", "FS"]).take(np.arange(entries) - np.repeat(info_offsets[:-1], np.diff(info_offsets)))
    return pa.table(
        {
            "id": flat["id"],
            "locus": flat.select(["chrom", "pos"]).to_struct_array(),
            "calls": pa.ListArray.from_arrays(call_offsets, call, mask=pa.array(np.diff(call_offsets) == 0)),
            "info": pa.MapArray.from_arrays(info_offsets, keys, pa.array(random.random(entries).round(3))),
        }
    )


def file_names(start: int, end: int, options: Options) -> pa.Table:
    """The files of a table of 100 partitions, named with as much randomness as a UUID has."""
    random = np.random.default_rng([4, start])
    parts = np.arange(start, end, dtype=np.int32) % 100
    paths = [f"part={part}/part-00000-{random.bytes(16).hex()}-c000.snappy.parquet" for part in parts]
    return pa.table({"path": paths, "part": parts})


def events(start: int, end: int, options: Options) -> pa.Table:
    """Rows for the table that `file_names` lists, all in one partition."""
    ids = np.arange(start, end)
    return pa.table({"id": ids, "value": ids / 8, "part": np.full(len(ids), 7, dtype=np.int32)})


def deleted_rows(start: int, end: int, options: Options) -> pa.Table:
    """Positions that fill all three kinds of Roaring container: sparse, dense, and in long runs."""
    random = np.random.default_rng([5, start])
    rows = np.arange(start, end, dtype=np.int32)
    region = rows // 65_536 % 4
    deleted = np.where(region == 3, rows % 8192 < 1024, random.random(len(rows)) < np.where(region == 2, 0.2, 0.001))
    return pa.table({"position": rows[deleted]})


SHAPES: dict[str, Callable[[int, int, Options], pa.Table]] = {
    shape.__name__: shape for shape in [variants, skewed, upserts, covid, nested, file_names, events, deleted_rows]
}
