packages:
  - packages/*
  - conformance
  - bench
ignoredBuiltDependencies:
  - esbuild
