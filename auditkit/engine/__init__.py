"""The one engine: it turns a job's plans into pixel work and requests, and stores the answers."""
