-- One known text, encrypted by the first replica to start. The others prove their key on it.
CREATE TABLE key_check (
  only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  ciphertext text NOT NULL
);

CREATE TABLE runtimes (
  id         text PRIMARY KEY,
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE operations (
  id               uuid PRIMARY KEY,
  position         bigint GENERATED ALWAYS AS IDENTITY,
  runtime_id       text NOT NULL REFERENCES runtimes ON DELETE CASCADE,
  type             text NOT NULL CHECK (type IN ('Provision', 'Upgrade')),
  state            text NOT NULL DEFAULT 'Pending'
                   CHECK (state IN ('Pending', 'InProgress', 'Succeeded', 'Failed')),
  message          text NOT NULL DEFAULT 'Waiting for its turn',
  -- JSON as text: jsonb refuses an escaped NUL, and reorders keys.
  config           text NOT NULL,
  secret_overrides text,
  attempts         integer NOT NULL DEFAULT 0,
  created_at       timestamptz NOT NULL DEFAULT now(),
  started_at       timestamptz,
  deadline         timestamptz,
  next_attempt_at  timestamptz NOT NULL DEFAULT now(),
  finished_at      timestamptz
);

CREATE INDEX operations_by_runtime ON operations (runtime_id, position);
CREATE INDEX operations_due ON operations (next_attempt_at) WHERE finished_at IS NULL;
