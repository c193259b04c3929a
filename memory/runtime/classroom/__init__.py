"""One server for a whole class: who may join, and how much each may use."""
