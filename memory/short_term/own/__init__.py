"""A strategy that a student writes: `choose(turns, question)`, run in a sandbox."""
