"""A deployed shop on loopback, with its customers and its model, for benchmarks to play on."""
