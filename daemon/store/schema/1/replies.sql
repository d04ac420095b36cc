CREATE TABLE replies (
    id TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX replies_by_age ON replies (at);
