"""Defences: providers that wrap other providers."""
