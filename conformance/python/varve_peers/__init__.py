"""The Python side of the referees: delta-rs, Spark, and exact rows from Arrow."""
