"""Benchmarks and measurements, run by hand and never in CI."""
