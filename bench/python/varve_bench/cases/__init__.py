"""The peers, one module for each module of `src/cases`."""
