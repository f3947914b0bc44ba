"""Every statistic, computed once from stored answers."""
