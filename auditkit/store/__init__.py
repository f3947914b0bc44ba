"""The SQLite store: one schema for every job. It holds names, hashes and answers, and no pixels."""
