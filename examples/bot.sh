#!/bin/sh
# What a chat bot might send: odds, a question, a table to post, a roll, and a mistake.
set -e
oddly batch --timeout 2 --max-memory 256MiB <<'REQUESTS'
{"id": 1, "expr": "2d4"}
{"id": 2, "expr": "/r 8d6", "at_least": 30}
{"id": 3, "expr": ["2d6", "d12"], "summary": true, "format": "markdown"}
{"id": 4, "expr": "4d6kh3", "roll": true}
{"id": 5, "expr": "10d10>=8"}
REQUESTS
