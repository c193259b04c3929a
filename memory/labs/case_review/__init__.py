"""An agent that reviews a case, with compaction, tips for its next run and a memo."""
