"""The conformance kit's adapters for delta-rs and Spark, and its comparison of answers."""
