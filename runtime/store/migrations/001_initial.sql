-- Times are microseconds since the epoch. Ids come from the counters in control.
-- What no query filters on is kept as JSON, in columns named state or detail.

CREATE TABLE control (
  store_id     TEXT NOT NULL,
  generation   TEXT NOT NULL DEFAULT '',
  serial       INTEGER NOT NULL DEFAULT 0,
  last_run     INTEGER NOT NULL DEFAULT 0,
  last_row     INTEGER NOT NULL DEFAULT 0,
  last_event   INTEGER NOT NULL DEFAULT 0,
  last_message INTEGER NOT NULL DEFAULT 0,
  spare_bytes  INTEGER NOT NULL DEFAULT 0,
  clock        INTEGER,
  prune_at     INTEGER,
  no_daemon    INTEGER NOT NULL DEFAULT 0,
  leader       TEXT NOT NULL DEFAULT '',
  followed     TEXT NOT NULL DEFAULT '',
  kills        INTEGER NOT NULL DEFAULT 0
);

-- The leases of the runners that share a PostgreSQL store.
CREATE TABLE runners (
  name       TEXT PRIMARY KEY,
  up_since   INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  detail     BLOB NOT NULL
);

CREATE TABLE revisions (
  project  TEXT NOT NULL,
  number   INTEGER NOT NULL,
  digest   TEXT NOT NULL,
  detail   BLOB NOT NULL,
  manifest BLOB NOT NULL,
  PRIMARY KEY (project, number)
);

CREATE TABLE blobs (
  hash    TEXT PRIMARY KEY,
  content BLOB NOT NULL
);

CREATE TABLE jobs (
  id           INTEGER PRIMARY KEY,
  project      TEXT NOT NULL,
  address      TEXT NOT NULL,
  wake_at      INTEGER,
  ready_since  INTEGER,
  needs_worker INTEGER NOT NULL,
  state        BLOB NOT NULL
);
CREATE INDEX jobs_due ON jobs (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX jobs_ready ON jobs (needs_worker, ready_since) WHERE ready_since IS NOT NULL;

CREATE TABLE runs (
  id        INTEGER PRIMARY KEY,
  job       INTEGER NOT NULL,
  state     TEXT NOT NULL,
  standing  INTEGER NOT NULL,
  waiting   INTEGER NOT NULL,
  waits_on  TEXT,
  wake_at   INTEGER,
  identity  TEXT,
  row_id    INTEGER NOT NULL,
  event     INTEGER NOT NULL,
  queued_at INTEGER NOT NULL,
  detail    BLOB NOT NULL
);
CREATE INDEX runs_by_job ON runs (job, id);
CREATE INDEX runs_by_time ON runs (queued_at);
CREATE INDEX runs_by_state ON runs (state, id) WHERE state <> 'succeeded';
CREATE INDEX runs_by_identity ON runs (job, identity, id) WHERE identity IS NOT NULL;
CREATE INDEX runs_queue ON runs (job, waiting, id) WHERE state = 'queued';
CREATE INDEX runs_waiting ON runs (waits_on, job, id) WHERE waits_on IS NOT NULL;
CREATE INDEX runs_due ON runs (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX runs_open ON runs (job, row_id, id) WHERE standing > 0;

CREATE TABLE logs (
  run    INTEGER NOT NULL,
  try    INTEGER NOT NULL,
  step   TEXT NOT NULL,
  stdout BLOB,
  stderr BLOB,
  PRIMARY KEY (run, try)
);

-- Explicit keys whose runs were pruned.
CREATE TABLE used_keys (
  job     INTEGER NOT NULL,
  hash    TEXT NOT NULL,
  outcome TEXT NOT NULL,
  PRIMARY KEY (job, hash)
) WITHOUT ROWID;

CREATE TABLE locks (
  name TEXT PRIMARY KEY,
  run  INTEGER NOT NULL,
  base INTEGER
) WITHOUT ROWID;
CREATE INDEX locks_by_run ON locks (run);
CREATE INDEX locks_by_base ON locks (base, run) WHERE base IS NOT NULL;

-- When something last happened, for cooldowns and the duplicate window.
CREATE TABLE marks (
  name       TEXT PRIMARY KEY,
  at         INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX marks_expiry ON marks (expires_at);

-- A spare event started no work, and is kept only to be explained or replayed.
CREATE TABLE events (
  id        INTEGER PRIMARY KEY,
  stored_at INTEGER NOT NULL,
  spare     INTEGER NOT NULL,
  detail    BLOB NOT NULL,
  data      BLOB
);
CREATE INDEX events_spare ON events (id) WHERE spare = 1;

-- Events that matched no row, and wait for a run that may yet write it.
CREATE TABLE early_events (
  run   INTEGER NOT NULL,
  event INTEGER NOT NULL,
  job   INTEGER NOT NULL,
  PRIMARY KEY (run, event, job)
) WITHOUT ROWID;
CREATE INDEX early_events_by_event ON early_events (event, job);

CREATE TABLE intakes (
  pattern TEXT PRIMARY KEY,
  state   BLOB NOT NULL
);

CREATE TABLE outbox (
  id      INTEGER PRIMARY KEY,
  subject TEXT NOT NULL,
  msg_id  TEXT NOT NULL,
  data    BLOB NOT NULL
);

CREATE TABLE bases (
  id      INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  name    TEXT NOT NULL,
  state   BLOB NOT NULL
);

CREATE TABLE base_rows (
  id          INTEGER PRIMARY KEY,
  base        INTEGER NOT NULL,
  version     INTEGER NOT NULL,
  created_at  INTEGER NOT NULL,
  updated_at  INTEGER NOT NULL,
  archived_at INTEGER,
  data        BLOB NOT NULL
);
CREATE INDEX base_rows_by_base ON base_rows (base, id, archived_at);

CREATE TABLE row_index (
  base   INTEGER NOT NULL,
  field  TEXT NOT NULL,
  value  TEXT NOT NULL,
  row_id INTEGER NOT NULL,
  PRIMARY KEY (base, field, value, row_id)
) WITHOUT ROWID;

CREATE TABLE row_history (
  row_id  INTEGER NOT NULL,
  version INTEGER NOT NULL,
  detail  BLOB NOT NULL,
  PRIMARY KEY (row_id, version)
) WITHOUT ROWID;

-- The idempotency keys of row writes.
CREATE TABLE write_keys (
  base   INTEGER NOT NULL,
  name   TEXT NOT NULL,
  at     INTEGER NOT NULL,
  detail BLOB NOT NULL,
  PRIMARY KEY (base, name)
);
CREATE INDEX write_keys_by_time ON write_keys (at);

CREATE TABLE tokens (
  name     TEXT PRIMARY KEY,
  hash     TEXT NOT NULL UNIQUE,
  role     TEXT NOT NULL,
  added_by TEXT NOT NULL,
  added_at INTEGER NOT NULL
);

-- The writes that neither a revision nor a row's history records.
CREATE TABLE audit (
  id     INTEGER PRIMARY KEY,
  at     INTEGER NOT NULL,
  detail BLOB NOT NULL
);
CREATE INDEX audit_by_time ON audit (at, id);
