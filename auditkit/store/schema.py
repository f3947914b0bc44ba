"""The store's format. Its version is the number of migrations applied; a released one is never edited."""

APPLICATION_ID = 0x41554B54

MIGRATIONS = [
    """
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, name TEXT, kind TEXT NOT NULL, parent TEXT, created TEXT NOT NULL, status TEXT NOT NULL,
        settings TEXT NOT NULL, recipes TEXT NOT NULL, stops TEXT NOT NULL DEFAULT '{}', result TEXT
    );
    CREATE TABLE items (
        run TEXT, position INTEGER, dataset INTEGER NOT NULL, key TEXT NOT NULL, category TEXT, size INTEGER,
        digest TEXT, hash TEXT, frames INTEGER NOT NULL, skipped TEXT,
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID;
    CREATE TABLE probes (
        run TEXT, position INTEGER, slot INTEGER, ms_ssim REAL, hash TEXT,
        PRIMARY KEY (run, position, slot)
    ) WITHOUT ROWID;
    CREATE TABLE picks (
        run TEXT, position INTEGER, transform TEXT, tau REAL, slot INTEGER,
        PRIMARY KEY (run, position, transform, tau)
    ) WITHOUT ROWID;
    CREATE TABLE answers (
        run TEXT, position INTEGER, provider INTEGER, slot INTEGER, repeat INTEGER, outcome INTEGER NOT NULL,
        score REAL, category TEXT, model TEXT, scores TEXT, flags TEXT, reason TEXT, at INTEGER NOT NULL,
        PRIMARY KEY (run, position, provider, slot, repeat)
    ) WITHOUT ROWID;
    CREATE TABLE finished (
        run TEXT, position INTEGER, provider INTEGER,
        PRIMARY KEY (run, position, provider)
    ) WITHOUT ROWID;
    CREATE TABLE calls (
        run TEXT, position INTEGER, provider INTEGER, queries INTEGER NOT NULL, cost REAL NOT NULL,
        PRIMARY KEY (run, position, provider)
    ) WITHOUT ROWID;
    CREATE TABLE panels (
        run TEXT, provider INTEGER, position INTEGER, slot INTEGER, random INTEGER NOT NULL,
        PRIMARY KEY (run, provider, position, slot)
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE photos (
        run TEXT, position INTEGER, entry TEXT NOT NULL, copy TEXT,
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE pairs (
        run TEXT, position INTEGER, pair TEXT NOT NULL,
        PRIMARY KEY (run, position)
    ) WITHOUT ROWID;
    CREATE TABLE signs (
        run TEXT, position INTEGER, slot INTEGER, signs TEXT NOT NULL,
        PRIMARY KEY (run, position, slot)
    ) WITHOUT ROWID
    """,
]

RUN_TABLES = ("items", "probes", "picks", "answers", "finished", "calls", "panels")
