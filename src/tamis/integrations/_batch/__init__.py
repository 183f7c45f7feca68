"""`tamis batch`: a corpus is cut into shards, each cleaned by one function, on local processes or on Ray."""
