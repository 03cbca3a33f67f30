package dev.rtb.samples.provisioner;

import java.util.UUID;

/** An operation's status. Its names are the schema's, and its constants are stored as they are. */
record Operation(UUID id, Type operation, State state, String message, String runtimeID) {
  enum Type {
    Provision,
    Upgrade
  }

  enum State {
    Pending,
    InProgress,
    Succeeded,
    Failed
  }
}
