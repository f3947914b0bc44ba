"""Results in, text out. Reports format and never compute."""
