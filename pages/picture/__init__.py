"""The one drawing of a chat and its requests: pure functions from a snapshot to HTML.

A row is a turn. The left column is what the app keeps, and each further column is a lane.
Start at whole.py. picture.js moves the boxes, and tells us what was dragged.
"""
