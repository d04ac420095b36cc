-- Times are Unix seconds.

CREATE TABLE documents (
    name TEXT PRIMARY KEY,
    json TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE charges (
    charger TEXT NOT NULL,
    plug_in INTEGER NOT NULL,
    plug_out INTEGER,
    car TEXT,
    energy_kwh REAL NOT NULL,
    cost REAL NOT NULL,
    at_once_cost REAL NOT NULL,
    solar_kwh REAL NOT NULL,
    used_kwh REAL NOT NULL,
    PRIMARY KEY (plug_in, charger)
) WITHOUT ROWID;

CREATE TABLE decisions (
    at INTEGER NOT NULL,
    charger TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    rule TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX decisions_by_charger ON decisions (charger, at);

CREATE TABLE prices (
    source TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    price REAL NOT NULL,
    PRIMARY KEY (source, start)
) WITHOUT ROWID;

CREATE TABLE audit (
    at INTEGER NOT NULL,
    door TEXT NOT NULL,
    function TEXT NOT NULL,
    arguments TEXT NOT NULL,
    outcome TEXT NOT NULL
);
