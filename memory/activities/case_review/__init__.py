"""A long job.

Compaction lets this run continue, memory improves the next, and the memo is the record.
"""
