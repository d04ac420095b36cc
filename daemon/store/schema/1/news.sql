-- The keys of news that has been told, oldest first.
CREATE TABLE told (
    key TEXT NOT NULL UNIQUE
);

-- News that has yet to get through on a channel.
CREATE TABLE outbox (
    id TEXT NOT NULL,
    channel TEXT NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (id, channel)
);
