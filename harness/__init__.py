"""What the tests and the benchmarks share: servers, simulated raters and plain references."""
